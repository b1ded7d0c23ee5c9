"""Looking up which facts are known, on the model's device, to filter rivals in training and evaluation."""

import torch
from torch import Tensor

from ..graph.edges import directed
from ..graph.graph import Graph, Numbers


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

    def among(self, given: Tensor, relation: Tensor | int, entities: range) -> tuple[Tensor, Tensor]:
        """The known answers within a run of entities, each as its query and its place in the run."""
        first = self._first_key(given, relation) + entities.start
        start = torch.searchsorted(self.keys, first)
        count = torch.searchsorted(self.keys, first + len(entities)) - start
        query = torch.repeat_interleave(count)
        places = torch.arange(len(query), device=given.device) + (start - count.cumsum(0) + count)[query]
        return query, self.keys[places] - first[query]

    def answers(self, given: Tensor, relation: int) -> Tensor:
        """[queries, entities]: `hold` for every entity, without a search for each."""
        known = torch.zeros(len(given), self.num_entities, dtype=torch.bool, device=given.device)
        known[self.among(given, relation, range(self.num_entities))] = True
        return known

    def _first_key(self, given: Tensor, relation: Tensor | int) -> Tensor:
        return (given * self.num_relations + relation) * self.num_entities
