"""Looking up which facts are known, on the model's device, to filter rivals in training and evaluation."""

import torch
from torch import Tensor

from ...graph.edges import directed
from ...graph.graph import Graph, Numbers
from ...nn.ops import rows


class KnownFacts:
    """Relations are directed here: 2r asks for tails, and 2r + 1 for heads."""

    def __init__(self, graph: Graph, facts: Numbers, device: torch.device) -> None:
        self.num_entities = len(graph.entities)
        self.num_relations = 2 * len(graph.relations)
        given, relation, answer = torch.as_tensor(directed(facts), device=device).T
        self.keys = (self._first_key(given, relation) + answer).sort().values

    def hold(self, given: Tensor, relation: Tensor, answer: Tensor) -> Tensor:
        """For each combination; the three broadcast against each other."""
        keys = self._first_key(given, relation) + answer
        return self.keys[torch.searchsorted(self.keys, keys).clamp_max(len(self.keys) - 1)] == keys

    def most_within(self, width: int) -> int:
        """No query has more answers among so many consecutive entities."""
        ends = torch.searchsorted(self.keys, self.keys + width)
        return int((ends - torch.arange(len(ends), device=ends.device)).max())

    def first_from(self, given: Tensor, relation: Tensor, entity: int, count: int) -> tuple[Tensor, Tensor]:
        """[queries, count]: the known answers from that entity on; and false where they ran out.

        Its shape does not depend on the facts, so a training step need not wait for the device.
        """
        first = self._first_key(given, relation)[:, None]
        places = torch.searchsorted(self.keys, first + entity) + torch.arange(count, device=given.device)
        found = rows(self.keys, places.clamp_max(len(self.keys) - 1)) - first
        return found, (found >= entity) & (found < self.num_entities)

    def answers(self, given: Tensor, relation: int) -> Tensor:
        """[queries, entities]: `hold` for every entity, without a search for each."""
        first = self._first_key(given, relation)
        start = torch.searchsorted(self.keys, first)
        count = torch.searchsorted(self.keys, first + self.num_entities) - start
        query = torch.repeat_interleave(count)
        places = torch.arange(len(query), device=given.device) + (start - count.cumsum(0) + count)[query]
        known = torch.zeros(len(given), self.num_entities, dtype=torch.bool, device=given.device)
        known[query, self.keys[places] - first[query]] = True
        return known

    def _first_key(self, given: Tensor, relation: Tensor | int) -> Tensor:
        return (given * self.num_relations + relation) * self.num_entities
