"""Both graphs as the one undirected graph that NMN reads, and samples of its neighbourhoods."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ...device import CPU
from ...graph.edges import Edges, places_holding, scramble
from ...graph.graph import EVERYONE, GraphPair, Numbers, Which
from ...nn.nmn import Adjacency, Sample
from ...nn.ops import rows, segment_starts


class Structure:
    def __init__(self, pair: GraphPair, device: torch.device) -> None:
        facts = pair.joint_facts
        self.num_entities = pair.num_entities
        self.device = device
        self.edges = Edges.of(facts, facts[:, 0] != facts[:, 2])
        # NMN ignores relations, so all the facts that join two entities are one edge of its adjacency.
        keys, self.joined_by = np.unique(
            self.edges.centre * self.num_entities + self.edges.neighbour, return_inverse=True
        )
        self.centre, self.neighbour = np.divmod(keys, self.num_entities)
        self.degree = np.bincount(self.centre, minlength=self.num_entities)
        self._facts_joining = np.bincount(self.joined_by)

    @property
    def lots(self) -> Tensor:
        """A fixed random number for each edge of the adjacency."""
        return torch.as_tensor(scramble(self.centre, self.neighbour).astype(np.float32), device=self.device)

    def cut_by(self, facts: Sequence[int]) -> Numbers:
        """The adjacency's edges that have no fact left without these."""
        edges, lost = np.unique(self.joined_by[self.edges.standing_on(facts)], return_counts=True)
        return edges[lost == self._facts_joining[edges]]

    def around(self, centres: Numbers) -> Numbers:
        """The edges of the adjacency that these entities receive."""
        return places_holding(self.centre, centres)

    def and_neighbours(self, entities: Numbers) -> Numbers:
        return np.union1d(entities, self.neighbour[self.around(entities)])

    def adjacency(self, without: Sequence[int] = (), edges: Which = EVERYONE) -> Adjacency:
        cut, centre, neighbour = self.cut_by(without), self.centre[edges], self.neighbour[edges]
        degree = (self.degree - np.bincount(self.centre[cut], minlength=self.num_entities)).clip(1)
        present = np.ones(len(self.centre), bool)
        present[cut] = False
        weight = (present[edges] / np.sqrt(degree[centre] * degree[neighbour])).astype(np.float32)
        return Adjacency(*(torch.as_tensor(part, device=self.device) for part in (centre, neighbour, weight)))


def edges_for(graph: Adjacency, centres: Tensor, num_entities: int) -> Adjacency:
    """On a CPU, only the centres' edges. Other devices keep all edges: see `rows_needed`."""
    if centres.device != CPU:
        return graph
    is_centre = torch.zeros(num_entities, dtype=torch.bool).index_fill_(0, centres.flatten(), True)
    kept = rows(is_centre, graph.centre).nonzero()[:, 0]
    return Adjacency(*(column[kept] for column in graph))


def top_neighbours(
    graph: Adjacency, priority: Tensor, weights: Tensor, size: int, num_entities: int
) -> Sample:
    """For every entity, the `size` neighbours of highest priority, each with its edge's weight."""
    order = priority.argsort(descending=True, stable=True)
    order = order[graph.centre[order].argsort(stable=True)]
    starts = segment_starts(graph.centre, num_entities)
    place = torch.arange(len(order), device=order.device) - starts[graph.centre]
    # The surplus lands in a spare last column, which is dropped.
    cell = (graph.centre, place.clamp_max(size))
    shape = (num_entities, size + 1)
    return Sample(
        order.new_zeros(shape).index_put(cell, graph.neighbour[order])[:, :size],
        weights.new_zeros(shape).index_put(cell, weights[order])[:, :size],
    )
