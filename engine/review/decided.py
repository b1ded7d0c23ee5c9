"""A ledger in one model's entity numbers. Decisions about entities that it lacks are passed over."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..alignment.pairs import are_among
from ..graph.edges import NONE
from ..graph.graph import Flags, GraphPair, Numbers, Part
from ..store.ledger import Ledger

OPEN, SEED, ACCEPTED, IN_BULK = "open", "seed", "accepted", "accepted in bulk"
NO_COUNTERPART, UNSURE = "no counterpart", "unsure"
STATUSES = (OPEN, UNSURE, ACCEPTED, IN_BULK, NO_COUNTERPART, SEED)


@dataclass(frozen=True, eq=False)
class Decided:
    status: np.ndarray  # [sources], one of STATUSES
    accepted: Numbers  # [pairs, 2], in the joint numbering
    rejected: Numbers
    partner: Numbers  # [entities]: by an acceptance, or by a seed that no decision overrules; else NONE

    @classmethod
    def of(cls, pair: GraphPair, ledger: Ledger) -> Self:
        sources, targets = pair.sources.number_of, pair.targets.number_of
        status, accepted, rejected = np.full(len(sources), OPEN, object), [], []
        for name, standing in ledger.standings.items():
            if (source := sources.get(name)) is None:
                continue
            if outcome := standing.outcome:
                status[source] = IN_BULK if outcome.target and outcome.method == "bulk" else outcome.verdict
                if outcome.target in targets:
                    accepted.append((source, targets[outcome.target or ""]))
            if standing.rejected:
                rejected += [(source, targets[target]) for target in standing.rejected if target in targets]
        shift = np.array([0, pair.offset])
        right, wrong = (np.array(pairs, np.int64).reshape(-1, 2) + shift for pairs in (accepted, rejected))
        decided = cls(status, right, wrong, np.full(pair.num_entities, NONE))
        decided.partner[right] = right[:, ::-1]
        seeds = pair.joint(Part.TRAIN)
        seeds = seeds[~decided.rules_out(seeds)]
        decided.partner[seeds] = seeds[:, ::-1]
        status[seeds[status[seeds[:, 0]] == OPEN, 0]] = SEED
        return decided

    @property
    def undecided(self) -> Flags:
        """[sources]"""
        return (self.status == OPEN) | (self.status == UNSURE)

    def rules_out(self, pairs: Numbers) -> Flags:
        partners = self.partner[pairs]
        has_another = ((partners != NONE) & (partners != pairs[:, ::-1])).any(axis=1)
        has_none = np.isin(pairs[:, 0], np.flatnonzero(self.status == NO_COUNTERPART))
        return has_another | are_among(pairs, self.rejected) | has_none
