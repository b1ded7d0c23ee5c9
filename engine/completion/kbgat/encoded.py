"""A graph as KBGAT reads it, and as it has encoded it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from ...graph.edges import Edges, num_directed_relations
from ...graph.graph import Graph, Numbers
from ...graph.index import GraphIndex
from ...nn.convkb_fast import SortedTails
from ...nn.kbgat import KBGAT, Encoding, Wiring
from .settings import LinkSettings


def build_network(graph: Graph, settings: LinkSettings) -> KBGAT:
    return KBGAT(
        len(graph.entities),
        num_directed_relations(graph),
        input_dim=settings.input_dim,
        dim=settings.dim,
        num_heads=settings.num_heads,
        num_filters=settings.num_filters,
        dropout=settings.dropout,
        input_dropout=settings.input_dropout,
        attention=settings.attention,
        edge_relations=settings.edge_relations,
        second_decoder=settings.has_second_decoder,
    )


@dataclass(frozen=True, eq=False)
class MessageGraph:
    edges: Edges
    sizes: tuple[int, int]  # entities, directed relations
    device: torch.device

    @classmethod
    def of(cls, index: GraphIndex, settings: LinkSettings, device: torch.device) -> Self:
        return cls(index.edges.with_two_hop(settings.two_hop), (index.size, index.num_relations), device)

    @cached_property
    def wiring(self) -> Wiring:
        columns = (self.edges.centre, self.edges.neighbour, self.edges.relations)
        centre, neighbour, relations = (torch.as_tensor(column, device=self.device) for column in columns)
        return Wiring(centre, neighbour, relations, *self.sizes)

    def encode(self, network: KBGAT, without: Sequence[int] = ()) -> Encoding:
        return network(self.wiring, self.present(without))

    def present(self, without: Sequence[int]) -> Tensor:
        if not len(without):
            return torch.ones(len(self.edges), dtype=torch.bool, device=self.device)
        return torch.as_tensor(self.edges.avoid(without), device=self.device)


class Patch:
    """Some entities' edges as a graph of their own, so that one layer can be run for those entities alone."""

    def __init__(self, whole: MessageGraph, centres: Sequence[int] | Numbers) -> None:
        self.edges = edges = whole.edges.around(centres)
        self.entities = np.union1d(edges.neighbour, centres)
        centre, neighbour = (np.searchsorted(self.entities, end) for end in (edges.centre, edges.neighbour))
        sizes = (len(self.entities), whole.sizes[1])
        self.graph = MessageGraph(replace(edges, centre=centre, neighbour=neighbour), sizes, whole.device)
        self.numbers = torch.as_tensor(self.entities, device=whole.device)

    def places(self, entities: Sequence[int] | Numbers) -> Tensor:
        return torch.as_tensor(np.searchsorted(self.entities, entities), device=self.graph.device)


class Encoded(NamedTuple):
    """A few entities as the network has encoded them."""

    vectors: Tensor  # [entities, dim]
    edges: Edges  # theirs, the removed ones too
    attention: Tensor  # [edges, layers, num_heads]


class EncodedGraph:
    def __init__(self, network: KBGAT, messages: MessageGraph) -> None:
        self.network, self.messages = network, messages
        # An explanation asks about the same entities for every fact, and both decoders about one removal.
        self._patch = lru_cache(4)(lambda entities: Patch(messages, entities))
        self._reduced, self.few = lru_cache(2)(self._encode), lru_cache(2)(self._few)

    @cached_property
    def intact(self) -> Encoding:
        return self._whole[0]

    def without(self, facts: Sequence[int]) -> tuple[Encoding, SortedTails]:
        return self._reduced(tuple(facts)) if facts else self._whole

    def _few(self, entities: tuple[int, ...], without: tuple[int, ...]) -> Encoded:
        """Both layers are run for them, and the first also for the neighbours that lose an edge."""
        network, edges, outer = self.network, self.messages.edges, self._patch(entities)
        touched = np.intersect1d(edges.centre[edges.standing_on(without)], outer.entities)
        stale = np.union1d(touched, entities)
        inner = self._patch(tuple(stale))
        fresh, first = network.first_layer(
            network.start_of(inner.numbers), inner.graph.wiring, inner.graph.present(without)
        )
        hidden = self.intact.hidden[outer.numbers]
        hidden[outer.places(stale)] = fresh[inner.places(stale)]
        start, wiring = network.start_of(outer.numbers), outer.graph.wiring
        present = outer.graph.present(without)
        vectors, second = network.second_layer(start, hidden, self.intact.relations, wiring, present)
        own = torch.as_tensor(np.isin(inner.edges.centre, entities), device=self.messages.device)
        attention = torch.stack([torch.stack(first, 1)[own], torch.stack(second, 1)], 1)
        return Encoded(vectors[outer.places(entities)], outer.edges, attention)

    @cached_property
    def _whole(self) -> tuple[Encoding, SortedTails]:
        return self._encode(())

    def _encode(self, without: Sequence[int]) -> tuple[Encoding, SortedTails]:
        encoding = self.messages.encode(self.network, without)
        return encoding, SortedTails.of(encoding.entities)
