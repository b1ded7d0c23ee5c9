"""Both graphs as the one undirected graph that NMN reads, and samples of its neighbourhoods."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ..graph.edges import Edges, scramble
from ..graph.graph import GraphPair
from ..models.nmn import Adjacency, Sample
from ..models.operations import segment_starts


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

    @property
    def lots(self) -> Tensor:
        """A fixed random number for each edge of the adjacency."""
        return torch.as_tensor(scramble(self.centre, self.neighbour).astype(np.float32), device=self.device)

    def adjacency(self, without: Sequence[int] = ()) -> Adjacency:
        present = np.bincount(self.joined_by[self.edges.avoid(without)], minlength=len(self.centre)) > 0
        degree = np.bincount(self.centre[present], minlength=self.num_entities).clip(1)
        weight = (present / np.sqrt(degree[self.centre] * degree[self.neighbour])).astype(np.float32)
        return Adjacency(
            *(torch.as_tensor(part, device=self.device) for part in (self.centre, self.neighbour, weight))
        )


def edges_of(graph: Adjacency, centres: Tensor) -> Adjacency:
    kept = torch.isin(graph.centre, centres)
    return Adjacency(*(column[kept] for column in graph))


def top_neighbours(
    graph: Adjacency, priority: Tensor, weights: Tensor, size: int, num_entities: int
) -> Sample:
    """For every entity, the `size` neighbours of highest priority, each with its edge's weight."""
    order = priority.argsort(descending=True, stable=True)
    order = order[graph.centre[order].argsort(stable=True)]
    place = (
        torch.arange(len(order), device=order.device)
        - segment_starts(graph.centre, num_entities)[graph.centre]
    )
    # The surplus lands in a spare last column, which is dropped.
    cell = (graph.centre, place.clamp_max(size))
    shape = (num_entities, size + 1)
    return Sample(
        order.new_zeros(shape).index_put(cell, graph.neighbour[order])[:, :size],
        weights.new_zeros(shape).index_put(cell, weights[order])[:, :size],
    )
