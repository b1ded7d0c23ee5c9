"""How good a model is, in a sentence. It speaks of `combined`, which is the ranker that answers."""

from collections.abc import Sequence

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
    combined, is_matcher = verdict.results[COMBINED], summary.model == "nmn"
    asked = verdict.protocol.queries
    shares = combined["hits@1"], verdict.results["baseline"]["hits@1"], combined["hits@10"]
    first, by_baseline, among_ten = _times(shares, asked)
    hidden = "known pairs" if is_matcher else "facts"
    said = [
        f"The right {'match' if is_matcher else 'answer'} was first {first}.",
        f"The test asked {wording.count(asked, 'question')} about {hidden} that were hidden during training.",
    ]
    if "f1" in combined:
        said.append(
            f"The matches with at least 50% confidence included {combined['recall']:.0%} of those pairs."
        )
    else:
        said.append(f"The right one was among the first ten {among_ten}.")
    said.append(f"A simple baseline ({wording.baseline(summary)}) had it first {by_baseline}.")
    if asked < wording.FEW_QUERIES:
        said.append("With so few questions, these figures are rough.")
    if summary.stopped_early:
        said.append("Training was stopped early.")
    if summary.changes:
        said.append("The model has been updated since this test.")
    return said


def _times(shares: Sequence[float], questions: int) -> list[str]:
    """A small test is counted whole. Tenths will do unless they say "never" or "always", or hide a gap."""
    tenths = [round(10 * share) for share in shares]
    if questions < wording.FEW_QUERIES:
        whole = questions
    else:
        whole = 100 if {0, 10} & set(tenths) or len(set(tenths)) < len(tenths) else 10
    counts = (min(round(whole * share), whole - 1) if share < 1 else whole for share in shares)
    return [f"{wording.count(count, 'time')} in {whole}" for count in counts]
