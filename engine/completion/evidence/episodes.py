"""What teaches the weigher of example evidence: some pairs of a relation as examples, others as answers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...graph.edges import NONE
from ...graph.graph import EVERYONE, Numbers, Part, Vectors, Which
from ...graph.view import GraphView
from ..negatives import Contest, contests
from .examples import DEFAULT_WEIGHTS, ExampleEvidence
from .paths import MAX_STEPS, follow
from .rules import NO_PAIRS, Rules

EXAMPLE_COUNTS = (1, 2, 3, 3, 3, 5, 5, 5, 8, 16)
QUERIES = 8
MIN_PAIRS = 8
MAX_WRONG = 3
SHARE_COMPOSED, SHARE_WITH_WRONG, SHARE_REVERSED = 0.12, 0.4, 0.3
SHARE_OWN_TASKS = 0.6  # where the data brings task relations beside its graph
SHARE_TYPED = 0.7  # whose negatives have the answers' types. Others are too easy to teach much.


class TaughtRelation(NamedTuple):
    view: GraphView  # without the relation's own facts
    pairs: Numbers  # [pairs, 2]


class EvidenceEpisodes:
    def __init__(self, view: GraphView, names: Sequence[str], seed: int) -> None:
        self.view, self.names, self.random = view, names, np.random.default_rng(seed)
        self.own, self.background = (
            np.flatnonzero(np.bincount(view.graph.part(part)[:, 1]) >= MIN_PAIRS)
            for part in (Part.TASK, Part.TRAIN)
        )
        self._relations = self._draw_relations()

    def draw(self) -> list[tuple[Contest, Vectors]]:
        """Each contest with its context. In some episodes the first mistakes are marked, as a user would."""
        random, taught = self.random, next(self._relations)
        with_wrong, pairs = random.random() < SHARE_WITH_WRONG, random.permutation(taught.pairs)
        count = min(int(random.choice(EXAMPLE_COUNTS)), len(pairs) // 2)
        evidence = ExampleEvidence.gather(taught.view, pairs[:count], NO_PAIRS, self.names)
        asked = pairs[count:][: MAX_WRONG if with_wrong else QUERIES]
        fits = self.view.graph.entities.typed_like(pairs[:, 1])
        pool = np.flatnonzero(fits) if random.random() < SHARE_TYPED and not fits.all() else EVERYONE
        found = self._contests(evidence, taught, asked, pool)
        if not with_wrong:
            return found
        mistakes = np.column_stack([asked[:, 0], [contest.candidates[1] for contest, _ in found]])
        wrong = np.unique(mistakes[: random.integers(MAX_WRONG) + 1], axis=0)
        corrected = replace(evidence, rules=Rules.mine(taught.view, evidence.right, wrong), wrong=wrong)
        again = np.concatenate([asked[:1], pairs[count:][MAX_WRONG:QUERIES]])
        return found + self._contests(corrected, taught, again, pool)

    def _contests(
        self, evidence: ExampleEvidence, taught: TaughtRelation, asked: Numbers, pool: Which
    ) -> list[tuple[Contest, Vectors]]:
        defaults = np.array([DEFAULT_WEIGHTS[name] for name in self.names], np.float32)
        settled, found = np.concatenate([taught.pairs, evidence.wrong]), []
        entities = np.arange(self.view.index.size)[pool]
        for pair, features in zip(asked, evidence.features(asked[:, 0], pool), strict=True):
            excluded = np.isin(entities, settled[settled[:, 0] == pair[0], 1])
            [contest] = contests(features, defaults, entities.searchsorted(pair[1:]), excluded, self.random)
            found.append((contest._replace(candidates=entities[contest.candidates]), evidence.context))
        return found

    def _draw_relations(self) -> Iterator[TaughtRelation]:
        random, own, background = self.random, self.own, self.background
        own_turns, background_turns = _in_turns(own, random), _in_turns(background, random)
        while True:
            if random.random() < SHARE_COMPOSED:
                yield from filter(None, [_composed(self.view, random)])
            elif len(own) and (not len(background) or random.random() < SHARE_OWN_TASKS):
                yield self._taught(next(own_turns), Part.TASK)
            else:
                view, pairs = self._taught(next(background_turns), Part.TRAIN)
                yield TaughtRelation(view, pairs[:, ::-1] if random.random() < SHARE_REVERSED else pairs)

    def _taught(self, relation: int, part: Part) -> TaughtRelation:
        graph = self.view.graph
        facts = graph.where(relation=relation)
        # The relation being taught must be as absent from the graph as a new one will be.
        return TaughtRelation(
            self.view.without(facts), graph.facts[facts[graph.parts[facts] == part]][:, ::2]
        )


def _in_turns(relations: Numbers, random: np.random.Generator) -> Iterator[int]:
    while True:
        yield from random.permutation(relations).tolist()


def _composed(view: GraphView, random: np.random.Generator) -> TaughtRelation | None:
    """A relation that is a path of the graph, as the ones that people invent often are."""
    index = view.index
    first = random.choice(np.flatnonzero(index.relation == random.choice(np.unique(index.relation))))
    second = random.choice(index.around(index.edges.neighbour[[first]])[1])
    path = np.full((1, MAX_STEPS), NONE)
    steps = random.choice([1, 2, 2])
    path[0, :steps] = index.relation[[first, second][:steps]]
    starts = random.permutation(np.unique(index.edges.centre[index.relation == path[0, 0]]))[:100]
    walks = follow(view, starts, path)
    pairs = np.unique(np.stack([starts[walks.start], walks.end], 1), axis=0)
    is_selective = len(pairs) <= 15 * len(np.unique(pairs[:, 0]))
    return TaughtRelation(view, pairs) if len(pairs) >= MIN_PAIRS and is_selective else None
