"""What example pairs say about each candidate answer, as numbers of about 0 to 1."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ...graph.edges import inverse
from ...graph.graph import EVERYONE, Flags, Numbers, Vectors, Which
from ...graph.profiles import rows_of
from ...graph.view import GraphView
from . import names
from .backing import STRONG, BaseRates, steps_of
from .features import HEADS_PER_BLOCK, Columns, by_rules, log_chance, log_count, stacked
from .likeness import Likeness
from .paths import Routes
from .rules import Rules, RuleStats

# Every feature, with the weight that it has until training changes it.
DEFAULT_WEIGHTS = {
    # The candidate beside the example answers, whoever is asked about
    "is an example": 1.0,
    "share of examples": 2.0,
    "degree": 1.0,
    "relation profile": 5.0,
    "best relation profile": 2.0,
    "shared neighbours": 1.0,
    "most shared neighbours": 0.0,
    "neighbours with the tails' profile": 0.0,
    "1 step from tails": 0.0,
    "2 steps from tails": 1.0,
    "3 steps from tails": 1.0,
    "1 step from heads": 0.0,
    "2 steps from heads": 0.0,
    "3 steps from heads": 0.0,
    "neighbours with the heads' profile": 0.0,
    "neighbours close to the heads": 1.0,
    "has the heads' profile": -1.0,
    "where rules arrive": 0.0,
    "has the tails' type": 2.0,
    "has the heads' type": 0.0,
    "neighbours of the heads' type": 0.0,
    # Beside the wrong answers
    "is a wrong example": -1.5,
    "has a wrong answer's profile": 0.0,
    "neighbours shared with a wrong answer": -1.0,
    # The head beside the example heads
    "head's degree": 0.0,
    "head's profile": 0.0,
    "head is an example": 0.0,
    "votes by shared neighbours": 0.5,
    "votes by profile": 0.0,
    "shared neighbours at both ends": 1.0,
    # The candidate beside the head
    "is the head": -10.0,
    "has the head's profile": 0.0,
    "neighbours shared with the head": 1.0,
    "has the head's type": 0.0,
    "facts between": 0.5,
    "Adamic-Adar": 0.0,
    "1 step away": 1.0,
    "2 steps away": 1.0,
    "3 steps away": 1.0,
    "through a head": 0.0,
    "through a tail": 0.0,
    "through a peer": 1.0,
    # The rules that lead from the head to the candidate
    "rule of 1": 3.0,
    "rule of 2": 3.0,
    "rule of 3": 1.5,
    "any rule": 0.5,
    "support": 1.5,
    "rules": 0.0,
    "walk precision": 1.5,
    "walk precision of backed rules": 1.5,
    "wrong rule": -2.0,
    **names.DEFAULT_WEIGHTS,
}


@dataclass(frozen=True, eq=False)
class ExampleEvidence:
    """The evidence from a few (given, answer) pairs."""

    likeness: Likeness
    rules: Rules
    routes: Routes
    wrong: Numbers  # [pairs, 2]
    names: Sequence[str]  # of the features that are wanted

    @classmethod
    def gather(cls, view: GraphView, right: Numbers, wrong: Numbers, names: Sequence[str]) -> Self:
        rules = Rules.mine(view, right, wrong)
        return cls(Likeness(view, right), rules, Routes(view, rules.paths), wrong, names)

    @property
    def view(self) -> GraphView:
        return self.likeness.view

    @property
    def right(self) -> Numbers:
        return self.likeness.examples

    @cached_property
    def stats(self) -> RuleStats:
        return self.rules.stats(np.ones(len(self.right), bool))

    @property
    def strengths(self) -> Vectors:
        """How good a reason each rule is."""
        return np.sqrt(self.stats.confidence) * self.stats.support / np.float32(len(self.right))

    def reading(self, view: GraphView, answers: Which) -> Self:
        """The same over a view with more facts hidden, for these answers alone. The rules stay."""
        return replace(self, likeness=Likeness(view, self.right, answers, self.likeness))

    def backing(self, rule: int) -> str:
        support, confidence = int(self.stats.support[rule]), self.stats.confidence[rule]
        joins = f"path joins {self._of_the_examples(support)}"
        if confidence >= STRONG:
            return f"Such a {joins}."
        others = int(self.rules.answers[rule].sum()) - support
        beside = f", and {others:,} other {'pairs' if others > 1 else 'pair'}" if others else ""
        return f"This is only one clue: such a {joins}{beside}."

    def reasons_without_path(self, answers: Sequence[int]) -> list[str]:
        examples, likeness, index = self.right[:, 1], self.likeness, self.view.index
        # The relation by which the best rule arrives is the nearest thing to the one that is taught.
        best = self.stats.paths[self.strengths.argmax()] if len(self.strengths) else None
        rates = None if best is None else BaseRates(index, steps_of(best)[-1])

        def reason(answer: int) -> str:
            if times := int((examples == answer).sum()):
                return f"It is the answer in {self._of_the_examples(times)}."
            if rates and rates.is_common(answer):
                return rates.words(answer)
            alike = likeness.tail_profile[:, answer] + likeness.tail_overlap[:, answer]
            if alike.max() > 0:
                nearest = index.graph.entities.labels[examples[alike.argmax()]]
                return f"It has facts like those of {nearest}, which is an example's answer."
            return "Nothing in the graph ties it to the examples."

        return list(map(reason, answers))

    def features(self, heads: Numbers, answers: Which = EVERYONE) -> Iterator[Vectors]:
        """For each head, [features, answers]."""
        reading = _Features(self, np.ones(len(self.right), bool), answers)
        for start in range(0, len(heads), HEADS_PER_BLOCK):
            block = heads[start : start + HEADS_PER_BLOCK]
            for head, *reach in zip(block.tolist(), *self.view.reach(block), strict=True):
                yield reading.table(head, reach)

    @cached_property
    def context(self) -> Vectors:
        """What sort of relation this is: each example's features, going by the others, and their number."""
        places = np.arange(len(self.right))
        tables = [
            _Features(self, places != at, np.array([tail])).table(head, reach)
            for at, (head, tail), *reach in zip(places, self.right, *self.likeness.head_reach, strict=True)
        ]
        return np.append(np.mean(tables, axis=0), np.log(len(places)) / 3).astype(np.float32)

    def _of_the_examples(self, count: int) -> str:
        return f"{count} of {len(self.right)} {'examples' if len(self.right) > 1 else 'example'}"


