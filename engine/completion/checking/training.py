"""Teaching the checker, on copies of the graph in which errors are planted.

An unlikely fact need not be a doubtful one: little is known about most entities. Only by seeing true facts
beside false ones can the checker learn that the lack of evidence is not evidence against.
"""

import math
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ...device import CPU, upload
from ...graph.edges import rows_among
from ...graph.graph import Flags, Numbers, Vectors
from ...graph.view import GraphView
from ...nn.weigher import Weigher
from ...threads import in_threads
from ...training.sampling import batches, step_budget
from ...training.stage import Stage
from ...training.trainer import Trainer
from ..evidence.rulebook import Rulebook
from ..scorer import Weights
from .checker import by_relation, context_of, features_of
from .features import Witnesses

MIN_FACTS = 200  # in a smaller graph, too little is usual for anything to be doubtful
PLANTED_SHARE, MAX_COPIES = 0.04, 12
# What takes an entity's place: that of another fact, any that the relation has there, or any at all.
BY_FACTS, BY_ENTITIES = 0.75, 0.93
AT_THE_TAIL, REPLACING = 0.7, 0.5  # the shares of errors at the tail, and of those whose true fact goes
STEPS, EPOCHS, BATCH_SIZE, LEARNING_RATE, WEIGHT_DECAY = 3000, 60, 256, 0.01, 0.3


def train_checker(view: GraphView, rulebook: Rulebook, errors: int, trainer: Trainer) -> Weights | None:
    """errors: how many to plant in all. None if the graph is too small."""
    facts, random = view.graph.facts[view.index.read], np.random.default_rng(trainer.seed)
    if len(facts) < MIN_FACTS or not errors:
        return None
    whole, count = Witnesses(view, rulebook), min(math.ceil(PLANTED_SHARE * len(facts)), errors)
    names = list(whole.about(facts[:1]).features())
    described = in_threads(partial(context_of, whole, names=names), range(len(view.graph.relations)), CPU)
    contexts, found = np.stack([context for _, context in described]), []
    for _ in trainer.track("Planting errors", range(min(MAX_COPIES, math.ceil(errors / count))), 1.0):
        copy, judged, is_true = _planted(view, count, random)
        read = partial(_features, Witnesses(copy, rulebook), judged, names)
        for own, table in in_threads(read, by_relation(judged), CPU):
            found.append((table, contexts[judged[own, 1]], is_true[own]))
    features, context, truth = (
        upload(np.concatenate(part), trainer.device) for part in zip(*found, strict=True)
    )
    weigher = Weigher(dict.fromkeys(names, 0.0)).to(trainer.device)
    batch = batches(len(truth), BATCH_SIZE, trainer.device)

    def loss(_: int) -> Tensor:
        chosen = next(batch)
        odds = weigher(features[chosen, None], context[chosen])[:, 0]
        return F.binary_cross_entropy_with_logits(odds, truth[chosen].float())

    steps = step_budget(STEPS, len(truth), BATCH_SIZE, EPOCHS)
    # It is brief, and half-taught weights would doubt the wrong facts, so a time limit leaves it alone.
    stage = Stage(
        "Checker",
        steps,
        loss,
        np.inf,
        learning_rate=LEARNING_RATE,
        schedule="cosine",
        weight_decay=WEIGHT_DECAY,
    )
    trainer.run(weigher, stage)
    return Weights(weigher.state_dict() | {"contexts": torch.from_numpy(contexts)}, names)


def _features(witnesses: Witnesses, judged: Numbers, names: list[str], own: Numbers) -> Vectors:
    return features_of(witnesses.about(judged[own]), names)


def _planted(view: GraphView, count: int, random: np.random.Generator) -> tuple[GraphView, Numbers, Flags]:
    """A copy of the view with errors; those, and as many true facts; and which are the true."""
    graph, order = view.graph, random.permutation(np.flatnonzero(view.index.read))
    facts, errors = graph.facts[order], graph.facts[order[:count]]
    end, way = np.where(random.random(count) < AT_THE_TAIL, 2, 0), random.random(count)
    for relation, column in np.unique(np.column_stack([errors[:, 1], end]), axis=0):
        own, seen = (
            np.flatnonzero((errors[:, 1] == relation) & (end == column)),
            facts[facts[:, 1] == relation, column],
        )
        drawn = [random.choice(pool, len(own)) for pool in (seen, np.unique(seen), view.index.size)]
        errors[own, column] = np.choose(np.digitize(way[own], (BY_FACTS, BY_ENTITIES)), drawn)
    errors, origins = np.unique(errors, axis=0, return_index=True)
    is_false = ~rows_among(errors, graph.facts)
    errors, origins = errors[is_false], origins[is_false]
    gone = order[origins[random.random(len(origins)) < REPLACING]]
    # Each true one stands beside an error of its relation, so that no relation is doubted as such.
    others = facts[count:][facts[count:, 1].argsort(kind="stable")]
    wanted = np.bincount(errors[:, 1], minlength=len(graph.relations))
    place = np.arange(len(others)) - np.searchsorted(others[:, 1], others[:, 1])
    judged = np.concatenate([errors, others[place < wanted[others[:, 1]]]])
    return view.dropping(gone).with_facts(errors), judged, np.arange(len(judged)) >= len(errors)
