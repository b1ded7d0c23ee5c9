"""A graph as KBGAT reads it, and as it has encoded it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ...caching import cached
from ...graph.edges import Edges, num_directed_relations, ranges
from ...graph.graph import Graph, Numbers
from ...graph.index import GraphIndex
from ...graph.view import Removals
from ...nn.convkb_fast import SortedTails
from ...nn.kbgat import KBGAT, Encoding, Wiring
from .settings import LinkSettings

BLOCKS_KEPT = 16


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
    """Some entities' edges as a graph of their own, so that one layer can be run for those entities alone.

    It has a copy of an entity for each removal that touches it. The other neighbours are shared.
    """

    def __init__(self, whole: MessageGraph, centres: Numbers, copies: Numbers, removals: Removals) -> None:
        """centres, copies: ascending, as removal × entities + entity. The centres are among the copies."""
        size, (removal, entity) = whole.sizes[0], np.divmod(centres, whole.sizes[0])
        first = np.searchsorted(whole.edges.centre, entity)
        self.owner, taken = ranges(first, np.searchsorted(whole.edges.centre, entity, "right") - first)
        self.edges, removal = whole.edges.take(taken), removal[self.owner]
        self.centres = np.searchsorted(copies, centres)
        # The copies are the first rows.
        neighbour = pd.Index(copies).get_indexer(pd.Index(removal * size + self.edges.neighbour))
        rows, shared = pd.factorize(self.edges.neighbour[neighbour < 0])
        neighbour[neighbour < 0] = len(copies) + rows
        self.entities = torch.as_tensor(np.append(copies % size, shared), device=whole.device)
        renumbered = replace(self.edges, centre=self.centres[self.owner], neighbour=neighbour)
        self.wiring = MessageGraph(renumbered, (len(self.entities), whole.sizes[1]), whole.device).wiring
        bounds = np.searchsorted(removal, np.arange(1, len(removals)))
        is_gone = [
            np.isin(*each).any(axis=1)
            for each in zip(np.split(self.edges.facts, bounds), removals, strict=True)
        ]
        self.present = torch.as_tensor(~np.concatenate(is_gone), device=whole.device)


class Encoded(NamedTuple):
    """A few entities as the network has encoded them, after each of some removals."""

    vectors: Tensor  # [removals, entities, dim]
    edges: Edges  # theirs, the removed ones too, once for each removal
    attention: Tensor  # [edges, layers, num_heads]


class EncodedGraph:
    def __init__(self, network: KBGAT, messages: MessageGraph) -> None:
        self.network, self.messages = network, messages

    @cached_property
    def intact(self) -> Encoding:
        return self._whole[0]

    def without(self, facts: Sequence[int]) -> tuple[Encoding, SortedTails]:
        return self._reduced(tuple(facts)) if facts else self._whole

    @cached(BLOCKS_KEPT)  # both decoders ask about the same removals
    def few(self, entities: tuple[int, ...], removals: tuple[tuple[int, ...], ...]) -> Encoded:
        """Both layers are run for them, and the first also for the neighbours that lose an edge."""
        network, edges, size = self.network, self.messages.edges, self.messages.sizes[0]
        near, offsets = edges.around(entities).neighbour, size * np.arange(len(removals))
        wanted = offsets[:, None] + entities
        losing = (edges.centre[edges.standing_on(facts)] for facts in removals)
        touched = [offset + own[np.isin(own, near)] for offset, own in zip(offsets, losing, strict=True)]
        centres, stale = np.unique(wanted), np.union1d(wanted, np.concatenate(touched))
        inner, outer = (Patch(self.messages, own, stale, removals) for own in (stale, centres))

        fresh, first = network.first_layer(network.start_of(inner.entities), inner.wiring, inner.present)
        hidden = torch.cat([fresh[: len(stale)], self.intact.hidden[outer.entities[len(stale) :]]])
        vectors, second = network.second_layer(
            network.start_of(outer.entities), hidden, self.intact.relations, outer.wiring, outer.present
        )
        own, places = (
            torch.as_tensor(each, device=self.messages.device)
            for each in (np.isin(inner.owner, outer.centres), np.searchsorted(stale, wanted))
        )
        attention = torch.stack([torch.stack(first, 1)[own], torch.stack(second, 1)], 1)
        return Encoded(vectors[places], outer.edges, attention)

    @cached_property
    def _whole(self) -> tuple[Encoding, SortedTails]:
        return self._encode(())

    @cached(2)
    def _reduced(self, facts: tuple[int, ...]) -> tuple[Encoding, SortedTails]:
        return self._encode(facts)

    def _encode(self, without: Sequence[int]) -> tuple[Encoding, SortedTails]:
        encoding = self.messages.encode(self.network, without)
        return encoding, SortedTails.of(encoding.entities)
