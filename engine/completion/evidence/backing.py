"""How often a path, or an answer, is right in the graph as it stands. Reasons quote this; no score reads it.

A rule's own confidence will not do for a reader. It is the chance of finding one particular hidden fact, so
it is low for a path that leads to many answers, even if nearly all of them are right.
"""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...graph.edges import NONE, distinct, inverse, undirected
from ...graph.graph import Numbers
from ...graph.index import GraphIndex
from ...graph.view import GraphView
from .paths import MAX_STEPS, follow

Steps = tuple[int, ...]  # a path's directed relations

SUBJECTS_TRIED = (24, 120, 600, 3000)  # by the end of each round
ENOUGH_WALKS = 3000  # after which a path of several steps needs no further round
MIN_RIGHT = 2
MIN_LIFT = 2.0  # in odds, over the base rates of the answers that the path leads to
COMMON = 0.1  # of a relation's subjects
STRONG = 0.5

# For as long as a graph is in use: by relation and path.
_counted: WeakKeyDictionary[GraphIndex, dict[tuple[int, Steps], "Backing"]] = WeakKeyDictionary()


class Backing(NamedTuple):
    """The pairs that a path joins, starting from a sample of the entities that have the relation."""

    pairs: int
    right: int  # those that are facts of the relation
    expected: float  # how many would be, going by their answers' base rates alone

    @property
    def share(self) -> float:
        return self.right / max(self.pairs, 1)

    @property
    def chance(self) -> float:
        """Its share, cautiously. It is 0 for a path that only leads to answers that are common anyway."""
        chance, expected = self.right / (self.pairs + 1), self.expected / (self.pairs + 1)
        tells = self.right >= MIN_RIGHT and chance * (1 - expected) >= MIN_LIFT * expected * (1 - chance)
        return chance if tells else 0.0

    @property
    def words(self) -> str:
        if not self.pairs:
            return "The graph has too few such paths to tell how often they are right."
        share = "under 1%" if self.share < 0.01 else f"about {min(self.share, 0.99):.0%}"
        often = f"{share} of the time"
        if self.right == self.pairs:
            often = f"in all {self.pairs:,} cases counted" if self.pairs > 1 else "in the one case counted"
        if self.share >= STRONG:
            return f"In this graph, such a path is right {often}."
        # The answer's confidence may be far higher, and would seem to contradict this figure.
        return f"This is only one clue: by itself, such a path is right {often}."


class BaseRates:
    """How often each entity is a directed relation's answer, whoever is asked about."""

    def __init__(self, index: GraphIndex, relation: int) -> None:
        view, self.names = GraphView(index), index.graph.entities.labels
        self.label = index.graph.relations.labels[undirected(relation)]
        self.subjects = np.flatnonzero(view.times_given(relation))
        self.times = view.times_given(inverse(relation)).astype(float)

    def of(self, answers: Numbers | int) -> np.ndarray:
        return np.asarray(self.times[answers] / (len(self.subjects) + 1))

    def is_common(self, answer: int) -> bool:
        return bool(self.times[answer] > 1 and self.of(answer) >= COMMON)

    def words(self, answer: int) -> str:
        """What can be said for an answer that has no path to show."""
        times, name = int(self.times[answer]), self.names[answer]
        among = f"of the {len(self.subjects):,} entities with “{self.label}” {'have' if times > 1 else 'has'}"
        if self.is_common(answer):
            return f"{name} is a common answer: {times:,} {among} it."
        return f"No single path explains {name}, and {f'{times:,}' if times else 'none'} {among} it."


def steps_of(relations: Numbers) -> Steps:
    return tuple(relations[relations != NONE].tolist())


def backing_of(view: GraphView, relation: int, paths: Sequence[Steps]) -> list[Backing]:
    """Each is counted once for a graph, with no fact hidden. paths: of at most MAX_STEPS steps."""
    counted = _counted.setdefault(view.index, {})
    if new := [path for path in dict.fromkeys(paths) if (relation, path) not in counted]:
        found = _count(view.whole, relation, new)
        counted.update({(relation, path): own for path, own in zip(new, found, strict=True)})
    return [counted[relation, path] for path in paths]


def _count(view: GraphView, relation: int, paths: Sequence[Steps]) -> list[Backing]:
    """A path's count does not depend on which others are counted with it."""
    rules = np.array([path + (NONE,) * (MAX_STEPS - len(path)) for path in paths])
    index, rates = view.index, BaseRates(view.index, relation)
    subjects = np.random.default_rng(0).permutation(rates.subjects)
    totals, walked = np.zeros((3, len(rules))), np.zeros(len(rules))
    for starts in np.split(subjects, SUBJECTS_TRIED)[:-1]:
        going = np.flatnonzero((walked < ENOUGH_WALKS) | (rules[:, 1] == NONE))
        if not (len(starts) and len(going)):
            break
        walks, span = follow(view, starts, rules[going]), len(starts) * index.size
        rule, pair = np.divmod(distinct(walks.rule * span + walks.start * index.size + walks.end), span)
        owner, edge = index.along(starts, np.full(len(starts), relation), np.full(len(starts), np.inf, "f"))
        is_right = np.isin(pair, owner * index.size + index.edges.neighbour[edge])
        for total, weights in zip(totals, (None, is_right, rates.of(pair % index.size)), strict=True):
            total[going] += np.bincount(rule, weights, len(going))
        walked[going] += np.bincount(walks.rule, minlength=len(going))
    return [Backing(int(pairs), int(right), expected) for pairs, right, expected in totals.T.tolist()]
