"""The edges that a training step encodes: all of them or, on a large graph, a few of each entity's."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from ...nn.kbgat import KBGAT, Encoding
from ...nn.ops import rows
from .encoded import MessageGraph

SAMPLES = 4  # They take turns. Wiring a new one for each step would cost what sampling saves.


class NeighbourSamples:
    def __init__(self, whole: MessageGraph, num_facts: int, limit: int, seed: int) -> None:
        """limit: on an entity's edges in one sample, unless its share of them is more; 0 for none."""
        graphs = [whole]
        if limit:
            edges, random = whole.edges, np.random.default_rng(seed)
            shuffled = np.argsort(edges.centre + random.random(len(edges)), kind="stable")
            places, degree = edges.places(), np.bincount(edges.centre)[edges.centre]
            # From only a few of its edges, a hub would get another vector than it has in answers.
            share = np.maximum(limit, -(-degree // SAMPLES))
            # Each sample goes on where the last left off, so together they cover every edge.
            kept = (shuffled[(places - turn * share) % degree < share] for turn in range(SAMPLES))
            graphs = [replace(whole, edges=edges.take(np.sort(which))) for which in kept]
        self.num_facts, self.wirings = num_facts, [graph.wiring for graph in graphs]
        # A one-hop edge's absent second fact, -1, becomes a spare last place that is never hidden.
        self.facts = [
            torch.as_tensor(graph.edges.facts.T % (num_facts + 1), device=whole.device).contiguous()
            for graph in graphs
        ]

    def encode(self, network: KBGAT, step: int, hidden: Tensor) -> Encoding:
        """hidden: facts. One that the encoder could read would teach it to copy, which is no use."""
        turn = step % len(self.wirings)
        visible = torch.ones(self.num_facts + 1, dtype=torch.bool, device=hidden.device)
        first, second = rows(visible.index_fill_(0, hidden, False), self.facts[turn])
        return network(self.wirings[turn], first & second)
