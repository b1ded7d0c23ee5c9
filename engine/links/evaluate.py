"""Filtered ranks of held-out facts, asking for the tail and for the head of each."""

from collections.abc import Callable

import torch
from torch import Tensor

from ..graph.edges import directed
from ..graph.graph import Numbers
from ..metrics import Metrics, filtered_ranks, summarise
from ..ranking.known import KnownFacts

SCORES_PER_BATCH = 65_536  # small enough for ConvKB's dim × batch × entities tensors to stay near the cache


def measure(batch_scores: Callable[[Tensor, Tensor], Tensor], facts: Numbers, known: KnownFacts) -> Metrics:
    queries = directed(facts)
    queries = queries[queries[:, 1].argsort(kind="stable")]
    batches = torch.as_tensor(queries, device=known.keys.device).split(
        max(1, SCORES_PER_BATCH // known.num_entities)
    )
    return summarise(
        filtered_ranks(batch_scores(given, relation), answer, known.answers(given, relation))
        for given, relation, answer in (batch.T for batch in batches)
    )
