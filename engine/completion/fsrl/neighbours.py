"""The neighbours that FSRL reads for each entity, as padded tables on its device."""

import numpy as np
import torch
from torch import Tensor

from ...graph.edges import NONE
from ...graph.index import GraphIndex
from ...nn.fsrl import Neighbourhoods


class NeighbourTable:
    def __init__(self, index: GraphIndex, limit: int, device: torch.device) -> None:
        self.edges = edges = index.edges.capped(limit)
        places = edges.places()
        table = np.zeros((3, index.size, places.max() + 1), np.int64)
        table[2] = NONE
        table[:, edges.centre, places] = edges.relations[:, 0], edges.neighbour, edges.facts[:, 0]
        self.relations, self.neighbours, self.facts = torch.as_tensor(table, device=device)

    def around(self, entities: Tensor, without: Tensor | None = None) -> Neighbourhoods:
        """A removed fact leaves a gap: no other neighbour takes its place."""
        facts = self.facts[entities]
        present = facts != NONE
        if without is not None:
            present &= ~torch.isin(facts, without)
        return Neighbourhoods(entities, self.relations[entities], self.neighbours[entities], present)
