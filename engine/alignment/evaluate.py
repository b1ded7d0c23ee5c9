"""The rank of each held-out link's target among a given set of targets."""

import torch

from ..graph.graph import GraphPair, Numbers
from ..metrics import Metrics, filtered_ranks, summarise
from .rankers import SOURCES_PER_BLOCK, AlignmentRanker


def measure(
    ranker: AlignmentRanker, pair: GraphPair, links: Numbers, size: int, among_linked: bool = False
) -> Metrics:
    device = ranker.vectors.device
    sources, answers = torch.as_tensor(links.T.copy(), device=device)
    targets = (
        answers.sort().values if among_linked else torch.arange(len(pair.target.entities), device=device)
    )
    blocks = ranker.standings(sources, targets + pair.offset, size)
    columns = torch.searchsorted(targets, answers).split(SOURCES_PER_BLOCK)
    return summarise(filtered_ranks(block, column) for block, column in zip(blocks, columns, strict=True))
