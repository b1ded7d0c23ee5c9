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
    if verdict is None or "hits@1" not in verdict.results[COMBINED]:
        return []
    combined, is_matcher = verdict.results[COMBINED], summary.model == "nmn"
    first, by_baseline = _times(combined["hits@1"], verdict.results["baseline"]["hits@1"])
    questions = wording.count(verdict.protocol.queries, "question")
    hidden = "known pairs" if is_matcher else "facts"
    said = [
        f"The right {'match' if is_matcher else 'answer'} was first {first}.",
        f"The test asked {questions} about {hidden} that were hidden during training.",
    ]
    if "f1" in combined:
        said.append(
            f"The matches with at least 50% confidence included {combined['recall']:.0%} of those pairs."
        )
    else:
        said.append(f"The right one was among the first ten {_times(combined['hits@10'])[0]}.")
    said.append(f"A simple baseline ({wording.baseline(summary)}) had it first {by_baseline}.")
    if verdict.protocol.queries < wording.FEW_QUERIES:
        said.append("With so few questions, these figures are rough.")
    if summary.stopped_early:
        said.append("Training was stopped early.")
    if summary.changes:
        said.append("The model has been updated since this test.")
    return said


def _times(*shares: float) -> list[str]:
    """In tenths, unless those would say "never" or "always", or make two different shares look alike."""
    tenths = {round(10 * share) for share in shares}
    whole = 10 if len(tenths) == len(shares) and not tenths & {0, 10} else 100
    counts = (min(round(whole * share), whole - 1) if share < 1 else whole for share in shares)
    return [f"{wording.count(count, 'time')} in {whole}" for count in counts]
