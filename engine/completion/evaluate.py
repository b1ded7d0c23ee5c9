"""The filtered ranks of held-out answers under each ranker, and what can be read from them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ..checkpoint.measurements import Mistake, RelationResult
from ..device import CPU
from ..graph.edges import is_backwards, undirected
from ..graph.graph import Graph, Numbers, Part, Which
from ..graph.view import GraphView
from ..metrics import Metrics, filtered_ranks, summarise
from ..threads import in_threads
from .hold_out import Batch
from .query import Query
from .scorer import Scorer

MISTAKES_KEPT, MISTAKES_PER_RELATION = 20, 2
ANSWERS_PER_BLOCK = 256  # a hub's question can have hundreds of held-out answers


@dataclass(frozen=True)
class Ranked:
    held_out: Numbers  # [answers, 3]: given, directed relation, answer
    ranks: dict[str, Tensor]  # by ranker: [answers]
    best_negatives: dict[str, Numbers]  # likewise

    @classmethod
    def of(
        cls,
        scores_of: Callable[[GraphView, Query, Which], Mapping[str, Tensor]],
        graph: GraphView,
        batches: Iterable[Batch],
        device: torch.device = CPU,
    ) -> Self:
        def scored(batch: Batch) -> Mapping[str, Tensor]:
            return scores_of(graph, batch.query, batch.candidates)

        held_out, ranks, best_negatives = [], defaultdict(list), defaultdict(list)
        for batch, by_ranker in in_threads(scored, batches, device):
            held_out.append(batch.held_out)
            entities = np.arange(graph.index.size)[batch.candidates]
            columns = (*batch.places(), batch.excluded())
            for name, scores in by_ranker.items():
                rows, answers, excluded = (torch.as_tensor(each, device=scores.device) for each in columns)
                for block in torch.stack([rows, answers]).split(ANSWERS_PER_BLOCK, 1):
                    ranks[name].append(filtered_ranks(scores[block[0]], block[1], excluded[block[0]]).cpu())
                best = scores.masked_fill(excluded, -torch.inf).argmax(1)[rows]
                best_negatives[name].append(entities[best.cpu().numpy()])
        return cls(
            np.concatenate(held_out),
            {name: torch.cat(found) for name, found in ranks.items()},
            {name: np.concatenate(found) for name, found in best_negatives.items()},
        )

    def metrics(self, which: Which = slice(None)) -> dict[str, Metrics]:
        return {name: summarise([ranks[which]]) for name, ranks in self.ranks.items()}

    def by_relation(self, graph: Graph) -> list[RelationResult]:
        """Each relation's metrics, the most asked relation first."""
        relation, names = undirected(self.held_out[:, 1]), graph.relations
        groups = {each: np.flatnonzero(relation == each) for each in np.unique(relation).tolist()}
        return [
            RelationResult(names.ids[each], names.labels[each], len(groups[each]), self.metrics(groups[each]))
            for each in sorted(groups, key=lambda each: -len(groups[each]))
        ]

    def worst(self, graph: Graph, ranker: str) -> list[Mistake]:
        """Unseen entities are left out, since nothing could be known about them."""
        ids, labels = graph.entities.ids, graph.entities.labels
        seen = np.isin(self.held_out[:, ::2], graph.part(Part.TRAIN)[:, ::2]).min(axis=1)
        ranks, mistakes, taken = self.ranks[ranker].numpy(), [], np.zeros(len(graph.relations), int)
        for at in np.argsort(-ranks, kind="stable").tolist():
            given, asked, answer = self.held_out[at].tolist()
            relation, for_heads = undirected(asked), is_backwards(asked)
            if ranks[at] > 1 and seen[at] and taken[relation] < MISTAKES_PER_RELATION:
                taken[relation] += 1
                fact = graph.named(*(given, relation, answer)[:: -1 if for_heads else 1])
                own = {name: float(each[at]) for name, each in self.ranks.items()}
                instead = self.best_negatives[ranker][at]
                found = {"ranks": own, "instead": ids[instead], "instead_label": labels[instead]}
                mistakes.append(Mistake(**vars(fact) | found, for_heads=for_heads))
                if len(mistakes) == MISTAKES_KEPT:
                    break
        return mistakes


def mean_reciprocal_rank(scorer: Scorer, graph: GraphView, batches: Iterable[Batch]) -> float:
    ranked = Ranked.of(lambda *asked: {"": scorer.score(*asked)}, graph, batches, scorer.device)
    return ranked.metrics()[""]["mrr"]
