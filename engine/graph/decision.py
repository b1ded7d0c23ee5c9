"""What a person or a file says about a pair of entities from two graphs, or about a fact."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

FactIds = tuple[str, str, str]
Verdict = Literal["accepted", "rejected", "no counterpart", "unsure", "withdrawn"]
Method = Literal["manual", "bulk", "unspecified"]  # the last: imported from a file that does not say

Cardinality = Literal["one-to-one", "one-to-many", "many-to-one", "many-to-many"]
# Whether a source may have several targets, and whether a target may have several sources.
SEVERAL: dict[Cardinality, tuple[bool, bool]] = {
    "one-to-one": (False, False),
    "one-to-many": (True, False),
    "many-to-one": (False, True),
    "many-to-many": (True, True),
}

# As the exchange formats put it.
SAME_AS = "http://www.w3.org/2002/07/owl#sameAs"
NO_TERM = "sssom:NoTermFound"
JUSTIFICATIONS: dict[Method, str] = {
    "manual": "semapv:ManualMappingCuration",
    "bulk": "semapv:SemanticSimilarityThresholdMatching",
    "unspecified": "semapv:UnspecifiedMatching",
}


@dataclass(frozen=True)
class Decision:
    source: str
    target: str | None  # None for "no counterpart" and "unsure", which are about the source alone
    verdict: Verdict
    method: Method = "manual"
    confidence: float | None = None  # the model's, where it made the decision
    curator: str = ""
    note: str = ""
    day: date | None = None
    model: str = ""  # the fingerprint of the one whose proposals were on screen
    cardinality: Cardinality = "one-to-one"  # that model's, which says what an acceptance rules out

    @property
    def keeps_other_targets(self) -> bool:
        return SEVERAL[self.cardinality][0]

    @property
    def shares_its_target(self) -> bool:
        return SEVERAL[self.cardinality][1]


@dataclass(frozen=True)
class FactVerdicts:
    """The facts that curators have called right, and those that they have called wrong."""

    accepted: tuple[FactIds, ...] = ()
    rejected: tuple[FactIds, ...] = ()
    new_entities: tuple[str, ...] = ()  # that curators have made. Any other comes from the data alone.

    def __bool__(self) -> bool:
        return bool(self.accepted or self.rejected)
