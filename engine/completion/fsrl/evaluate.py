"""Filtered ranks of the tails of held-out relations, each taught by its first few pairs."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ...graph.graph import Flags, Graph, Numbers, Part
from ...metrics import Metrics, filtered_ranks, summarise

QUERIES_PER_BATCH = 32

# References, heads and candidates → each ranker's scores, as [heads, candidates].
Grids = Callable[[Numbers, Numbers, Numbers], dict[str, Tensor]]


@dataclass(frozen=True)
class Batch:
    """Queries of one relation, which share their references and their sample of candidates."""

    references: Numbers  # [shots, 2]
    facts: Numbers  # [queries, 3]
    candidates: Numbers  # ascending; holds every query's true tail
    excluded: Flags  # [queries, candidates]


def query_batches(
    graph: Graph, part: Part, shots: int, max_candidates: int | None, max_queries: int | None = None
) -> Iterator[Batch]:
    # The same sample whatever the model's seed, so that models can be compared.
    random = np.random.default_rng(0)
    held_out = graph.part(part)
    for relation in np.unique(held_out[:, 1]):
        facts = held_out[held_out[:, 1] == relation]
        true = graph.facts[graph.where(relation=relation)]
        listed = graph.candidates_for(relation)
        queries = random.permutation(facts[shots:])[:max_queries]
        # Queries with one head come together, and are scored once.
        queries = queries[queries[:, 0].argsort(kind="stable")]
        for start in range(0, len(queries), QUERIES_PER_BATCH):
            batch = queries[start : start + QUERIES_PER_BATCH]
            capped = max_candidates is not None and len(listed) > max_candidates
            rivals = random.choice(listed, (max_candidates or 1) - 1, replace=False) if capped else listed
            candidates = np.union1d(rivals, batch[:, 2])
            right = np.array([np.isin(candidates, true[true[:, 0] == head, 2]) for head in batch[:, 0]])
            yield Batch(facts[:shots, ::2], batch, candidates, right | ~np.isin(candidates, rivals))


def measure(grids: Grids, batches: list[Batch]) -> dict[str, Metrics]:
    ranks = defaultdict(list)
    for batch in batches:
        heads, row = np.unique(batch.facts[:, 0], return_inverse=True)
        columns = (row, np.searchsorted(batch.candidates, batch.facts[:, 2]), batch.excluded)
        for name, scores in grids(batch.references, heads, batch.candidates).items():
            rows, answers, excluded = (torch.as_tensor(column, device=scores.device) for column in columns)
            ranks[name].append(filtered_ranks(scores[rows], answers, excluded))
    return {name: summarise(found) for name, found in ranks.items()}
