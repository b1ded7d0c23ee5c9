"""The rules and the context of every directed relation of a graph, mined once and kept in its checkpoint."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...device import CPU
from ...graph.edges import NONE
from ...graph.graph import EVERYONE, Numbers, Vectors
from ...graph.view import GraphView
from ...threads import in_threads
from ...training.trainer import Trainer
from .facts import DEFAULT_WEIGHTS, FactEvidence
from .rules import NO_PAIRS, Rules, RuleStats, most_promising

RULES_TRIED, RULES_KEPT = 160, 80
EXAMPLES_PER_BLOCK = 24
WALKS_PER_SEARCH = 16  # the root of a relation's budget, over this, is how many of its pairs are searched
CONTEXT_EXAMPLES = 12
RULES_END_AT = 0.76  # of a time limit


@dataclass(frozen=True)
class Rulebook:
    owner: Numbers  # [rules]: the directed relation that each one predicts
    paths: Numbers  # [rules, MAX_STEPS]
    support: Vectors  # [rules]
    confidence: Vectors  # [rules]
    walk_precision: Vectors  # [rules]
    examples: Numbers  # [directed relations]: the facts that the rules were tried on
    contexts: Vectors  # [directed relations, features + 1]

    @classmethod
    def of(cls, entries: list[tuple[RuleStats, Vectors]]) -> Self:
        all_stats, contexts = zip(*entries, strict=True)
        return cls(
            np.repeat(np.arange(len(all_stats)), [len(stats.paths) for stats in all_stats]),
            np.concatenate([stats.paths for stats in all_stats]),
            np.concatenate([stats.support for stats in all_stats]),
            np.concatenate([stats.confidence for stats in all_stats]),
            np.concatenate([stats.walk_precision for stats in all_stats]),
            np.array([stats.examples for stats in all_stats]),
            np.stack(contexts),
        )

    def rules(self, relation: int) -> RuleStats:
        own = self.owner == relation
        support, examples = self.support[own], int(self.examples[relation]) if own.any() else 0
        worth = support, self.confidence[own], self.walk_precision[own], np.zeros_like(support)
        return RuleStats(self.paths[own], *worth, examples)

    def evidence(self, view: GraphView, relation: int, names: Sequence[str]) -> FactEvidence:
        # A relation that training never met is numbered past the end, and has no entry.
        context = (
            self.contexts[relation] if relation < len(self.contexts) else np.zeros_like(self.contexts[0])
        )
        return FactEvidence.of(view, relation, self.rules(relation), context, names)


def mine_rulebook(view: GraphView, walks_per_fact: int, trainer: Trainer) -> Rulebook:
    index = view.index
    shares = np.sqrt(np.bincount(index.relation, minlength=index.num_relations))
    budgets = walks_per_fact * index.read.sum() * shares / shares.sum()

    def paced() -> Iterator[tuple[int, float]]:
        """Under a time limit, every budget shrinks to what the pace so far will leave time for."""
        began, spent = trainer.seconds, 0.0
        for relation in trainer.track("Rules", range(len(budgets))):
            walks, left = budgets[relation], trainer.time_left(RULES_END_AT)
            needed = budgets[relation:].sum() * (trainer.seconds - began) / spent if spent else 0
            if left <= needed:
                walks *= left / needed if left > 0 else 0
            spent += walks
            yield relation, walks

    def entry(relation: int, walks: float) -> tuple[RuleStats, Vectors]:
        return mine(view, relation, walks, np.random.default_rng([trainer.seed, relation]))

    return Rulebook.of([mined for _, mined in in_threads(lambda each: entry(*each), paced(), CPU)])


def mine(
    view: GraphView, relation: int, walks: float, random: np.random.Generator
) -> tuple[RuleStats, Vectors]:
    """A relation's entry in the rulebook. Rules are tried on its facts until that many walks are made."""
    edges = random.permutation(view.edges_by(relation))
    pairs = np.stack([view.index.edges.centre[edges], view.index.edges.neighbour[edges]], 1)
    paths = most_promising(view, pairs[: math.ceil(walks**0.5 / WALKS_PER_SEARCH) + 1], RULES_TRIED)
    # No walk visits an entity twice, so this is the one path that could end on an example's own fact.
    paths = paths[(paths != [relation, NONE, NONE]).any(1)]
    tried, made = [], 0
    for start in range(0, max(len(pairs), 1), EXAMPLES_PER_BLOCK):
        tried.append(Rules.tried(view, paths, pairs[start : start + EXAMPLES_PER_BLOCK], NO_PAIRS, pairs))
        made += tried[-1].walks
        if made >= walks:
            break
    rules = Rules.joined(tried)
    stats = rules.stats(np.ones(rules.answers.shape[1], bool))
    stats = stats.take(np.argsort(-stats.confidence * stats.support, kind="stable")[:RULES_KEPT])
    stats = stats.take(np.flatnonzero(stats.support))

    # These examples are judged as missing facts would be: with their own facts hidden.
    count = min(CONTEXT_EXAMPLES, (len(pairs) + 1) // 2)
    context = np.zeros(len(DEFAULT_WEIGHTS) + 1, np.float32)
    evidence = FactEvidence.of(view, relation, stats, context, list(DEFAULT_WEIGHTS))
    evidence = evidence.reading(view.without(view.index.fact[edges[:count]]), EVERYONE)
    for at, table in enumerate(evidence.features(pairs[:count, 0], pairs[:count, 1])):
        context[:-1] += table[:, at] / count
    context[-1] = np.log1p(len(pairs)) / 9
    return stats, context
