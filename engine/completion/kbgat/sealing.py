"""Keeping the test part from training altogether: its facts, and even the names that it alone has."""

from dataclasses import replace

import numpy as np
from torch import nn

from ...graph.graph import Graph, Numbers, Part
from ...graph.vocabulary import Vocabulary


def seal_test_part(graph: Graph) -> tuple[Graph, Graph]:
    """The graph with those names numbered last; and the rest of it, in the same numbers, to train on."""
    is_open = graph.parts != Part.TEST
    entities, open_entities, entity_number = _used_first(graph.entities, graph.facts[is_open, ::2])
    relations, open_relations, relation_number = _used_first(graph.relations, graph.facts[is_open, 1])
    head, relation, tail = graph.facts.T
    facts = np.stack([entity_number[head], relation_number[relation], entity_number[tail]], 1)
    return (
        replace(graph, entities=entities, relations=relations, facts=facts),
        Graph(open_entities, open_relations, facts[is_open], graph.parts[is_open], graph.readable[is_open]),
    )


def take_weights(whole: nn.Module, trained: nn.Module) -> None:
    """The names that training never met keep their starting vectors."""
    for name, weight in trained.state_dict().items():
        whole.state_dict()[name][: len(weight)] = weight


def _used_first(names: Vocabulary, used: Numbers) -> tuple[Vocabulary, Vocabulary, Numbers]:
    """All the names, the used ones alone, and each old number's new one."""
    is_unused = ~np.isin(np.arange(len(names)), used)
    order, count = is_unused.argsort(kind="stable"), int((~is_unused).sum())
    return names.take(order), names.take(order[:count]), order.argsort()
