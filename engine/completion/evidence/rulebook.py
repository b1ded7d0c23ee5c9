"""The rules and the context of every directed relation of a graph, mined once and kept in its checkpoint."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...graph.edges import NONE
from ...graph.graph import EVERYONE, Numbers, Vectors
from ...graph.view import View
from .facts import DEFAULT_WEIGHTS, FactEvidence
from .rules import NO_PAIRS, Rules, Tally, most_promising

RULES_TRIED, RULES_KEPT = 160, 80
EXAMPLES_PER_BLOCK = 24
WALKS_PER_SEARCH = 16  # the root of a relation's budget, over this, is how many of its pairs are searched
CONTEXT_EXAMPLES = 12


@dataclass(frozen=True)
class Rulebook:
    owner: Numbers  # [rules]: the directed relation that each one predicts
    paths: Numbers  # [rules, MAX_STEPS]
    support: Vectors  # [rules]
    confidence: Vectors  # [rules]
    aim: Vectors  # [rules]
    examples: Numbers  # [directed relations]: the facts that the rules were tried on
    contexts: Vectors  # [directed relations, features + 1]

    @classmethod
    def of(cls, entries: list[tuple[Tally, Vectors]]) -> Self:
        tallies, contexts = zip(*entries, strict=True)
        return cls(
            np.repeat(np.arange(len(tallies)), [len(tally.paths) for tally in tallies]),
            np.concatenate([tally.paths for tally in tallies]),
            np.concatenate([tally.support for tally in tallies]),
            np.concatenate([tally.confidence for tally in tallies]),
            np.concatenate([tally.aim for tally in tallies]),
            np.array([tally.examples for tally in tallies]),
            np.stack(contexts),
        )

    def tally(self, relation: int) -> Tally:
        own = self.owner == relation
        worth = self.support[own], self.confidence[own], self.aim[own], np.zeros_like(self.aim[own])
        return Tally(self.paths[own], *worth, int(self.examples[relation]) if own.any() else 0)

    def evidence(self, view: View, relation: int) -> FactEvidence:
        # A relation that the test part alone has is numbered past the end, and has no entry.
        context = (
            self.contexts[relation] if relation < len(self.contexts) else np.zeros_like(self.contexts[0])
        )
        return FactEvidence.of(view, relation, self.tally(relation), context)


def mine(view: View, relation: int, walks: float, random: np.random.Generator) -> tuple[Tally, Vectors]:
    """A relation's entry in the rulebook. Rules are tried on its facts until that many walks are made."""
    edges = random.permutation(view.edges_by(relation))
    pairs = np.stack([view.layout.edges.centre[edges], view.layout.edges.neighbour[edges]], 1)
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
    tally = rules.tally(np.ones(rules.answers.shape[1], bool))
    tally = tally.take(np.argsort(-tally.confidence * tally.support, kind="stable")[:RULES_KEPT])
    tally = tally.take(np.flatnonzero(tally.support))

    # These examples are judged as missing facts would be: with their own facts hidden.
    count = min(CONTEXT_EXAMPLES, (len(pairs) + 1) // 2)
    context = np.zeros(len(DEFAULT_WEIGHTS) + 1, np.float32)
    evidence = FactEvidence.of(view, relation, tally, context)
    evidence = evidence.reading(view.without(view.layout.fact[edges[:count]]), EVERYONE)
    for at, table in enumerate(evidence.features(pairs[:count, 0], pairs[:count, 1])):
        context[:-1] += table[:, at] / count
    context[-1] = np.log1p(len(pairs)) / 9
    return tally, context