class _Features:
    """The features of some candidates, going by some of the examples."""

    def __init__(self, evidence: ExampleEvidence, used: Flags, answers: Which) -> None:
        self.evidence, self.used, self.answers = evidence, used, answers
        self.view, self.likeness = evidence.view, evidence.likeness
        self.size = self.view.index.size
        self.entities = np.arange(self.size)[answers]
        self.share = (used / max(used.sum(), 1)).astype(np.float32)
        self.stats = evidence.rules.stats(used)
        self.like_heads = (self.share @ self.likeness.head_profile) ** 2
        self.like_tails = (self.share @ self.likeness.tail_profile) ** 2
        self.for_any_head = self._beside_examples()

    def table(self, head: int, reach: list[Vectors]) -> Vectors:
        columns = self.for_any_head | self._by_like_heads(head) | self._beside_head(head, reach)
        walks = self.evidence.routes.between(head, self.answers, self.view)
        columns |= by_rules(walks, self.stats, self.size, self.answers)
        return stacked(columns, self.evidence.names, len(self.entities))

    def _beside_examples(self) -> Columns:
        view, likeness, answers = self.view, self.likeness, self.answers

        def mean(table: Vectors) -> Vectors:
            return self.share @ table[:, answers]

        def best(table: Vectors) -> Vectors:
            return table[:, answers][self.used].max(0, initial=0)

        def steps(reach: list[Vectors], origin: str) -> Columns:
            names = ("1 step", "2 steps", "3 steps")
            return {f"{n} from {origin}": log_chance(mean(at)) for n, at in zip(names, reach, strict=True)}

        rules, wrong_tails = self.stats, self.evidence.wrong[:, 1]
        arrival = np.zeros(view.index.num_relations, np.float32)
        np.maximum.at(
            arrival, inverse(rules.paths[np.arange(len(rules.paths)), rules.steps - 1]), rules.confidence
        )
        share, (heads, tails) = self._votes(self.share), self.evidence.right.T
        heads_type = view.index.types.summed_cosines(heads, self.share)
        return {
            **names.like_the_tails(view, tails, self.share, answers),
            "has the tails' type": view.index.types.summed_cosines(tails, self.share, answers),
            "has the heads' type": heads_type[answers],
            "neighbours of the heads' type": log_count(3 * self._around(heads_type)),
            "is an example": share > 0,
            "share of examples": share,
            "degree": log_count(view.degree[answers]),
            "relation profile": mean(likeness.tail_profile),
            "best relation profile": best(likeness.tail_profile),
            "shared neighbours": np.sqrt(mean(likeness.tail_overlap)),
            "most shared neighbours": best(likeness.tail_overlap),
            "neighbours with the tails' profile": mean(likeness.beside_tail_profile),
            **steps(likeness.tail_reach, "tails"),
            **steps(likeness.head_reach, "heads"),
            "neighbours with the heads' profile": log_count(10 * mean(likeness.beside_head_profile)),
            "neighbours close to the heads": log_count(30 * mean(likeness.beside_head_overlap)),
            "has the heads' profile": mean(likeness.head_profile),
            "where rules arrive": log_count(10 * (rows_of(view.relation_counts, answers) @ arrival)),
            "is a wrong example": np.isin(self.entities, wrong_tails),
            "has a wrong answer's profile": view.relation_profiles.cosines(wrong_tails, answers).max(
                0, initial=0
            ),
            "neighbours shared with a wrong answer": view.neighbour_profiles.cosines(
                wrong_tails, answers
            ).max(0, initial=0),
        }

    def _by_like_heads(self, head: int) -> Columns:
        likeness = self.likeness
        profile, overlap = (
            likeness.head_profile[:, head] * self.share,
            likeness.head_overlap[:, head] * self.share,
        )
        return {
            "head's degree": log_count(self.view.degree[head]),
            "head's profile": profile.sum(),
            "head is an example": np.array(head in self.evidence.right[self.used, 0]),
            "votes by shared neighbours": np.sqrt(self._votes(overlap) * self.used.sum()),
            "votes by profile": self._votes(profile),
            "shared neighbours at both ends": np.sqrt(overlap @ likeness.tail_overlap[:, self.answers]),
        }

    def _beside_head(self, head: int, reach: list[Vectors]) -> Columns:
        view, answers, start = self.view, self.answers, np.array([head])
        own = view.index.around(start)[1]
        between = np.bincount(view.index.edges.neighbour[own[view.present[own]]], minlength=self.size)
        peers = reach[1] * self.like_heads  # those like the heads that share neighbours with this one
        peers[head] = 0
        return {
            **names.like_the_head(view, head, np.sign(reach[0]), answers),
            "is the head": self.entities == head,
            "has the head's profile": view.relation_profiles.cosines(start, answers)[0],
            "neighbours shared with the head": np.sqrt(view.neighbour_profiles.cosines(start, answers)[0]),
            "has the head's type": view.index.types.cosines(start, answers)[0],
            "facts between": np.log1p(between[answers], dtype=np.float32),
            "Adamic-Adar": log_count(
                5 * self._around(np.sign(reach[0]) / np.log1p(view.degree + np.float32(1)))
            ),
            "1 step away": log_chance(reach[0][answers]),
            "2 steps away": log_chance(reach[1][answers]),
            "3 steps away": log_chance(reach[2][answers]),
            "through a head": log_chance(self._around(reach[0] * self.like_heads)),
            "through a tail": log_chance(self._around(reach[0] * self.like_tails)),
            "through a peer": log_chance(self._around(peers / max(peers.sum(), 1e-9))),
        }

    def _around(self, values: Vectors) -> Vectors:
        return self.view.neighbour_sums(values[None], self.answers)[0]

    def _votes(self, weights: Vectors) -> Vectors:
        """Each example gives its weight to its own answer."""
        return np.bincount(self.evidence.right[:, 1], weights, self.size)[self.answers].astype(np.float32)
