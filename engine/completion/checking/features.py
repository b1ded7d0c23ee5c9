"""What the rest of the graph says about a fact. Only counts are read, so nothing is known by heart.

A fact that the graph holds is taken out of each count, and no walk can use it. It is so judged as if it were
hidden, at a small part of the cost of hiding facts one by one.

A *clue* is something that an entity has, such as "is in Norway". Its *peers* are the other entities that have
it, and that also have the fact's relation.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...graph.edges import directed_relation, distinct, ranges
from ...graph.graph import Numbers, Vectors
from ...graph.view import GraphView
from ..evidence.features import Columns, log_chance, log_count
from ..evidence.paths import Walks, follow
from ..evidence.roles import Role, having_at_least
from ..evidence.rulebook import Rulebook

CLUES = 48  # of one entity
SMOOTHING = 4.0  # so many peers are imagined who have the answer as often as anyone does
GIVEN_PER_WALK, PAIRS_PER_PRODUCT = 32, 512


class Votes(NamedTuple):
    """One row for each clue of each fact's given entity."""

    fact: Numbers
    edge: Numbers  # the clue, in the graph's index
    peers: Vectors
    agreeing: Vectors  # the peers that have the fact's answer
    lift: Vectors  # how much likelier the clue makes the answer, logged
    surprise: Vectors  # likewise, but near 0 where hardly any peer would be expected to have it


class End:
    """Some facts of a directed relation, seen from their given entities."""

    def __init__(self, evidence: "Witnesses", relation: int, given: Numbers, answer: Numbers) -> None:
        self.evidence, self.relation, self.given, self.answer = evidence, relation, given, answer
        self.pairs = evidence.view.pair_table(relation)
        self.own, self.counts = self.pairs[given, answer], np.diff(self.pairs.indptr)
        self.other_answers = self.counts[given] - self.own
        self.other_facts = evidence.num_facts[given] - self.own
        self.other_holders = np.bincount(self.pairs.indices, minlength=len(self.counts))[answer] - self.own
        self.others = np.count_nonzero(self.counts) - (self.counts[given] > 0)  # that have the relation
        self.base_rate = (self.other_holders + 0.3) / (self.others + 1)
        self.rules = evidence.rulebook.rules(relation)

    @cached_property
    def votes(self) -> Votes:
        clues, index = self.evidence.clues, self.evidence.view.index
        first = clues.indptr[self.given].astype(np.int64)
        fact, at = ranges(first, clues.indptr[self.given + 1] - first)
        edge = self.evidence.clue_edges[at]
        kept = index.edges.neighbour[edge] != self.answer[fact]
        fact, edge, clue = fact[kept], edge[kept], clues.indices[at[kept]]
        holders, (answers, column) = np.flatnonzero(self.counts), np.unique(self.answer, return_inverse=True)
        held = clues[holders]
        peers = held.sum(axis=0)[clue] - (self.counts[self.given] > 0)[fact]
        together = sparse.csr_array(self.pairs[holders][:, answers].T @ held)
        together.sort_indices()
        agreeing = (together[column[fact], clue] if len(fact) else peers) - self.own[fact]
        usual = self.base_rate[fact]
        lift = np.log((agreeing / usual + SMOOTHING) / (peers + SMOOTHING))
        return Votes(fact, edge, peers, agreeing, lift, np.log((agreeing + 1) / (peers * usual + 1)))

    @cached_property
    def walks(self) -> Walks:
        """Those by the relation's rules that end on the answer. Here `start` is the fact's position."""
        view, found = self.evidence.view, []
        entities, place = np.unique(self.given, return_inverse=True)
        keys = place * view.index.size + self.answer
        order = keys.argsort()
        for start in range(0, len(entities), GIVEN_PER_WALK):
            walks = follow(view, entities[start : start + GIVEN_PER_WALK], self.rules.paths)
            ends = (start + walks.start) * view.index.size + walks.end
            fact = order[np.searchsorted(keys[order], ends).clip(max=len(keys) - 1)]
            found.append([column[keys[fact] == ends] for column in walks._replace(start=fact)])
        return Walks(*map(np.concatenate, zip(*found, strict=True)))

    @cached_property
    def role(self) -> Role:
        return Role(self.evidence.view, self.relation)

    @cached_property
    def fit(self) -> Vectors:
        """How well each given entity's other relations suit this one."""
        own_part = self.role.own_part[self.given] * (self.counts[self.given] > 0)
        return (self.role.fit(self.evidence.view)[self.given] - own_part).clip(0)

    @cached_property
    def one_more(self) -> np.ndarray:
        """The chance that an entity with so many other answers has at least one more."""
        at_least, had = having_at_least(self.counts, self.counts > 0), self.other_answers.astype(np.int64)
        share = (at_least[had + 1] - self.own + 0.5) / (at_least[had] - (self.counts[self.given] > 0) + 1)
        return share.clip(1e-3, 1)

    def features(self) -> Columns:
        return {
            "facts": log_count(self.other_facts),
            "little is known": 2 / (1 + self.other_facts),
            "has other answers": self.other_answers > 0,
            "other answers": log_count(self.other_answers),
            "chance of one more": np.log(self.one_more) / 5,
            "relation profile": np.sqrt(self.fit),
            "base rate": log_chance(self.base_rate),
            **self._of_votes(),
        }

    def _of_votes(self) -> Columns:
        fact, _, peers, agreeing, lift, surprise = self.votes
        chance = np.exp(lift) * self.base_rate[fact]
        clues, closeness = self._total(fact, peers > 0).clip(1), (peers > 0) / np.sqrt(peers + SMOOTHING)
        return {
            "mean lift": self._total(fact, lift) / clues,
            "total lift": np.arcsinh(self._total(fact, lift)) / 4,
            "best lift": self._best(fact, lift) / 4,
            "worst lift": self._best(fact, -lift) / 4,
            "mean surprise": self._total(fact, surprise) / clues,
            "total surprise": np.arcsinh(self._total(fact, surprise)) / 4,
            "best surprise": self._best(fact, surprise) / 4,
            "worst surprise": self._best(fact, -surprise) / 4,
            "best vote": np.sqrt(self._best(fact, chance)),
            "mean vote": log_chance(
                self._total(fact, closeness * chance) / self._total(fact, closeness).clip(1e-6)
            ),
            "clues with a vote": self._total(fact, agreeing > 0) / clues,
            "votes expected": log_count(10 * self._total(fact, peers * self.base_rate[fact])) / 2,
        }

    def by_rules(self) -> Columns:
        walks, rules = self.walks, self.rules
        fact, rule = np.divmod(
            distinct(walks.start * len(rules.paths) + walks.rule), max(len(rules.paths), 1)
        )
        confidence = rules.confidence[rule]
        return {
            "rule of 1": np.sqrt(self._best(fact, confidence * (rules.steps[rule] == 1))),
            "longer rule": np.sqrt(self._best(fact, confidence * (rules.steps[rule] > 1))),
            "any rule": 1 - np.exp(self._total(fact, np.log1p(-confidence))),
            "rules": self._total(fact, confidence) / max(rules.confidence.sum(), 1e-6),
            "walks": log_count(self._total(walks.start, walks.chance > 0)),
            "walk precision": log_chance(
                self._total(walks.start, rules.walk_precision[walks.rule] * walks.chance)
            ),
        }

    def _total(self, fact: Numbers, values: np.ndarray) -> np.ndarray:
        return np.bincount(fact, values, len(self.given)).astype(float)

    def _best(self, fact: Numbers, values: np.ndarray) -> np.ndarray:
        best = np.zeros(len(self.given))
        np.maximum.at(best, fact, values.astype(float))
        return best


