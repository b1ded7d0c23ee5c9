"""Align: browse the proposed matches between two graphs, and accept or reject them."""

import pandas as pd
import streamlit as st

from linklens import engine
from linklens.app import downloads, examples, wording
from linklens.app.components import catalogue, link, pickers, review, store, text
from linklens.engine.alignment.predictor import AlignmentPredictor

ORDERS = {"Most confident first": False, "Least confident first": True}


@st.cache_resource(
    max_entries=4, show_spinner="Matching every entity. Large graphs take up to a minute, once."
)
def best_matches(entry: catalogue.Entry, ranker: str) -> tuple[engine.Matches, pd.DataFrame]:
    result = engine.align(entry.load(), ranker=ranker)
    lacking = list(map(wording.lacks_counterpart, result.matches))
    table = result.to_frame().drop(columns="score_parts").assign(lacks_counterpart=lacking)
    return result, table


text.title(
    "Align", "Pick a proposed match on the left. Check that the two neighbourhoods agree, then decide."
)
link.default_to(examples.TWO_LANGUAGES.parameters)
browse, detail = st.columns([2, 3], gap="large")

with browse:
    with st.container(horizontal=True, wrap=False):
        entry = pickers.model(["nmn"])
        model = entry.load()
        ranker = pickers.ranker(model)
    assert isinstance(model.predictor, AlignmentPredictor)
    sources, targets = model.predictor.pair.source.entities, model.predictor.pair.target.entities
    standings = store.decisions().standings(model.summary.dataset)

    everything, matches = best_matches(entry, ranker)
    decided = {source for source, standing in standings.items() if standing.accepted or standing.rejected}
    with st.container(horizontal=True, wrap=False):
        typed = st.text_input(
            "Search", type="search", live=True, placeholder="Search either side", label_visibility="collapsed"
        )
        order = st.selectbox("Order", list(ORDERS), label_visibility="collapsed")
    if typed:
        in_sources, in_targets = (
            [side.ids[n] for n in side.search(typed, len(side))] for side in (sources, targets)
        )
        matches = matches[matches.source.isin(in_sources) | matches.target.isin(in_targets)]
    matches = matches.sort_values("confidence", ascending=ORDERS[order], kind="stable")
    listed = matches.source.tolist()

    # A selection is only a position, so each different list gets a table of its own.
    table = f"matches-{(entry, ranker, typed, order)!r}"

    def open_selected() -> None:
        for row, _ in st.session_state[table].selection.cells:
            link.update(source=listed[row], target=None)

    def decision(source: str, target: str) -> str:
        standing = standings[source]
        return standing.verdict_on(target) or ("another target" if standing.accepted else "")

    st.dataframe(
        matches.assign(
            confidence=(matches.confidence * 100).round(),
            target_label=matches.target_label.mask(matches.lacks_counterpart, "probably none"),
            decision=list(map(decision, listed, matches.target)),
        ),
        column_order=["source_label", "target_label", "confidence", "decision"],
        column_config={
            "source_label": st.column_config.TextColumn("Source", width=110),
            "target_label": st.column_config.TextColumn("Best target", width=130),
            "confidence": st.column_config.ProgressColumn(
                "Confidence", format="%d%%", min_value=0, max_value=100, width=110
            ),
            "decision": st.column_config.TextColumn("Decision", width=80),
        },
        hide_index=True,
        height=490,
        key=table,
        on_select=open_selected,
        selection_mode="single-cell",
    )
    accepted = sum(standing.accepted is not None for standing in standings.values())
    rejected = sum(len(standing.rejected) for standing in standings.values())
    text.line(
        f"{len(listed):,} listed, seeds aside, of which {matches.lacks_counterpart.sum():,} probably have no "
        f"counterpart. Saved: {accepted:,} accepted, {rejected:,} rejected.",
        "note",
    )
    st.download_button(
        "Download all matches",
        lambda: downloads.matches_csv(everything, entry.name),
        "matches.csv",
        on_click="ignore",
    )
    if model.summary.note:
        text.line(model.summary.note, "note")

with detail:
    named = link.get("source") or next(iter(listed), None)
    if named is None:
        text.line("No match fits this search.", "lead")
    else:
        source = sources.identify(named)
        place = listed.index(source) + 1 if source in listed else 0
        waiting = (
            other for other in listed[place:] + listed[:place] if other not in decided and other != source
        )
        review.card(entry, targets, source, ranker, standings, following=next(waiting, None))
