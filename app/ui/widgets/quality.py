"""How good a model is, in a sentence. It speaks of `combined`, which is the ranker that answers."""

import streamlit as st

from linklens.engine.api.results import COMBINED, Summary

from ... import wording
from . import text


def show(summary: Summary) -> None:
    if not (said := sentences(summary)):
        text.verdict(summary)
        return
    with st.container(gap="xxsmall"):
        text.line(said[0], "headline")
        text.line(" ".join(said[1:]))
    if summary.verdict and summary.verdict.loses:
        text.verdict(summary)


def sentences(summary: Summary) -> list[str]:
    """The main figure first, then what puts it in proportion. There are none for an unmeasured model."""
    verdict = summary.verdict
    if verdict is None or not all({"hits@1", "hits@10"} <= set(own) for own in verdict.results.values()):
        return []
    combined, asked = verdict.results[COMBINED], verdict.protocol.queries
    answer, hidden = ("match", "known pairs") if summary.model == "nmn" else ("answer", "facts")
    said = [
        f"The right {answer} was first {_times(combined['hits@1'], asked)}.",
        f"The test asked {wording.count(asked, 'question')} about {hidden} that were hidden during training.",
        f"The model put the right {answer} first in {combined['hits@1']:.0%} of them, "
        f"and in its top ten in {combined['hits@10']:.0%}.",
        f"A simple baseline ({wording.baseline(summary)}) put it first in "
        f"{verdict.results['baseline']['hits@1']:.0%}.",
    ]
    if "recall" in combined:
        said.append(
            f"The model gave {combined['recall']:.0%} of the right matches a confidence of 50% or more."
        )
    if asked < wording.FEW_QUERIES:
        said.append("With so few questions, these figures are rough.")
    if summary.stopped_early:
        said.append("Training was stopped early.")
    if summary.changes:
        said.append("The model has been updated since this test.")
    return said


def _times(share: float, questions: int) -> str:
    """A small test is counted whole. Tenths will do for a large one, except near "never" and "always"."""
    whole = questions if questions < wording.FEW_QUERIES else 10 if 0.1 <= share <= 0.9 else 100
    count = min(round(whole * share), whole - 1) if share < 1 else whole
    return f"{wording.count(count, 'time')} in {whole}"
