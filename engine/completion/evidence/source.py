"""What the `combined` ranker and the reasons need of evidence, be it from a few examples or all facts."""

from collections.abc import Iterator, Sequence
from typing import Protocol, Self

import numpy as np

from ...graph.graph import EVERYONE, Numbers, Vectors, Which
from ...graph.view import View
from .paths import Routes
from .rules import Tally

HEADS_PER_BLOCK = 8

Columns = dict[str, np.ndarray]


class Evidence(Protocol):
    """About one relation, asked one way. A head is the given entity, whichever end of the fact that is."""

    @property
    def view(self) -> View: ...

    @property
    def tally(self) -> Tally: ...

    @property
    def routes(self) -> Routes: ...

    @property
    def wrong(self) -> Numbers:
        """[pairs, 2]: the (given, answer) pairs that were called wrong."""

    @property
    def context(self) -> Vectors:
        """What sort of relation this is: its examples' mean features, and how many examples it has."""

    @property
    def strengths(self) -> Vectors:
        """How good a reason each rule is."""

    def features(self, heads: Numbers, answers: Which = EVERYONE) -> Iterator[Vectors]:
        """For each head, [features, answers]."""

    def reading(self, view: View, answers: Which) -> Self:
        """With more facts hidden, for these answers alone. Rules and context stay, like any weight."""

    def backing(self, rule: int) -> str:
        """Why the rule is to be believed."""

    def reason_without_path(self, answer: int, labels: Sequence[str]) -> tuple[float, str]:
        """With its strength."""


def stacked(columns: Columns, names: Sequence[str], count: int) -> Vectors:
    table = np.empty((len(names), count), np.float32)
    for row, name in enumerate(names):
        table[row] = columns[name]
    return table


def log_count(count: np.ndarray) -> Vectors:
    return np.log1p(count) / 5


def log_chance(chance: np.ndarray) -> Vectors:
    return np.log1p(1e4 * chance) / 9
