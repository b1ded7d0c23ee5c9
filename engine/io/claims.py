"""What one line of a file of pairs claims, in whichever format, before its entities are looked up."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..graph.decision import Decision, Verdict
from .values import word_set

_SAME = word_set("exact exactmatch sameas equivalentclass equivalentproperty equivalent equivalence =")
_DIFFERENT = {"differentfrom", "!=", "≠"}
_OTHERS = word_set(
    "close broad narrow related broader narrower closematch broadmatch narrowmatch relatedmatch subclassof",
    "disjointwith hasdbxref",
)


class Claim(NamedTuple):
    """A decision whose entities are still to be found, each by the first of its names that fits."""

    decision: Decision
    sources: list[str]
    targets: list[str]


class Unusable(Exception):
    """Why one line cannot be a decision."""


class PassedOver(Exception):
    """What a line says instead, if it is sound but says nothing on whether two entities are the same."""


Lines = Iterator[tuple[int, Callable[[], Claim]]]


def verdict_of(predicate: str) -> Verdict:
    if _local_name(predicate) in _SAME:
        return "accepted"
    if _local_name(predicate) in _DIFFERENT:
        return "rejected"
    raise PassedOver(f"the predicate {predicate}")


def is_predicate(text: str) -> bool:
    return _local_name(text) in _SAME | _DIFFERENT | _OTHERS


def claim(sources: list[str], targets: list[str], verdict: Verdict, confidence: str = "") -> Claim:
    try:
        chance = float(confidence.replace(",", ".").rstrip("% ")) if confidence else None
    except ValueError:
        chance = -1
    if chance and confidence.endswith("%"):
        chance /= 100
    if not 0 <= (chance or 0) <= 1:
        raise Unusable(f"its confidence, {confidence!r}, is no number from 0 to 1")
    decision = Decision("", None, verdict, "unspecified", chance)
    return Claim(decision, sources, targets if verdict in ("accepted", "rejected") else [])


def _local_name(predicate: str) -> str:
    return re.sub(r".*[:#/]|[\s_-]", "", predicate.lower())
