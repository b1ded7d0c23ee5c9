"""The relation paths that join example pairs, each with its support and confidence."""

from dataclasses import dataclass

import numpy as np

from ..graph.edges import NONE
from ..graph.graph import Flags, Numbers, Vectors
from .paths import MAX_STEPS, follow, joining
from .view import View

MAX_RULES = 60
UNSEEN_MISSES = 1.0  # so that one hit out of one is not certainty
WRONG_EXAMPLE_MISSES = 4.0  # an answer called wrong says more than one that is merely no example


@dataclass(frozen=True)
class Tally:
    """What each rule is worth. All are [rules]."""

    support: Vectors  # the examples that it joins
    confidence: Vectors  # of all the answers that it gives the examples' heads, the share that are examples
    aim: Vectors  # the chance that a walk by it from an example's head ends on that example's tail


@dataclass(frozen=True)
class Rules:
    """Kept by example, so that an example can be left out without searching again."""

    paths: Numbers  # [rules, MAX_STEPS]: directed relations, padded with NONE
    hit_chance: Vectors  # [rules, examples]
    answers: Vectors  # [rules, examples]: how many it gives the example's head, other examples aside
    wrong_hits: Vectors  # [rules]

    @classmethod
    def mine(cls, view: View, right: Numbers, wrong: Numbers) -> "Rules":
        """right, wrong: [pairs, 2]. The view must not hold the examples' own facts."""
        paths = _most_promising(view, right)
        pairs = np.concatenate([right, wrong])
        walks = follow(view, pairs[:, 0], paths)
        size, cells = view.layout.size, len(paths) * len(pairs)
        cell = walks.rule * len(pairs) + walks.start
        hits = walks.end == pairs[walks.start, 1]
        hit_chance = np.bincount(cell[hits], walks.chance[hits], cells).reshape(len(paths), len(pairs))
        counted = hits | ~np.isin(pairs[walks.start, 0] * size + walks.end, right[:, 0] * size + right[:, 1])
        answers = np.bincount(np.unique((cell * size + walks.end)[counted]) // size, minlength=cells)
        return cls(
            paths,
            hit_chance[:, : len(right)].astype(np.float32),
            answers.reshape(hit_chance.shape)[:, : len(right)].astype(np.float32),
            (hit_chance[:, len(right) :] > 0).sum(1, dtype=np.float32),
        )

    @property
    def steps(self) -> Numbers:
        return (self.paths != NONE).sum(1)

    def tally(self, used: Flags) -> Tally:
        hit_chance, answers = self.hit_chance[:, used], self.answers[:, used]
        support = (hit_chance > 0).sum(1, dtype=np.float32)
        misses = UNSEEN_MISSES + WRONG_EXAMPLE_MISSES * self.wrong_hits
        return Tally(
            support, support / (answers.sum(1) + misses), hit_chance.sum(1) / ((answers > 0).sum(1) + misses)
        )


def _most_promising(view: View, pairs: Numbers) -> Numbers:
    found = [joining(view, head, tail) for head, tail in pairs.tolist()]
    shape = (view.layout.num_relations + 1,) * MAX_STEPS
    keys, promise = [], []
    for paths, chances in found:
        distinct, which = np.unique(np.ravel_multi_index(tuple(paths.T + 1), shape), return_inverse=True)
        keys.append(distinct)
        # The root puts a path that joins several examples faintly before one that joins a single one well.
        promise.append(np.bincount(which, chances) ** 0.25)
    distinct, which = np.unique(np.concatenate(keys), return_inverse=True)
    best = np.argsort(-np.bincount(which, np.concatenate(promise)), kind="stable")[:MAX_RULES]
    return np.stack(np.unravel_index(distinct[best], shape), 1) - 1
