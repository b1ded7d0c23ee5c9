"""Matching newer graphs with the weights that a model has. Only the matches are worked out again."""

from dataclasses import replace

import numpy as np
import torch

from ..errors import LinkLensError
from ..graph.attributes import AUXILIARY
from ..graph.changes import merged
from ..graph.graph import Graph, GraphPair, Numbers, Part
from ..io.dataset import Dataset, NameSources
from ..training.trainer import Trainer
from .ensemble import Contenders
from .evidence.attributes import AttributeEvidence
from .evidence.comparisons import Comparisons, RunnersUp
from .evidence.names import NameIndex
from .evidence.neighbours import Anchors, NeighbourEvidence
from .evidence.types import TypeEvidence
from .evidence.values import NOTHING
from .evidence.weighing import GraphEvidence, PairEvidence
from .fit import names_or_outlines
from .names import NameVectors, read_names
from .nmn.ranker import NmnRanker, build_network
from .nmn.structure import Structure
from .pairs import distinct
from .predictor import AlignmentPredictor
from .self_training import RuledOut, Weighed, self_train

ROUNDS = 1  # the first finds the new entities' matches, and the next lets those speak for their neighbours


def reading(old: AlignmentPredictor, read: Dataset, add: bool, trainer: Trainer) -> AlignmentPredictor:
    """One graph takes the place of the source graph, or adds to it. A pair does so for both."""
    pair, settings, device = _merged(old.pair, read.content, add), old.settings, old.device
    structure, seeds = Structure(pair, device), pair.joint(Part.TRAIN)
    names = _names(old, pair, read.names, trainer)
    index = names and NameIndex(pair, names)
    template = _with_weights_of(old.learned.evidence, pair, index, settings.has_meanings)

    def weigh(neighbours: NeighbourEvidence, matched: Anchors, _: Numbers) -> Weighed:
        evidence = replace(template, neighbours=neighbours)
        pairs = distinct(evidence.candidate_pairs(pair.sides), matched.pairs)
        return Weighed(evidence, pairs, evidence.scores(pairs))

    anchors = old.learned.evidence.neighbours.anchors.pairs - np.array([0, old.pair.offset])
    start = _found_again(anchors, old.pair, pair)
    start = start[(start >= 0).all(axis=1) & (start < [len(pair.sources), len(pair.targets)]).all(axis=1)]
    start = start + np.array([0, pair.offset])
    start = np.concatenate([seeds, start[~np.isin(start, seeds).any(axis=1)]])
    auxiliary = index.clear_matches(pair.auxiliaries, device)[0] if index else start[:0]
    grown, _ = self_train(weigh, pair, structure, start, auxiliary, RuledOut(), ROUNDS, trainer)

    vectors = torch.as_tensor(names_or_outlines(names, structure, seeds, settings.dim))
    network = build_network(vectors, settings)
    network.load_state_dict(old.network.state_dict() | {"entities": vectors})
    nmn = NmnRanker(network.to(device).eval().requires_grad_(False), structure, settings)
    contenders = Contenders.chosen(pair, grown.pairs, grown.parts, nmn.score_pairs, pair.sides, seeds)
    learned = replace(old.learned, evidence=grown.evidence, contenders=contenders)
    return AlignmentPredictor(pair, nmn, vectors, learned, settings)


def _merged(old: GraphPair, new: Graph | GraphPair, add: bool) -> GraphPair:
    def offered_first(graph: Graph) -> Graph:
        is_auxiliary = np.isin(np.arange(len(graph.entities)), graph.entities.descriptions.marked(AUXILIARY))
        return graph.taking(is_auxiliary.argsort(kind="stable"))

    if isinstance(new, Graph):
        pair, given = replace(old, source=offered_first(merged(old.source, new, add))), [old]
    else:
        source, target = merged(old.source, new.source, add), merged(old.target, new.target, add)
        pair = replace(old, source=offered_first(source), target=offered_first(target))
        given = [old, replace(new, parts=np.full_like(new.parts, Part.TRAIN))]
    links, parts = np.empty((0, 2), np.int64), np.empty(0, np.int64)
    for each in given:  # A link that the model has stays as it is, and keeps its entities from new links.
        found = _found_again(each.links, each, pair)
        is_taken = [np.isin(found[:, side], links[:, side]) for side in pair.exclusive_sides]
        kept = (found >= 0).all(axis=1) & ~np.any(is_taken, axis=0)
        links, parts = np.concatenate([links, found[kept]]), np.append(parts, each.parts[kept])
    curated = _found_again(old.curated, old, pair)
    return replace(pair, links=links, parts=parts, curated=curated[(curated >= 0).all(axis=1)])


def _found_again(links: Numbers, old: GraphPair, new: GraphPair) -> Numbers:
    """The links in the new pair's numbers, with -1 for an entity that is gone."""
    sides = zip((old.source, old.target), (new.source, new.target), links.T.tolist(), strict=True)
    columns = [
        [now.entities.number_of.get(then.entities.ids[at], -1) for at in own] for then, now, own in sides
    ]
    return np.array(columns, np.int64).T


def _names(
    old: AlignmentPredictor, pair: GraphPair, sources: NameSources, trainer: Trainer
) -> NameVectors | None:
    if old.settings.names not in ("chars", "multilingual", "none") or old.settings.tune_names:
        raise LinkLensError(
            "This model's name vectors came from a file or were tuned, so a new entity cannot get one.",
            "Train again on the newer data.",
        )
    index = old.learned.evidence.names
    translations = dict(
        zip(old.pair.source.entities.ids, index.names.translations if index else (), strict=False)
    )
    return read_names(
        pair, replace(sources, translations=translations | sources.translations), old.settings, trainer
    )


def _with_weights_of(
    old: PairEvidence, pair: GraphPair, names: NameIndex | None, has_meanings: bool
) -> PairEvidence:
    """The evidence about the new pair, but for its neighbours."""
    shared = replace(old, names=names, types=TypeEvidence(pair))
    if isinstance(shared, AttributeEvidence):
        comparisons = Comparisons.of(pair, names, has_meanings)
        ours, theirs = comparisons.values.columns
        fields = [
            field for field in shared.comparisons.fields if field.source in ours and field.target in theirs
        ]
        comparisons = replace(comparisons, fields=fields)
        pairs = comparisons.candidate_pairs(pair.sides)
        likeness = comparisons.features(pairs, NOTHING)[:, comparisons.main_columns]
        return replace(
            shared, comparisons=comparisons, runners_up=RunnersUp.among(pairs, likeness, pair.num_entities)
        )
    assert isinstance(shared, GraphEvidence)
    crowding = names.clear_matches(pair.sides, old.device)[1] if names else shared.crowding
    return replace(shared, crowding=crowding)
