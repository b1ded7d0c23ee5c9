"""What a relation's examples have in common: the paths that join them, and where answers lie among them."""

import pandas as pd
import streamlit as st

from linklens.engine.api import completion

from ..figures import charts
from ..widgets import text
from . import answers
from .state import CompleteState

BEST_MAPPED = 10


def rules(state: CompleteState, given: str) -> None:
    found = answers.ranked(state, given).rules
    examples = "your references" if state.few_shot else "a sample of this relation's facts"
    if not found:
        text.line(f"No path of up to three steps joins {examples}, so the evidence is likeness.", "lead")
        return
    text.line(
        f"The paths that join {examples}, best first. Confidence is a cautious estimate of how many "
        "of a path's answers are right, going by those pairs alone.",
        "note",
    )
    table = pd.DataFrame(
        {
            "Path": rule.path,
            "Support": f"{rule.support:,} of {rule.examples:,}",
            "Confidence": round(100 * rule.confidence),
            **({"Wrong examples": rule.wrong} if state.wrong else {}),
        }
        for rule in found
    )
    bar = st.column_config.ProgressColumn(format="%d%%", min_value=0, max_value=100, width=120)
    st.dataframe(
        table, column_config={"Confidence": bar}, hide_index=True, height=460 if len(found) > 12 else "auto"
    )


def scatter(state: CompleteState, given: str) -> None:
    examples = {*state.references, *state.wrong}
    rows = [row for row in answers.ranked(state, given).completions if (row.head, row.tail) not in examples]
    candidates = [(row.head, row.tail) for row in rows]
    groups = {
        "Lower answers": candidates[BEST_MAPPED:],
        "Best answers": candidates[:BEST_MAPPED],
        "Wrong examples": list(state.wrong),
        "References": list(state.references),
    }
    pairs = [pair for group in reversed(groups.values()) for pair in group]
    places = dict(zip(pairs, completion.pair_map(state.model, pairs, state.for_heads), strict=True))
    charts.pair_map(
        {name: [(state.in_words(pair), *places[pair]) for pair in group] for name, group in groups.items()}
    )
    text.line(
        "Each point is a pair as FSRL encodes it, flattened to two dimensions. Near pairs look alike to it; "
        "the axes have no meaning of their own. Point at one for its names.",
        "note",
    )
