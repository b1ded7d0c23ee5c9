"""Training examples for the weigher: a relation's examples, another of its pairs, and that pair's rivals."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...graph.edges import NONE
from ...graph.graph import Numbers, Vectors
from ...graph.view import View
from .examples import DEFAULT_WEIGHTS, ExampleEvidence
from .paths import MAX_STEPS, follow
from .rules import NO_PAIRS, Rules

SHOTS = (1, 2, 3, 3, 3, 5, 5, 5, 8, 16)
QUERIES = 8
MIN_PAIRS = 8
MAX_WRONG = 3
CLOSE_RIVALS = FAR_RIVALS = 64


class Task(NamedTuple):
    view: View  # without the relation's own facts
    pairs: Numbers  # [pairs, 2]


class Lesson(NamedTuple):
    examples: Numbers  # [shots, 2]
    head: int
    candidates: Numbers  # the right answer, then its rivals
    stands_for: Vectors  # [candidates]: how many entities each one was drawn from
    features: Vectors  # [candidates, features]
    context: Vectors


def lessons(task: Task, random: np.random.Generator, with_wrong: bool) -> Iterator[Lesson]:
    """One episode. With `with_wrong`, the first answers are marked as a user would, and the rest know it."""
    pairs = random.permutation(task.pairs)
    shots = min(int(random.choice(SHOTS)), len(pairs) // 2)
    evidence, queries = ExampleEvidence.gather(task.view, pairs[:shots], NO_PAIRS), pairs[shots:][:QUERIES]
    first = list(_lessons(evidence, task, queries[:MAX_WRONG] if with_wrong else queries, random))
    yield from first
    if with_wrong:
        mistakes = np.array([(lesson.head, lesson.candidates[1]) for lesson in first])
        wrong = np.unique(mistakes[: random.integers(MAX_WRONG) + 1], axis=0)
        rules = Rules.mine(task.view, evidence.right, wrong)
        again = np.concatenate([queries[:1], queries[MAX_WRONG:]])
        yield from _lessons(replace(evidence, rules=rules, wrong=wrong), task, again, random)


def composed_task(view: View, random: np.random.Generator) -> Task | None:
    """A relation that is a path of the graph, as the ones that people invent often are."""
    layout = view.layout
    first = random.choice(np.flatnonzero(layout.relation == random.choice(np.unique(layout.relation))))
    second = random.choice(layout.around(layout.edges.neighbour[[first]])[1])
    path = np.full((1, MAX_STEPS), NONE)
    steps = random.choice([1, 2, 2])
    path[0, :steps] = layout.relation[[first, second][:steps]]
    starts = random.permutation(np.unique(layout.edges.centre[layout.relation == path[0, 0]]))[:100]
    walks = follow(view, starts, path)
    pairs = np.unique(np.stack([starts[walks.start], walks.end], 1), axis=0)
    is_selective = len(pairs) <= 15 * len(np.unique(pairs[:, 0]))
    return Task(view, pairs) if len(pairs) >= MIN_PAIRS and is_selective else None


def _lessons(
    evidence: ExampleEvidence, task: Task, queries: Numbers, random: np.random.Generator
) -> Iterator[Lesson]:
    defaults = np.array(list(DEFAULT_WEIGHTS.values()), np.float32)
    settled = np.concatenate([task.pairs, evidence.wrong])
    for (head, answer), features in zip(queries.tolist(), evidence.features(queries[:, 0]), strict=True):
        ranked = np.argsort(-(defaults @ features))
        ranked = ranked[~np.isin(ranked, settled[settled[:, 0] == head, 1])]
        rivals, stands_for = banded_rivals(ranked, random)
        candidates = np.append(answer, rivals)
        yield Lesson(
            evidence.right,
            head,
            candidates,
            np.append(1, stands_for).astype(np.float32),
            features[:, candidates].T,
            evidence.context,
        )


def banded_rivals(ranked: Numbers, random: np.random.Generator) -> tuple[Numbers, Numbers]:
    """The closest rivals, then one from each of ever wider bands, which stands for its band in the loss."""
    far = np.geomspace(CLOSE_RIVALS, max(len(ranked), CLOSE_RIVALS), FAR_RIVALS + 1).round().astype(np.int64)
    bounds = np.append(np.arange(CLOSE_RIVALS), far).clip(max=len(ranked))
    widths = np.diff(bounds)
    # An empty band stands for no entity, so which one fills its place does not matter.
    return np.append(ranked, 0)[bounds[:-1] + random.integers(widths.clip(1))], widths
