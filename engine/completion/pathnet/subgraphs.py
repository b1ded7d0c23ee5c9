"""Cutting each question's subgraph: the facts that a random walk from the asked entity is likeliest to take.

Every step has a budget of edges, so a question costs the same in a graph of any size. Edges that are alike to
the walk are taken together or not at all. No choice then depends on how entities or facts are numbered.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from scipy import sparse

from ...device import upload
from ...graph.edges import ranges, undirected
from ...graph.graph import Numbers, Vectors
from ...graph.view import GraphView
from ...nn.pathnet import Nodes, Step, Subgraphs
from ...nn.sparse import Matrix
from .features import Traits, features_of, times_an_answer

# A walker picks a relation by its number of facts to this power, so that a rare one is not drowned.
BY_FACTS = 0.7
ASKED_RELATION = 4  # is so many times likelier: who answers it alike often tells the most
MESSAGE_COST = 2  # in edges
RELATIONS_TRIED = 1.5  # for each edge of the budget
LEVELS, LEVELS_PER_HALVING = 512, 12


class Hop(NamedTuple):
    """One step of the walks. A node is an entity within one question's subgraph."""

    # For each message, which goes along all of a sender's facts of one relation
    sender: Numbers
    relation: Numbers
    fan_out: Vectors
    chance: Vectors  # that a walker at the sender takes any one of those facts
    # For each edge
    message: Numbers
    receiver: Numbers
    edge: Numbers  # in the graph's index


class Walk(NamedTuple):
    question: Numbers  # for each node. The first nodes are the given entities.
    entity: Numbers
    hops: list[Hop]


def walk(graph: GraphView, given: Numbers, asked: Numbers, steps: int, budget: int) -> Walk:
    """given, asked: each question's entity and directed relation."""
    index, counts, hops = graph.index, graph.relation_counts, []
    cells, first_edges = index.by_relation, index.first_of_cell
    keys, mass = np.arange(len(given)) * index.size + given, np.ones(len(given))
    for _ in range(steps):
        nodes = np.flatnonzero(mass)
        question, entity = np.divmod(keys[nodes], index.size)
        variety = graph.num_relations[entity]
        kept = _likeliest(question, mass[nodes] / np.sqrt(variety.clip(1)), variety, RELATIONS_TRIED * budget)
        nodes, question, entity = nodes[kept], question[kept], entity[kept]

        first = cells.starts[entity].astype(np.int64)
        owner, cell = ranges(first, cells.starts[entity + 1] - first)
        is_there = counts.data[cell] > 0
        owner, cell = owner[is_there], cell[is_there]
        sender, question, fan_out = nodes[owner], question[owner], counts.data[cell]
        relation = cells.columns[cell].astype(np.int64)
        is_asked = undirected(relation) == undirected(asked)[question]
        weight = fan_out**BY_FACTS * np.where(is_asked, ASKED_RELATION, 1.0)
        chance = weight / np.bincount(owner, weight)[owner] / fan_out
        flow = chance * mass[sender]
        kept = _likeliest(question, flow, fan_out + MESSAGE_COST, budget)

        message, edge = ranges(first_edges[cell[kept]], cells.sizes[cell[kept]])
        question, end = question[kept][message], index.edges.neighbour[edge]
        # A walk that is back at its start would only repeat the first step.
        taken = graph.present[edge] & (end != given[question])
        message, edge, known = message[taken], edge[taken], len(keys)
        numbers, keys = pd.factorize(np.append(keys, (question * index.size + end)[taken]))
        mass = np.bincount(numbers[known:], flow[kept][message], len(keys)).astype(float)
        messages = sender[kept], relation[kept], fan_out[kept], chance[kept].astype(np.float32)
        hops.append(Hop(*messages, message, numbers[known:], edge))
    return Walk(*np.divmod(keys, index.size), hops)


def leading_to(walked: Walk, answers: Numbers, questions: int) -> Walk:
    """Only the part of the walks whose messages reach those entities, which get the same scores from it."""
    is_needed, hops = np.isin(walked.entity, answers), list[Hop]()
    for hop in reversed(walked.hops):
        taken = np.flatnonzero(is_needed[hop.receiver])
        sent, message = np.unique(hop.message[taken], return_inverse=True)
        messages = hop.sender[sent], hop.relation[sent], hop.fan_out[sent], hop.chance[sent]
        hops.insert(0, Hop(*messages, message, hop.receiver[taken], hop.edge[taken]))
        is_needed[hop.sender[sent]] = True
    is_needed[:questions] = True
    number = is_needed.cumsum() - 1
    hops = [hop._replace(sender=number[hop.sender], receiver=number[hop.receiver]) for hop in hops]
    return Walk(walked.question[is_needed], walked.entity[is_needed], hops)


