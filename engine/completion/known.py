"""Looking up known facts on the model's device, so that a training step draws none as a negative."""

import torch
from torch import Tensor

from ..graph.edges import directed, num_directed_relations
from ..graph.graph import Graph, Numbers
from ..nn.ops import rows


class KnownFacts:
    """Relations are directed here."""

    def __init__(self, graph: Graph, facts: Numbers, device: torch.device) -> None:
        self.num_entities = len(graph.entities)
        self.num_relations = num_directed_relations(graph)
        given, relation, answer = torch.as_tensor(directed(facts), device=device).T
        self.keys = (self._first_key(given, relation) + answer).sort().values

    def hold(self, given: Tensor, relation: Tensor, answer: Tensor) -> Tensor:
        """Whether each combination is a known fact. The three broadcast against each other."""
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

    def _first_key(self, given: Tensor, relation: Tensor) -> Tensor:
        return (given * self.num_relations + relation) * self.num_entities
