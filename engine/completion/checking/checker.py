"""The checker: a small network that weighs what the graph says about a fact."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from ...graph.graph import Numbers, Vectors
from ...metrics import fixed_sample
from ...nn.weigher import Weigher
from ..evidence.features import stacked
from ..scorer import Weights, load_network
from .features import Testimony, Witnesses

CONTEXT_FACTS = 32
FACTS_PER_BLOCK = 4000


def by_relation(facts: Numbers) -> Iterator[Numbers]:
    """The facts' positions, in blocks of one relation each."""
    order = np.lexsort((facts[:, 0], facts[:, 1]))
    for own in np.split(order, np.flatnonzero(np.diff(facts[order, 1])) + 1) if len(facts) else ():
        yield from np.split(own, range(FACTS_PER_BLOCK, len(own), FACTS_PER_BLOCK))


def features_of(testimony: Testimony, names: Sequence[str]) -> Vectors:
    """[facts, features]"""
    return stacked(testimony.features(), names, len(testimony.head.given)).T


def context_of(witnesses: Witnesses, relation: int, names: Sequence[str]) -> Vectors:
    """What the relation's facts are usually like. Where few have any evidence, its lack says little."""
    index = witnesses.view.index
    own = index.graph.facts[index.read & (index.graph.facts[:, 1] == relation)]
    if not len(own):
        return np.zeros(len(names) + 1, np.float32)
    usual = features_of(witnesses.about(fixed_sample(own, CONTEXT_FACTS)), names).mean(axis=0)
    return np.append(usual, np.log1p(len(own)) / 9).astype(np.float32)


class Checker:
    def __init__(self, weights: Weights, witnesses: Witnesses, device: torch.device) -> None:
        self.names, self.witnesses, self.device = weights.features, witnesses, device
        self.contexts = weights.tensors["contexts"].numpy()
        self.weigher = Weigher(dict.fromkeys(self.names, 0.0))
        load_network(self.weigher, weights, 0, device)

    def evidence(self, facts: Numbers) -> Vectors:
        """For distinct facts of one relation: how much likelier a true fact looks so than a false, logged."""
        relation = int(facts[0, 1])
        is_met = relation < len(self.contexts)
        context = self.contexts[relation] if is_met else context_of(self.witnesses, relation, self.names)
        tables = features_of(self.witnesses.about(facts), self.names), context
        return self.weigher(*(torch.as_tensor(each, device=self.device) for each in tables)).cpu().numpy()
