"""Filtered ranks of held-out facts, asking for the tail and for the head of each."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ...checkpoint.measurements import Mistake, RelationResult
from ...graph.edges import directed
from ...graph.graph import Graph, Numbers, Part
from ...metrics import Metrics, filtered_ranks, summarise
from .known import KnownFacts

SCORES_PER_BATCH = 2**20
MISTAKES_KEPT, MISTAKES_PER_RELATION = 20, 2

# A directed relation and given entities → each ranker's scores, as [given, entities].
Grids = Callable[[int, Numbers], dict[str, Tensor]]


def question_batches(questions: Numbers, num_entities: int) -> Iterator[tuple[int, Numbers]]:
    """Each distinct (given, directed relation) once, as a relation and some of its given entities."""
    size = max(1, min(256, SCORES_PER_BATCH // num_entities))
    for relation in np.unique(questions[:, 1]).tolist():
        given = np.unique(questions[questions[:, 1] == relation, 0])
        for start in range(0, len(given), size):
            yield relation, given[start : start + size]


@dataclass(frozen=True)
class Ranked:
    queries: Numbers  # [queries, 3]: given, directed relation, answer
    ranks: dict[str, Tensor]  # by ranker: [queries]
    best_rivals: dict[str, Tensor]  # likewise

    @classmethod
    def of(cls, grids: Grids, facts: Numbers, known: KnownFacts) -> Self:
        queries, device = directed(facts), known.keys.device
        asked, ranks, best_rivals = [], defaultdict(list), defaultdict(list)
        for relation, given in question_batches(queries, known.num_entities):
            scores, right = (
                grids(relation, given),
                known.answers(torch.as_tensor(given, device=device), relation),
            )
            own = queries[(queries[:, 1] == relation) & np.isin(queries[:, 0], given)]
            # A hub's question can have hundreds of held-out answers.
            for block in np.split(own, range(256, len(own), 256)):
                asked.append(block)
                row = torch.as_tensor(np.searchsorted(given, block[:, 0]), device=device)
                answers = torch.as_tensor(block[:, 2], device=device)
                for name, table in scores.items():
                    ranks[name].append(filtered_ranks(table[row], answers, right[row]).cpu())
                    best_rivals[name].append(table.masked_fill(right, -torch.inf).argmax(1)[row].cpu())
        return cls(
            np.concatenate(asked),
            {name: torch.cat(found) for name, found in ranks.items()},
            {name: torch.cat(found) for name, found in best_rivals.items()},
        )

    def metrics(self, which: Numbers | slice = slice(None)) -> dict[str, Metrics]:
        return {name: summarise([ranks[which]]) for name, ranks in self.ranks.items()}

    def by_relation(self, graph: Graph) -> list[RelationResult]:
        """The most asked first."""
        relation, names = self.queries[:, 1] // 2, graph.relations
        groups = {each: np.flatnonzero(relation == each) for each in np.unique(relation).tolist()}
        return [
            RelationResult(names.ids[each], names.labels[each], len(groups[each]), self.metrics(groups[each]))
            for each in sorted(groups, key=lambda each: -len(groups[each]))
        ]

    def worst(self, graph: Graph, ranker: str) -> list[Mistake]:
        """Unseen entities are left out, since nothing could be known about them."""
        ids, labels, relations = graph.entities.ids, graph.entities.labels, graph.relations
        seen = np.isin(self.queries[:, ::2], graph.part(Part.TRAIN)[:, ::2]).min(axis=1)
        ranks, mistakes, taken = self.ranks[ranker].numpy(), [], np.zeros(len(relations), int)
        for at in np.argsort(-ranks, kind="stable").tolist():
            given, asked, answer = self.queries[at].tolist()
            relation, for_heads = asked // 2, bool(asked % 2)
            if ranks[at] > 1 and seen[at] and taken[relation] < MISTAKES_PER_RELATION:
                taken[relation] += 1
                head, tail = (answer, given) if for_heads else (given, answer)
                rival = int(self.best_rivals[ranker][at])
                mistakes.append(
                    Mistake(
                        *(ids[head], relations.ids[relation], ids[tail]),
                        *(labels[head], relations.labels[relation], labels[tail]),
                        for_heads=for_heads,
                        ranks={name: float(found[at]) for name, found in self.ranks.items()},
                        instead=ids[rival],
                        instead_label=labels[rival],
                    )
                )
                if len(mistakes) == MISTAKES_KEPT:
                    break
        return mistakes


def mean_reciprocal_rank(grid: Callable[[int, Numbers], Tensor], facts: Numbers, known: KnownFacts) -> float:
    return Ranked.of(lambda *asked: {"": grid(*asked)}, facts, known).metrics()[""]["mrr"]
