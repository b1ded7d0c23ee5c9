"""The Browse tab: every source's best match, to search, filter and open."""

import streamlit as st

from linklens import engine
from linklens.engine.api import downloads
from linklens.engine.api.results import SEED, STATUSES
from linklens.engine.api.review import Review

from ..figures import charts
from ..widgets import pickers, text, url

ORDERS = {
    "Most confident first": (["confidence"], [False]),
    "Least confident first": (["confidence"], [True]),
    "By status": (["status", "confidence"], [True, False]),
    "Conflicts first": (["conflict", "target", "confidence"], [False, True, False]),
}
SEEDS = "A seed is a pair that the model was given in training. Seeds are listed only if you ask for them."


def tab(review: Review) -> None:
    filters, listing = st.columns([1, 3], gap="medium")
    with filters:
        typed = st.text_input(
            "Search", type="search", live=True, placeholder="Search either side", label_visibility="collapsed"
        )
        statuses = st.pills(
            "Status", STATUSES, selection_mode="multi", format_func=str.capitalize, wrap=True, help=SEEDS
        )
        low, high = st.slider("Confidence", 0, 100, (0, 100), format="%d%%")
        conflicts_only = st.toggle("Conflicts only")
        order = st.selectbox("Order", list(ORDERS), label_visibility="collapsed")
        table = review.matches(typed)
        if kind := pickers.entity_type(review.targets, "Type of the match", "Any type"):
            table = table[
                table.target.isin(
                    [review.targets.ids[at] for at in review.targets.of_type(kind).nonzero()[0].tolist()]
                )
            ]
        if statuses:
            table = table[table.status.isin(statuses)]
        elif not typed:  # seeds are given, not proposed, so they show only when asked for
            table = table[table.status != SEED]
        table = table[table.conflict] if conflicts_only else table
        charts.confidence_histogram(table.confidence.to_numpy(), low, high)
    columns, ascending = ORDERS[order]
    table = table[table.confidence.between(low, high)]
    table = table.sort_values(columns, ascending=ascending, kind="stable")

    # A selection is only a position, so each different list gets a table of its own.
    key = f"matches-{hash(table.index.to_numpy().tobytes())}"

    with listing:
        chosen = st.dataframe(
            table.drop(columns=["source", "target"]),
            column_config={
                "source_label": st.column_config.TextColumn("Source", width=285),
                "target_label": st.column_config.TextColumn("Target", width=285),
                "confidence": st.column_config.ProgressColumn(
                    "Confidence", format="%.1f%%", min_value=0, max_value=100, width=120
                ),
                "status": st.column_config.TextColumn("Status", width=110),
                "conflict": st.column_config.CheckboxColumn("Conflict", width=70),
            },
            hide_index=True,
            height=420,
            key=key,
            on_select="rerun",
            selection_mode="single-cell",
        ).selection.cells
        # A selection opens nothing by itself, since the Tab key makes one on its way through the table.
        for row, _ in chosen:
            match = table.iloc[row]
            with st.container(horizontal=True, vertical_alignment="center"):
                opened = {"source": match.source, "target": None, "view": None}
                st.button("Review this match", type="primary", on_click=url.update, kwargs=opened)
                text.entry(match.source_label, match.target_label)
        with st.container(horizontal=True, vertical_alignment="center"):
            lacking = (table.target == "").sum()
            unmatched = f", {lacking:,} of them with no likely counterpart" if lacking else ""
            text.line(f"{len(table):,} listed{unmatched}. Choose one to review it.", "note")
            saved = review.saved
            st.download_button(
                "Download the model's matches",
                lambda: downloads.matches_csv(engine.align(saved.load(), ranker=review.ranker), saved.name),
                "matches.csv",
                on_click="ignore",
                help="As the model alone proposes them, without any decision.",
            )
