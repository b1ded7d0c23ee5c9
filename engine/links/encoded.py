"""A graph as KBGAT reads it, and as it has encoded it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
import torch

from ..graph.edges import Edges
from ..graph.graph import Flags, Graph
from ..models.convkb import SortedTails
from ..models.kbgat import KBGAT, Encoding, Wiring
from .settings import LinkSettings


def build_network(graph: Graph, settings: LinkSettings) -> KBGAT:
    return KBGAT(
        len(graph.entities),
        2 * len(graph.relations),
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
    def of(cls, graph: Graph, read: Flags, settings: LinkSettings, device: torch.device) -> Self:
        edges = Edges.of(graph.facts, read).with_two_hop(settings.two_hop)
        return cls(edges, (len(graph.entities), 2 * len(graph.relations)), device)

    @cached_property
    def wiring(self) -> Wiring:
        columns = (self.edges.centre, self.edges.neighbour, self.edges.relations)
        centre, neighbour, relations = (torch.as_tensor(column, device=self.device) for column in columns)
        return Wiring(centre, neighbour, relations, *self.sizes)

    def encode(self, network: KBGAT, without: Sequence[int] = ()) -> Encoding:
        return network(self.wiring, torch.as_tensor(self.edges.avoid(without), device=self.device))

    def around(self, *ends: int) -> "MessageGraph":
        """All that these entities' vectors depend on: two layers reach only their neighbours' edges."""
        edges = self.edges
        reached = np.append(edges.neighbour[np.isin(edges.centre, ends)], ends)
        return MessageGraph(edges.take(np.isin(edges.centre, reached)), self.sizes, self.device)


class EncodedGraph:
    def __init__(self, network: KBGAT, messages: MessageGraph) -> None:
        self.network, self.messages = network, messages
        self.around = lru_cache(2)(messages.around)  # an explanation asks for the same one for every fact

    def without(self, facts: Sequence[int]) -> tuple[Encoding, SortedTails]:
        return self._encode(facts) if facts else self._intact

    @cached_property
    def _intact(self) -> tuple[Encoding, SortedTails]:
        return self._encode(())

    def _encode(self, without: Sequence[int]) -> tuple[Encoding, SortedTails]:
        encoding = self.messages.encode(self.network, without)
        return encoding, SortedTails.of(encoding.entities)
