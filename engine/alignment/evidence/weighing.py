"""The plain evidence for a pair, names and neighbours, each weighed into a part of its score."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from ...graph.graph import Numbers, Vectors
from ...nn.weigher import PlainWeigher, blocks_of
from ..candidates import nearest
from ..pairs import distinct, paired
from .names import CROWD, NAME_WEIGHTS, NameEvidence
from .neighbours import NEIGHBOUR_WEIGHTS, NeighbourEvidence
from .types import TypeEvidence

SHORTLIST = 25
ANCHOR_HANDICAP = 0.2  # an entity that is matched already makes room on the others' shortlists


class Weighers(nn.Module):
    """Two separate networks, so that the names' part of a score owes nothing to the neighbours."""

    def __init__(self) -> None:
        super().__init__()
        self.name_weigher = PlainWeigher(NAME_WEIGHTS)
        self.neighbour_weigher = PlainWeigher(NEIGHBOUR_WEIGHTS)

    def forward(self, features: Tensor) -> Tensor:
        """[..., features] → [..., 2]. Types are in log-odds already, and count with the names."""
        names, neighbours, types = features.split([len(NAME_WEIGHTS), len(NEIGHBOUR_WEIGHTS), 1], -1)
        return torch.stack([self.name_weigher(names) + types[..., 0], self.neighbour_weigher(neighbours)], -1)


@dataclass(frozen=True, eq=False)
class PairEvidence:
    names: NameEvidence | None
    types: TypeEvidence
    neighbours: NeighbourEvidence
    weighers: Weighers
    device: torch.device

    def features(self, pairs: Numbers, removed: Sequence[int] = ()) -> Vectors:
        nameless = np.zeros((len(pairs), len(NAME_WEIGHTS)), np.float32)
        names = self.names.features(pairs) if self.names else nameless
        return np.column_stack([names, self.neighbours.features(pairs, removed), self.types.odds(pairs)])

    @torch.no_grad()
    def weighed(self, features: Vectors) -> Vectors:
        """The names' part and the neighbours' part of each pair's score, as [pairs, 2]."""
        blocks = blocks_of(torch.as_tensor(features, device=self.device))
        return torch.cat([self.weighers(block) for block in blocks]).cpu().numpy()

    def shortlists(self, given: Numbers, among: Numbers, size: int = SHORTLIST) -> Numbers:
        """Each given entity's candidates by names, shared neighbours and types, as [given, size]."""
        ours, theirs = (torch.as_tensor(entities, device=self.device) for entities in (given, among))
        handicap = torch.as_tensor(ANCHOR_HANDICAP * self.neighbours.weight, device=self.device)
        return nearest(self._outlines, ours, theirs, size, handicap)[0].cpu().numpy()

    def candidate_pairs(self, sides: Sequence[Numbers], size: int = SHORTLIST) -> Numbers:
        """The pairs that are on a shortlist of either of their entities, and the anchors."""
        listed = [paired(given, self.shortlists(given, among, size)) for given, among in (sides, sides[::-1])]
        if self.names and self.names.index.has_other_names:  # which the outlines do not hold
            for given, among in (sides, sides[::-1]):
                listed.append(paired(given, self.names.index.most_alike(given, among, CROWD, self.device)[0]))
        anchors = self.neighbours.anchors.pairs
        return distinct(*listed, anchors[np.isin(anchors, np.concatenate(sides)).all(axis=1)])

    @cached_property
    def _outlines(self) -> Tensor:
        tables = [self.neighbours.outlines(), *([self.names.names.vectors] if self.names else [])]
        return torch.as_tensor(np.column_stack([*tables, self.types.outlines()]), device=self.device)
