"""Folding the facts that users have accepted into a graph that is split already.

A model suggested them, so they would flatter it as test facts. Added after the split, they also leave the
test as it was, and the new model's figures compare with the old one's.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .graph import Graph, Part


def with_accepted(graph: Graph, accepted: Sequence[Sequence[str]], whole_relations: bool = False) -> Graph:
    """whole_relations: are held out, and a fact of such a relation is then read by answers alone."""
    if not accepted:
        return graph
    entities = graph.entities.extended(name for fact in accepted for name in fact[::2])
    relations = graph.relations.extended(fact[1] for fact in accepted)  # a taught one is new to the graph
    entity, relation = entities.number_of, relations.number_of
    facts = np.array(
        [(entity[head], relation[link], entity[tail]) for head, link, tail in accepted], np.int64
    )
    shape = (len(entities), len(relations), len(entities))
    facts = facts[~np.isin(np.ravel_multi_index(facts.T, shape), np.ravel_multi_index(graph.facts.T, shape))]
    is_held_out = whole_relations & np.isin(facts[:, 1], graph.part(Part.VALID, Part.TEST)[:, 1])
    return replace(
        graph,
        entities=entities,
        relations=relations,
        facts=np.concatenate([graph.facts, facts]),
        parts=np.append(graph.parts, np.where(is_held_out, Part.UNUSED, Part.TRAIN)),
        readable=np.append(graph.readable, np.ones(len(facts), bool)),
    )