def side_by_side(walks: Sequence[Walk]) -> Walk:
    """Walks of one question each, as one walk of all those questions."""
    question = np.repeat(np.arange(len(walks)), [len(own.entity) for own in walks])
    starts = np.searchsorted(question, np.arange(len(walks)))
    is_given = np.arange(len(question)) == starts[question]
    order = np.argsort(~is_given, kind="stable")  # a walk's first nodes are its given entities
    number, hops = order.argsort(), []
    for step in zip(*(own.hops for own in walks), strict=True):
        sent = np.cumsum([0, *(len(hop.sender) for hop in step[:-1])])
        shifted = (
            hop._replace(
                sender=number[start + hop.sender],
                message=before + hop.message,
                receiver=number[start + hop.receiver],
            )
            for hop, start, before in zip(step, starts, sent, strict=True)
        )
        hops.append(Hop(*map(np.concatenate, zip(*shifted, strict=True))))
    return Walk(question[order], np.concatenate([own.entity for own in walks])[order], hops)


def _likeliest(question: Numbers, chance: np.ndarray, cost: np.ndarray, budget: float) -> Numbers:
    """The items that each question can afford. A level that alone exceeds the budget is passed over."""
    # The offset keeps simple fractions away from the levels' bounds, where rounding would part equals.
    level = (0.37 - LEVELS_PER_HALVING * np.log2(chance)).clip(0, LEVELS - 1).astype(np.int64)
    level += question * LEVELS
    costs = np.bincount(level, cost, (question.max(initial=0) + 1) * LEVELS).reshape(-1, LEVELS)
    fits = costs <= budget
    return np.flatnonzero((fits & ((costs * fits).cumsum(1) <= budget)).ravel()[level])


@dataclass(frozen=True)
class Cut:
    """The walks' subgraphs, laid out for the network. No device is needed until `on`."""

    walk: Walk
    asked: Numbers
    entities: Numbers  # that are scored: those that were reached, and any others that are wanted
    row: Numbers  # for each node, its entity's place among those
    others: Numbers  # likewise for each of the others
    features: sparse.csr_array
    times_an_answer: Vectors
    likeness: Vectors  # for each node
    inbox: sparse.csr_array  # [nodes, messages]
    senders: Sequence[tuple[Numbers, Numbers, sparse.csr_array]]  # each message's, their nodes, their inbox

    @classmethod
    def of(
        cls, counts: sparse.csr_array, traits: Traits, walked: Walk, asked: Numbers, others: Numbers
    ) -> "Cut":
        """counts: [entities, relations]"""
        places, entities = pd.factorize(np.append(walked.entity, others))
        row, others = np.split(places, [len(walked.entity)])
        # The first messages are the questions themselves, each to its given entity.
        starts = np.cumsum([len(asked), *(len(hop.sender) for hop in walked.hops)])
        first = np.arange(len(asked))
        receiver = np.concatenate([first, *(hop.receiver for hop in walked.hops)])
        message = np.concatenate(
            [first, *(start + hop.message for start, hop in zip(starts, walked.hops, strict=False))]
        )
        ones = np.ones(len(message), np.float32)
        inbox = sparse.csr_array((ones, (receiver, message)), shape=(len(row), starts[-1]))
        senders = []
        for start, hop in zip(starts, walked.hops, strict=False):
            sender, nodes = pd.factorize(hop.sender)
            senders.append((sender, nodes, inbox[nodes][:, :start]))
        counts = counts[entities]
        described = features_of(counts, traits.table[entities]), times_an_answer(counts, asked)
        likeness = traits.likeness(walked.entity[walked.question], walked.entity)
        return cls(walked, asked, entities, row, others, *described, likeness, inbox, senders)

    def on(self, device: torch.device) -> Subgraphs:
        there, question = partial(upload, device=device), self.walk.question
        steps = []
        for (sender, nodes, inbox), hop in zip(self.senders, self.walk.hops, strict=True):
            messages = map(there, (sender, hop.relation, hop.fan_out, hop.chance))
            senders = there(question[nodes]), there(self.likeness[nodes]), Matrix(inbox, device)
            steps.append(Step(*senders, *messages))
        return Subgraphs(
            there(self.asked),
            there(self.row[: len(self.asked)]),
            Matrix(self.features, device),
            there(self.times_an_answer),
            steps,
            Nodes(there(question), there(self.row), Matrix(self.inbox, device)),
        )
