"""The `pathnet` scorer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from torch import Tensor

from ...caching import cached
from ...device import block_size, upload
from ...graph.edges import num_directed_relations, undirected
from ...graph.graph import EVERYONE, Graph, Numbers, Which
from ...graph.index import GraphIndex
from ...graph.view import GraphView, Removals
from ...nn.pathnet import PathNet, Scored
from ...nn.sparse import Matrix
from ...predictor import PATHNET, Trace, TracedPath, share_in_words
from ..evaluate import mean_reciprocal_rank
from ..evidence.reasons import telling_paths
from ..evidence.sentences import walk_in_words
from ..kbgat.settings import LinkSettings
from ..query import Query
from ..scorer import Scorer, Setup, Training, Weights, load_network
from .attention import Attention
from .features import Traits, features_of, num_features, times_an_answer
from .subgraphs import Cut, Walk, leading_to, side_by_side, walk
from .training import train

QUESTIONS_PER_BLOCK, REMOVALS_PER_BLOCK = 16, 32
FEW_CANDIDATES = 1000  # for more, it is quicker to score every entity
PATHS_TRACED = 10
THINLY_SPREAD = 0.02  # of the attention. A path with less is only an example of what speaks for the answer.
UNMET_SPREAD = 0.3


class PathScorer(Scorer):
    name = PATHNET
    is_distributed = True
    leads_explanations = True

    def __init__(
        self, network: PathNet, traits: Traits, layers: int, edges: int, device: torch.device
    ) -> None:
        super().__init__(device)
        self.network, self.traits, self.layers, self.edges = network, traits, layers, edges

    @classmethod
    def train(cls, training: Training) -> Weights | None:
        settings, device, graph = training.settings, training.trainer.device, training.view.graph
        if not settings.pathnet or training.trainer.is_stopping():  # untrained, its attention would mislead
            return None
        traits, stopping = Traits.learn(graph.entities), training.validation.stopping
        network = _build_network(graph, traits, settings).to(device)

        def validate() -> float:
            scorer = cls(network, traits, settings.path_layers, settings.path_edges, device)
            return mean_reciprocal_rank(scorer, training.view, stopping)

        train(network, traits, training, validate if stopping else None)
        return Weights(network.state_dict() | {"knots": torch.from_numpy(traits.knots)}, traits.names)

    @classmethod
    def restore(cls, weights: Weights, setup: Setup) -> Self:
        settings = setup.settings
        traits = Traits.of(setup.graph.entities, weights.features, weights.tensors["knots"].numpy())
        network = _build_network(setup.graph, traits, settings)
        load_network(network, weights, UNMET_SPREAD, setup.device)
        return cls(network, traits, settings.path_layers, settings.path_answer_edges, setup.device)

    def score(self, graph: GraphView, query: Query, candidates: Which = EVERYONE) -> Tensor:
        size = block_size(self.device, QUESTIONS_PER_BLOCK, self.layers * self.edges * 256)
        blocks = np.split(query.entities, range(size, len(query.given), size))
        return torch.cat(
            [self._scores(graph, given, query.directed_relation, candidates) for given in blocks]
        )

    def score_without(
        self, graph: GraphView, query: Query, candidates: Numbers, removals: Removals
    ) -> Tensor:
        starts = range(0, len(removals), REMOVALS_PER_BLOCK)
        blocks = (removals[start : start + REMOVALS_PER_BLOCK] for start in starts)
        return torch.cat([self._scores_without(graph, query, candidates, block) for block in blocks])

    def trace(self, graph: GraphView, query: Query, answer: int) -> Trace:
        (score, attention), index = self._attend(graph, query, [answer]), graph.index
        by_edge = attention.by_edge(answer)
        used = attention.edge[by_edge > 0]
        facts, first, fact_of = np.unique(index.fact[used], return_index=True, return_inverse=True)
        by_fact = np.zeros((len(facts) + 1, self.layers), np.float32)  # the last row is for all other facts
        np.add.at(by_fact, (fact_of, attention.layer[by_edge > 0]), by_edge[by_edge > 0])

        ends = graph.edges_around([*query.given, answer])
        edges = ends + index.edges.take(used[first][~np.isin(facts, ends.facts)])
        rows = pd.Index(facts).get_indexer(pd.Index(edges.facts[:, 0]))
        paths = [_traced(index, *path) for path in _distinct(index, attention.paths(answer))[:PATHS_TRACED]]
        return Trace(score, edges, by_fact[rows, :, None], paths=paths, flows=True)

    def reasons(self, graph: GraphView, query: Query, answers: Sequence[int]) -> list[str]:
        attention, index = self._attend(graph, query, answers)[1], graph.index

        # A known fact is no reason for itself.
        walks = [
            attention.leaned_on(answer, index.relation, (query.directed_relation,)) for answer in answers
        ]
        return telling_paths(graph, query.directed_relation, answers, walks)

    def _scores(self, graph: GraphView, given: Numbers, relation: int, candidates: Which) -> Tensor:
        walked = self._walk(graph, given, relation)
        if not isinstance(candidates, slice) and len(candidates) <= FEW_CANDIDATES:
            cut, scored = self._forward(
                graph, leading_to(walked, candidates, len(given)), relation, candidates
            )
            return scored.scores[:, upload(cut.others, self.device)]
        cut, scored = self._forward(graph, walked, relation, given)
        times = upload(times_an_answer(graph.relation_counts, np.array([relation])), self.device)
        scores = self.network.prior(scored.question, self._everyone(graph), times)
        return scores.index_copy_(1, upload(cut.entities, self.device), scored.scores)[:, candidates]

    def _scores_without(
        self, graph: GraphView, query: Query, candidates: Numbers, removals: Removals
    ) -> Tensor:
        """Each removal is a question of one batch, about copies of the entities that it meets."""
        relation, walks, met, counts = query.directed_relation, [], list[Numbers](), []
        others = np.empty((len(removals), len(candidates)), np.int64)
        for at, view in enumerate(map(graph.without, removals)):
            walked = leading_to(self._walk(view, query.entities, relation), candidates, 1)
            copy, entities = pd.factorize(np.append(walked.entity, candidates))
            copy, others[at] = np.split(copy + sum(map(len, met)), [len(walked.entity)])
            walks.append(walked._replace(entity=copy))
            met.append(entities)
            counts.append(view.relation_counts[entities])
        traits = replace(self.traits, table=self.traits.table[np.concatenate(met)])
        asked = np.full(len(walks), relation)
        cut = Cut.of(sparse.vstack(counts, "csr"), traits, side_by_side(walks), asked, others.ravel())
        columns = upload(cut.others.reshape(others.shape), self.device)
        return self.network(cut.on(self.device)).scores.gather(1, columns)

    def _walk(self, graph: GraphView, given: Numbers, relation: int) -> Walk:
        return walk(graph, given, np.full(len(given), relation), self.layers, self.edges)

    def _forward(self, graph: GraphView, walked: Walk, relation: int, others: Numbers) -> tuple[Cut, Scored]:
        cut = Cut.of(
            graph.relation_counts, self.traits, walked, np.full(walked.question.max() + 1, relation), others
        )
        return cut, self.network(cut.on(self.device))

    @cached(2)  # the graph that answers read, and one other
    def _everyone(self, graph: GraphView) -> Tensor:
        return self.network.describe(
            Matrix(features_of(graph.relation_counts, self.traits.table), self.device)
        )

    def _attend(self, graph: GraphView, query: Query, answers: Sequence[int]) -> tuple[float, Attention]:
        """The first answer's score, and the attention for all of them."""
        relation, wanted = query.directed_relation, np.array(answers, np.int64)
        walked = leading_to(self._walk(graph, query.entities, relation), wanted, 1)
        cut, scored = self._forward(graph, walked, relation, wanted)
        weights = [each.cpu().numpy() for each in scored.weights()]
        return float(scored.scores[0, cut.others[0]]), Attention(walked, weights)


def _distinct(index: GraphIndex, paths: list[tuple[float, Numbers]]) -> list[tuple[float, Numbers]]:
    """The first of those that differ only in their facts' directions, as paths along borders do."""
    kept: dict[tuple[int, ...], tuple[float, Numbers]] = {}
    for share, edges in paths:
        kept.setdefault((*undirected(index.relation[edges]), *index.edges.neighbour[edges]), (share, edges))
    return list(kept.values())


def _traced(index: GraphIndex, share: float, edges: Numbers) -> TracedPath:
    lead = "This is one of many paths, and" if share < THINLY_SPREAD else "This path"
    words = f"{walk_in_words(index, edges)}. {lead} carries {share_in_words(share)} of the attention."
    return TracedPath(words, index.fact[edges].tolist(), share)


def _build_network(graph: Graph, traits: Traits, settings: LinkSettings) -> PathNet:
    relations = num_directed_relations(graph)
    return PathNet(relations, num_features(traits, relations), settings.path_dim, settings.path_layers)
