"""What a relation's known facts say about each candidate answer, as numbers of about 0 to 1.

The facts are the examples. There can be a hundred thousand, so they are summed and never read one by one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from ...graph.edges import inverse
from ...graph.graph import EVERYONE, Numbers, Vectors, Which
from ...graph.profiles import collect, rows_of, spread
from ...graph.view import GraphView
from .backing import BaseRates, backing_of, steps_of
from .features import HEADS_PER_BLOCK, Columns, by_rules, log_chance, log_count, stacked
from .paths import Routes
from .roles import Role
from .rules import RuleStats

# Every feature, with the weight that it has until training changes it.
DEFAULT_WEIGHTS = {
    # The candidate beside the relation's answers, whoever is asked about
    "is an answer": 0.0,
    "times an answer": 0.5,
    "times a head": 0.0,
    "degree": 0.5,
    "relation profile": 1.0,
    # The head
    "head's degree": 0.0,
    "head's answers": 0.0,
    # The candidate beside the head
    "is the head": -2.0,
    "neighbours shared with the head": 0.5,
    "neighbours shared with its answers": 0.5,
    "votes by shared neighbours": 1.0,
    "mean vote": 0.0,
    "facts between": 0.0,
    "2 steps away": 0.5,
    "3 steps away": 0.5,
    # The rules that lead from the head to the candidate
    "rule of 1": 2.0,
    "rule of 2": 2.0,
    "rule of 3": 1.0,
    "any rule": 1.0,
    "support": 0.0,
    "rules": 0.0,
    "walk precision": 1.0,
}


@dataclass(frozen=True, eq=False)
class FactEvidence:
    """The evidence for a directed relation of the graph. It answers the same calls as `ExampleEvidence`."""

    view: GraphView
    relation: int
    answering: Role
    pairs: sparse.csr_array  # [heads, answers]
    stats: RuleStats
    routes: Routes
    context: Vectors
    names: Sequence[str]  # of the features that are wanted

    @classmethod
    def of(
        cls, view: GraphView, relation: int, stats: RuleStats, context: Vectors, names: Sequence[str]
    ) -> Self:
        answering, routes = Role(view, inverse(relation)), Routes(view, stats.paths)
        return cls(view, relation, answering, view.pair_table(relation), stats, routes, context, names)

    @property
    def strengths(self) -> Vectors:
        return self.stats.confidence

    def reading(self, view: GraphView, answers: Which) -> Self:
        """The same over a view with more facts hidden."""
        edges = view.index.edges
        gone = edges.take(edges.standing_on(np.setdiff1d(view.hidden, self.view.hidden)))
        gone, pairs = gone.take(gone.relations[:, 0] == self.relation), self.pairs
        if len(gone):
            pairs = pairs.copy()
            pairs[gone.centre, gone.neighbour] = 0
        return replace(self, view=view, pairs=pairs)

    def backing(self, rule: int) -> str:
        return backing_of(self.view, self.relation, [steps_of(self.stats.paths[rule])])[0].words

    def reasons_without_path(self, answers: Sequence[int]) -> list[str]:
        return list(map(BaseRates(self.view.index, self.relation).words, answers))

    def features(self, heads: Numbers, answers: Which = EVERYONE) -> Iterator[Vectors]:
        times_an_answer = self.view.times_given(inverse(self.relation), answers)
        for_any_head = self._for_any_head(answers, times_an_answer)
        for start in range(0, len(heads), HEADS_PER_BLOCK):
            block = heads[start : start + HEADS_PER_BLOCK]
            beside = self._beside_heads(block, answers, times_an_answer)
            for at, head in enumerate(block.tolist()):
                columns = for_any_head | {name: table[at] for name, table in beside.items()}
                walks = self.routes.between(head, answers, self.view)
                columns |= by_rules(walks, self.stats, self.view.index.size, answers)
                yield stacked(columns, self.names, len(times_an_answer))

    def _for_any_head(self, answers: Which, times_an_answer: Vectors) -> Columns:
        return {
            "is an answer": times_an_answer > 0,
            "times an answer": log_count(times_an_answer),
            "times a head": log_count(self.view.times_given(self.relation, answers)),
            "degree": log_count(self.view.degree[answers]),
            "relation profile": np.sqrt(self.answering.fit(self.view, answers)),
        }

    def _beside_heads(self, heads: Numbers, answers: Which, times_an_answer: Vectors) -> Columns:
        """The features that depend on the head, each as [heads, answers]."""
        view, index, known = self.view, self.view.index, self.pairs[heads]
        is_head = heads[:, None] == np.arange(index.size)
        times = known.sum(axis=1)[:, None]
        overlap = view.neighbour_profiles.cosines(heads) * ~is_head
        votes = spread(overlap**2, self.pairs)
        votes, all_votes = votes[:, answers], votes.sum(1, keepdims=True)
        profiles = view.neighbour_profiles.rows
        beside_answers = collect((known @ profiles).toarray(), rows_of(profiles, answers))
        # A known answer's own fact is no evidence for it.
        owner, edge = index.around(heads)
        kept = view.present[edge] & (index.relation[edge] != self.relation)
        between = np.zeros(is_head.shape, np.float32)
        np.add.at(between, (owner[kept], index.edges.neighbour[edge[kept]]), 1)
        _, two_steps, three_steps = view.reach(heads, answers)
        return {
            "head's degree": log_count(view.degree[heads]),
            "head's answers": log_count(times),
            "is the head": is_head[:, answers],
            "neighbours shared with the head": np.sqrt(overlap[:, answers]),
            "neighbours shared with its answers": np.sqrt(beside_answers / times.clip(1)),
            "votes by shared neighbours": log_chance(votes / all_votes.clip(1e-9)),
            "mean vote": (votes / times_an_answer.clip(1)) ** 0.25,
            "facts between": np.log1p(between[:, answers]),
            "2 steps away": log_chance(two_steps),
            "3 steps away": log_chance(three_steps),
        }
