"""The plain evidence for a pair, weighed into parts of its score; and that evidence for bare graphs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from ...graph.graph import Numbers, Vectors
from ...nn.weigher import PlainWeigher, blocks_of
from ..candidates import nearest
from ..pairs import distinct, paired
from .names import CROWD, NAME_WEIGHTS, NameIndex
from .neighbours import NEIGHBOUR_WEIGHTS, NeighbourEvidence
from .types import TypeEvidence
from .values import NOTHING, Hidden

SHORTLIST = 25
ANCHOR_HANDICAP = 0.2  # an entity that is matched already makes room on the others' shortlists


@dataclass(frozen=True, eq=False)
class PairEvidence(ABC):
    PARTS: ClassVar[tuple[str, ...]]

    names: NameIndex | None
    types: TypeEvidence
    neighbours: NeighbourEvidence
    device: torch.device

    @property
    @abstractmethod
    def parts_read(self) -> list[str]:
        """The parts that this data has anything for."""

    @abstractmethod
    def features(self, pairs: Numbers, hidden: Hidden = NOTHING) -> Vectors: ...

    @abstractmethod
    def weighed(self, pairs: Numbers, features: Vectors) -> Vectors:
        """[pairs, PARTS], which add up to the pairs' log-odds."""

    @abstractmethod
    def shortlists(self, given: Numbers, among: Numbers, size: int) -> Numbers:
        """Each given entity's candidates, as [given, size]."""

    @abstractmethod
    def candidate_pairs(self, sides: Sequence[Numbers]) -> Numbers:
        """The pairs that are on a shortlist of either of their entities, and the anchors."""

    def scores(self, pairs: Numbers, hidden: Hidden = NOTHING) -> Vectors:
        return self.weighed(pairs, self.features(pairs, hidden))

    def nearest_by_outline(self, given: Numbers, among: Numbers, size: int) -> Numbers:
        """[given, size]: by the names' vectors, shared neighbours and types."""
        ours, theirs = (torch.as_tensor(entities, device=self.device) for entities in (given, among))
        handicap = torch.as_tensor(ANCHOR_HANDICAP * self.neighbours.weight, device=self.device)
        return nearest(self._outlines, ours, theirs, size, handicap)[0].cpu().numpy()

    def pairs_by_outline(self, sides: Sequence[Numbers], size: int) -> Numbers:
        """Each entity with its `size` nearest, and the anchors."""
        ways = (sides, sides[::-1]) if size else ()
        listed = [paired(given, self.nearest_by_outline(given, among, size)) for given, among in ways]
        anchors = self.neighbours.anchors.pairs
        return distinct(*listed, anchors[np.isin(anchors, np.concatenate(sides)).all(axis=1)])

    @cached_property
    def _outlines(self) -> Tensor:
        tables = [self.neighbours.outlines(), *([self.names.names.vectors] if self.names else [])]
        return torch.as_tensor(np.column_stack([*tables, self.types.outlines()]), device=self.device)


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
class GraphEvidence(PairEvidence):
    """For entities that have only a label and facts."""

    PARTS: ClassVar = ("names", "neighbours")

    crowding: Vectors  # [entities, 2]: the cosine to the most alike name opposite, and the mean to the next
    weighers: Weighers

    @property
    def parts_read(self) -> list[str]:
        return list(self.PARTS if self.names else self.PARTS[1:])

    def features(self, pairs: Numbers, hidden: Hidden = NOTHING) -> Vectors:
        nameless = np.zeros((len(pairs), len(NAME_WEIGHTS)), np.float32)
        names = self.names.features(pairs, self.crowding) if self.names else nameless
        return np.column_stack([names, self.neighbours.features(pairs, hidden.facts), self.types.odds(pairs)])

    @torch.no_grad()
    def weighed(self, pairs: Numbers, features: Vectors) -> Vectors:
        blocks = blocks_of(torch.as_tensor(features, device=self.device))
        return torch.cat([self.weighers(block) for block in blocks]).cpu().numpy()

    def shortlists(self, given: Numbers, among: Numbers, size: int) -> Numbers:
        return self.nearest_by_outline(given, among, size)

    def candidate_pairs(self, sides: Sequence[Numbers]) -> Numbers:
        listed = [self.pairs_by_outline(sides, SHORTLIST)]
        if self.names and self.names.has_other_names:  # which the outlines do not hold
            for given, among in (sides, sides[::-1]):
                listed.append(paired(given, self.names.most_alike(given, among, CROWD, self.device)[0]))
        return distinct(*listed)
