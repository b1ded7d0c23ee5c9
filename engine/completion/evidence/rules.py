"""The relation paths that join example pairs, each with its support and confidence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...graph.edges import NONE, distinct
from ...graph.graph import Flags, Numbers, Vectors
from ...graph.view import GraphView
from .paths import MAX_STEPS, follow, joining

MAX_RULES = 60
NO_PAIRS = np.empty((0, 2), np.int64)
UNSEEN_MISSES = 1.0  # so that one hit out of one is not certainty
WRONG_EXAMPLE_MISSES = 4.0  # an answer called wrong says more than one that is merely no example


@dataclass(frozen=True)
class RuleStats:
    """Rules, and what each is worth."""

    paths: Numbers  # [rules, MAX_STEPS]: directed relations, padded with NONE
    support: Vectors  # the examples that it joins
    confidence: Vectors  # of all the answers that it gives the examples' heads, the share that are examples
    walk_precision: Vectors  # the chance that a walk by it from an example's head ends on that example's tail
    wrong_hits: Vectors  # the wrong examples that it joins
    examples: int

    @property
    def steps(self) -> Numbers:
        return (self.paths != NONE).sum(1)

    def take(self, which: Numbers) -> "RuleStats":
        worth = (
            self.support[which],
            self.confidence[which],
            self.walk_precision[which],
            self.wrong_hits[which],
        )
        return RuleStats(self.paths[which], *worth, self.examples)


@dataclass(frozen=True)
class Rules:
    """Rules with their results on each example, so that one can be left out without searching again."""

    paths: Numbers
    hit_chance: Vectors  # [rules, examples]
    answers: Vectors  # [rules, examples]: how many it gives the example's head, other examples aside
    wrong_hits: Vectors  # [rules]
    walks: int  # that trying them took, those that led nowhere included

    @classmethod
    def mine(cls, view: GraphView, right: Numbers, wrong: Numbers) -> "Rules":
        """right, wrong: [pairs, 2]. The view must not hold the examples' own facts."""
        return cls.tried(view, most_promising(view, right, MAX_RULES), right, wrong, right)

    @classmethod
    def tried(
        cls, view: GraphView, paths: Numbers, right: Numbers, wrong: Numbers, known: Numbers
    ) -> "Rules":
        """A `known` pair that a rule gives beside the example's own is neither a hit nor a miss."""
        pairs = np.concatenate([right, wrong])
        walks = follow(view, pairs[:, 0], paths)
        size, cells = view.index.size, len(paths) * len(pairs)
        cell = walks.rule * len(pairs) + walks.start
        hits = walks.end == pairs[walks.start, 1]
        hit_chance = np.bincount(cell[hits], walks.chance[hits], cells).reshape(len(paths), len(pairs))
        known = known[np.isin(known[:, 0], pairs[:, 0])]
        counted = hits | ~np.isin(pairs[walks.start, 0] * size + walks.end, known[:, 0] * size + known[:, 1])
        answers = np.bincount(distinct((cell * size + walks.end)[counted]) // size, minlength=cells)
        return cls(
            paths,
            hit_chance[:, : len(right)].astype(np.float32),
            answers.reshape(hit_chance.shape)[:, : len(right)].astype(np.float32),
            (hit_chance[:, len(right) :] > 0).sum(1, dtype=np.float32),
            cells + len(cell),
        )

    @classmethod
    def joined(cls, parts: Sequence["Rules"]) -> "Rules":
        """The same paths, tried on different examples."""
        return cls(
            parts[0].paths,
            np.hstack([part.hit_chance for part in parts]),
            np.hstack([part.answers for part in parts]),
            np.sum([part.wrong_hits for part in parts], axis=0),
            sum(part.walks for part in parts),
        )

    def stats(self, used: Flags) -> RuleStats:
        hit_chance, answers = self.hit_chance[:, used], self.answers[:, used]
        support = (hit_chance > 0).sum(1, dtype=np.float32)
        misses = UNSEEN_MISSES + WRONG_EXAMPLE_MISSES * self.wrong_hits
        confidence, walk_precision = (
            support / (answers.sum(1) + misses),
            hit_chance.sum(1) / ((answers > 0).sum(1) + misses),
        )
        return RuleStats(self.paths, support, confidence, walk_precision, self.wrong_hits, int(used.sum()))


def most_promising(view: GraphView, pairs: Numbers, limit: int) -> Numbers:
    if not len(pairs):
        return np.empty((0, MAX_STEPS), np.int64)
    found = [joining(view, head, tail) for head, tail in pairs.tolist()]
    shape = (view.index.num_relations + 1,) * MAX_STEPS
    keys, promise = [], []
    for paths, chances in found:
        own, which = np.unique(np.ravel_multi_index(tuple(paths.T + 1), shape), return_inverse=True)
        keys.append(own)
        # The root puts a path that joins several examples faintly before one that joins a single one well.
        promise.append(np.bincount(which, chances) ** 0.25)
    every, which = np.unique(np.concatenate(keys), return_inverse=True)
    best = np.argsort(-np.bincount(which, np.concatenate(promise)), kind="stable")[:limit]
    return np.stack(np.unravel_index(every[best], shape), 1) - 1