class Testimony:
    """All that is said about some distinct facts of one relation."""

    def __init__(self, evidence: "Witnesses", relation: int, heads: Numbers, tails: Numbers) -> None:
        self.evidence = evidence
        self.head = End(evidence, directed_relation(relation), heads, tails)
        self.tail = End(evidence, directed_relation(relation, backwards=True), tails, heads)

    def features(self) -> Columns:
        view, heads, tails = self.evidence.view, self.head.given, self.tail.given
        blocks = (slice(at, at + PAIRS_PER_PRODUCT) for at in range(0, len(heads), PAIRS_PER_PRODUCT))
        rarity = 1 / np.sqrt(view.degree + 1)
        shared = np.concatenate(
            [(view.adjacency[heads[b]] * view.adjacency[tails[b]]) @ rarity for b in blocks]
        )
        between = view.neighbour_counts[heads, tails] - self.head.own * (1 + (heads == tails))
        columns = {
            "is a loop": heads == tails,
            "facts between": np.log1p(between),
            "shared neighbours": log_count(10 * shared),
            **self.head.by_rules(),
        }
        for name, end in (("head", self.head), ("tail", self.tail)):
            columns |= {f"{name}: {feature}": values for feature, values in end.features().items()}
        return columns


class Witnesses:
    """A graph with nothing hidden, and the rules that were mined from it or from its forerunner."""

    def __init__(self, view: GraphView, rulebook: Rulebook) -> None:
        self.view, self.rulebook = view, rulebook
        index, edges = view.index, view.index.edges
        self.num_facts = np.bincount(edges.centre, minlength=index.size)
        self.clue_edges = edges.taking_turns(CLUES)
        clue = index.by_relation.cell_of[index.reverse[self.clue_edges]]
        starts = np.append(0, self.num_facts.clip(max=CLUES).cumsum())
        shape = index.size, len(index.by_relation.sizes)
        self.clues = sparse.csr_array((np.ones(len(clue), np.float32), clue, starts), shape)

    def about(self, facts: Numbers) -> Testimony:
        """facts: distinct, and of one relation."""
        return Testimony(self, int(facts[0, 1]), facts[:, 0].copy(), facts[:, 2].copy())
