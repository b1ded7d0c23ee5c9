"""One answer to one question under one ranker: all that an explanation needs of any of the three models."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..errors import LinkLensError
from ..graph.graph import Fact, Graph, Numbers, Vectors
from ..graph.view import Removals
from ..predictor import Trace
from .result import Candidate, ComparedField, NeighbourPair, Reference

FactNames = tuple[str, str, str]
ROUNDING_ERROR = 2e-5


class ForwardPass(NamedTuple):
    """A forward pass, with what is particular to its model."""

    trace: Trace
    references: Sequence[Reference] = ()
    neighbour_pairs: Sequence[NeighbourPair] = ()
    sampled: Sequence[int] = ()  # the facts that lead to those neighbours


class Ranking(NamedTuple):
    """Candidates and their scores, the best first."""

    entities: Numbers
    scores: Vectors

    def rank_of(self, entity: int) -> int:
        return int(np.flatnonzero(self.entities == entity)[0]) + 1


class Prediction(ABC):
    """Entities and facts go by number. `without` holds the facts to take out of what the ranker reads."""

    ranker_name: str
    answer: int
    centres: dict[str, int]  # by side
    ids: Sequence[str]
    labels: Sequence[str]
    facts: Numbers  # [facts, 3]

    @abstractmethod
    def read(self, without: Sequence[int]) -> ForwardPass: ...

    @abstractmethod
    def trace_at(self, entity: int, without: Sequence[int]) -> Trace:
        """A forward pass that reads this entity's facts."""

    @abstractmethod
    def scores(self, among: Sequence[int], without: Sequence[int]) -> Vectors:
        """The scores of a few candidates. Only what the removal touches is worked out again."""

    @abstractmethod
    def ranking(self, without: Sequence[int]) -> Ranking:
        """As `complete` or `align` lists the candidates. The answer is among them."""

    @abstractmethod
    def fact(self, number: int) -> Fact: ...

    @abstractmethod
    def find_facts(self, names: FactNames) -> list[int]: ...

    @abstractmethod
    def find_entities(self, name: str) -> dict[str | None, int]:
        """The entity of that name in each graph that has one. A single graph's key is None."""

    def fields(self, without: Sequence[int]) -> list[ComparedField]:
        """The two entities side by side, if the prediction is that they are the same."""
        return []

    def rank_among_new(self, ranking: Ranking) -> int | None:
        """With the known answers left out, if the prediction is a suggested fact."""
        return None

    def score(self, without: Sequence[int]) -> float:
        return float(self.scores([self.answer], without)[0])

    def scores_without(self, removals: Removals) -> list[float]:
        """The answer's score after each removal."""
        return list(map(self.score, removals))

    def candidate(self, ranking: Ranking, place: int) -> Candidate:
        entity = ranking.entities[place]
        return Candidate(self.ids[entity], self.labels[entity], place + 1, float(ranking.scores[place]))


def fall(before: float, after: float) -> float:
    return before - after if abs(before - after) > ROUNDING_ERROR else 0.0


def find_fact(graph: Graph, names: FactNames) -> int:
    head, relation, tail = names
    found = graph.where(*graph.find(names))
    if not len(found):
        raise LinkLensError(
            f"The graph has no fact {head!r} {relation!r} {tail!r} to remove. Check its direction."
        )
    return int(found[0])
