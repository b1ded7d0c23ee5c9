"""What a relation's known facts say about each candidate answer, as numbers of about 0 to 1.

The facts are the examples. There can be a hundred thousand, so they are summed and never read one by one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from ...graph.graph import EVERYONE, Numbers, Vectors, Which
from ...graph.view import View
from .likeness import cosines
from .paths import Routes
from .roles import Role
from .rule_features import by_rules
from .rules import NO_PAIRS, Tally
from .source import HEADS_PER_BLOCK, Columns, log_chance, log_count, stacked

# Every feature, in order, with the weight that it has until training changes it.
DEFAULT_WEIGHTS = {
    # The candidate beside the relation's answers, whoever is asked about
    "is an answer": 0.0,
    "times an answer": 0.5,
    "times a head": 0.0,
    "degree": 0.5,
    "kind": 1.0,
    # The head
    "head's degree": 0.0,
    "head's answers": 0.0,
    # The candidate beside the head
    "is the head": -2.0,
    "company of the head": 0.5,
    "company of its answers": 0.5,
    "votes by company": 1.0,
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
    "aim": 1.0,
}


@dataclass(frozen=True, eq=False)
class FactEvidence:
    """`Evidence` for a directed relation of the graph."""

    view: View
    relation: int
    answering: Role
    tally: Tally
    routes: Routes
    context: Vectors

    @classmethod
    def of(cls, view: View, relation: int, tally: Tally, context: Vectors) -> Self:
        return cls(view, relation, Role(view, relation ^ 1), tally, Routes(view, tally.paths), context)

    @property
    def wrong(self) -> Numbers:
        return NO_PAIRS

    @property
    def strengths(self) -> Vectors:
        return self.tally.confidence

    def reading(self, view: View, answers: Which) -> Self:
        return replace(self, view=view)

    def backing(self, rule: int) -> str:
        confidence = self.tally.confidence[rule]
        return f"such a path is right {f'{confidence:.0%}' if confidence >= 0.01 else 'under 1%'} of the time"

    def reason_without_path(self, answer: int, labels: Sequence[str]) -> tuple[float, str]:
        times, heads = int(self._times_an_answer[answer]), self._head_count
        if not times:
            return 0.0, "No path that the relation's facts share leads here"
        # How often this answer is right whoever is asked about, which compares with a path's confidence.
        return times / (heads + 1), f"An answer for {times:,} of the {heads:,} with this relation"

    def features(self, heads: Numbers, answers: Which = EVERYONE) -> Iterator[Vectors]:
        count = len(self.view.degree[answers])
        for start in range(0, len(heads), HEADS_PER_BLOCK):
            block = heads[start : start + HEADS_PER_BLOCK]
            beside = self._beside_heads(block)
            for at, head in enumerate(block.tolist()):
                columns = {name: column[answers] for name, column in self._for_any_head.items()}
                columns |= {name: table[at, answers] for name, table in beside.items()}
                walks = self.routes.between(head, answers, self.view)
                columns |= by_rules(walks, self.tally, self.view.layout.size, answers)
                yield stacked(columns, list(DEFAULT_WEIGHTS), count)

    @cached_property
    def _pairs(self) -> sparse.csr_array:
        """[heads, answers]"""
        size, pairs = self.view.layout.size, self.view.pairs(self.relation)
        return sparse.csr_array((np.ones(len(pairs), np.float32), tuple(pairs.T)), shape=(size, size))

    @cached_property
    def _head_count(self) -> int:
        return int(np.count_nonzero(np.diff(self._pairs.indptr)))

    @cached_property
    def _times_an_answer(self) -> Vectors:
        return self._pairs.sum(axis=0)

    @cached_property
    def _for_any_head(self) -> Columns:
        return {
            "is an answer": self._times_an_answer > 0,
            "times an answer": log_count(self._times_an_answer),
            "times a head": log_count(self._pairs.sum(axis=1)),
            "degree": log_count(self.view.degree),
            "kind": np.sqrt(self.answering.fit(self.view)),
        }

    def _beside_heads(self, heads: Numbers) -> Columns:
        """Each is [heads, entities]."""
        view, layout, known = self.view, self.view.layout, self._pairs[heads]
        is_head = heads[:, None] == np.arange(layout.size)
        answers = known.sum(axis=1)[:, None]
        company = cosines(view.company, heads) * ~is_head
        votes = np.ascontiguousarray(company**2 @ self._pairs)
        beside_answers = np.ascontiguousarray((view.company @ (known @ view.company).toarray().T).T)
        # A known answer's own fact is no evidence for it.
        owner, edge = layout.around(heads)
        kept = view.present[edge] & (layout.relation[edge] != self.relation)
        between = np.zeros(is_head.shape, np.float32)
        np.add.at(between, (owner[kept], layout.edges.neighbour[edge[kept]]), 1)
        _, two_steps, three_steps = view.reach(heads)
        return {
            "head's degree": np.broadcast_to(log_count(view.degree[heads, None]), is_head.shape),
            "head's answers": np.broadcast_to(log_count(answers), is_head.shape),
            "is the head": is_head,
            "company of the head": np.sqrt(company),
            "company of its answers": np.sqrt(beside_answers / answers.clip(1)),
            "votes by company": log_chance(votes / votes.sum(1, keepdims=True).clip(1e-9)),
            "mean vote": (votes / self._times_an_answer.clip(1)) ** 0.25,
            "facts between": np.log1p(between),
            "2 steps away": log_chance(two_steps),
            "3 steps away": log_chance(three_steps),
        }
