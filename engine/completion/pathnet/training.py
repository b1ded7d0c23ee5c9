"""Training the path network, on facts that are hidden before any subgraph is cut.

Cut with a fact still in it, a subgraph would give the answer away merely by reaching it.
"""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ...device import core_spared, upload
from ...graph.edges import directed
from ...graph.graph import Flags, Graph, Numbers, Part, Vectors
from ...graph.mirrors import Mirrors
from ...nn.ops import answer_loss
from ...nn.pathnet import PathNet
from ...training.stage import Stage
from ..kbgat.settings import LinkSettings
from ..scorer import Training
from .features import Traits
from .subgraphs import Cut, walk

HIDDEN_SHARE, MAX_HIDDEN = 1 / 16, 2000  # of the facts, at one time
HIDDEN_ALONE = 1 / 8  # of mirrored facts, since a file may lack one of the two
EASY = 1 / 4  # as often is a fact asked for if its mirror stays in sight, and gives it away
MAX_REJECTED = 1 / 8  # of the questions
MIN_EXPECTED = 5  # validation facts, from which it can be told how they were held out
SAMPLED = 512  # entities, which stand for those that no walk of a batch reached
MIN_STEPS, VALIDATIONS = 300, 3  # it has no entity's vector to overfit, so it needs few checks
WARM_UP, WEIGHT_DECAY, VECTOR_SPEED = 0.03, 0.01, 4.0
VECTORS = ("questions", "features", "relations", "asks", "keys", "biases", "by_likeness", "by_fan_out")
ENDS_AT = 0.58  # of a time limit


class Example(NamedTuple):
    """A batch of questions."""

    cut: Cut
    answer: Numbers  # as a place among the cut's entities
    is_right: Flags  # false for a rejected fact
    stands_for: Vectors  # [questions, entities], logged: for how many negatives each entity counts


class Examples:
    def __init__(self, training: Training, traits: Traits) -> None:
        self.view, self.traits = training.view, traits
        self.settings: LinkSettings = training.settings
        self.batch_size = training.trainer.processes.share(self.settings.path_batch_size)
        graph = self.view.graph
        self.facts, self.group = np.flatnonzero(self.view.index.read), held_out_together(graph)
        mirrors, chances = Mirrors(graph.facts[self.facts]), np.ones(len(self.facts))
        own, other = self.group[self.facts[mirrors.pairs]].T
        chances[mirrors.pairs[own != other, 0]] = EASY
        self.chances, self.known, self.alone = chances / chances.sum(), self.view.index, 0.0
        if graph.readable.all():  # the split is ours, and answers will read what it holds out
            self.known = self.view.with_facts(mirrors.missing()).index
            self.alone = HIDDEN_ALONE

    def draw(self, random: np.random.Generator) -> Iterator[Example]:
        count = min(math.ceil(HIDDEN_SHARE * len(self.facts)), MAX_HIDDEN)
        while True:
            asked = random.choice(self.facts, count, replace=False, p=self.chances)
            together = np.isin(self.group, self.group[asked[random.random(count) >= self.alone]])
            graph = self.view.without(np.append(asked, np.flatnonzero(together)))
            rejected = random.permutation(graph.graph.rejected)[: math.ceil(MAX_REJECTED * count)]
            questions = np.concatenate([directed(graph.graph.facts[asked]), directed(rejected)])
            questions = random.permutation(
                np.column_stack([questions, np.arange(len(questions)) < 2 * count])
            )
            for batch in np.array_split(questions, math.ceil(len(questions) / self.batch_size)):
                given, relation, answer, is_right = batch.T.copy()
                walked = walk(graph, given, relation, self.settings.path_layers, self.settings.path_edges)
                others = np.append(answer, random.integers(graph.index.size, size=SAMPLED))
                cut = Cut.of(graph.relation_counts, self.traits, walked, relation, others)
                yield self._example(cut, given, is_right > 0)

    def _example(self, cut: Cut, given: Numbers, is_right: Flags) -> Example:
        answer, sampled = np.split(cut.others, [len(given)])
        stands_for = np.zeros((len(given), len(cut.entities)), np.float32)
        stands_for[:, sampled] = np.log1p((self.known.size - len(cut.entities)) / SAMPLED)
        stands_for[cut.walk.question, cut.row] = 0
        question, edge = self.known.along(given, cut.asked, np.full(len(given), np.inf, np.float32))
        right = pd.Index(cut.entities).get_indexer(pd.Index(self.known.edges.neighbour[edge]))
        stands_for[question[right >= 0], right[right >= 0]] = -np.inf
        stands_for[np.arange(len(given)), answer] = 0
        return Example(cut, answer, is_right, stands_for)


def held_out_together(graph: Graph) -> Numbers:
    """For each fact, a group: all facts between two entities, or a fact with its mirrors, or the fact alone.

    It is the widest that the validation part keeps whole, so that training asks what validation does.
    """
    ends = np.sort(graph.facts[:, ::2], axis=1)
    is_training, is_valid = graph.parts == Part.TRAIN, graph.parts == Part.VALID
    for group in (pd.factorize(ends @ [len(graph.entities), 1])[0], Mirrors(graph.facts).groups()):
        in_training = np.bincount(group, is_training)[group]
        expected = (in_training[is_training] > 1).mean() * is_valid.sum()
        if expected >= MIN_EXPECTED and (in_training[is_valid] > 0).sum() < expected / 10:
            return group
    return np.arange(len(graph.facts))


def train(network: PathNet, traits: Traits, training: Training, validate: Callable[[], float] | None) -> None:
    settings, device, examples = training.settings, training.trainer.device, Examples(training, traits)
    drawn: Iterator[Example] = iter(())

    def ahead(random: np.random.Generator) -> Iterator[Example]:
        """The next subgraphs are cut while the network learns from these."""
        source = examples.draw(random)
        coming = cutter.submit(next, source)
        while True:
            ready, coming = coming, cutter.submit(next, source)
            yield ready.result()

    def loss(step: int) -> Tensor:
        nonlocal drawn
        if step == 0:  # torch's seed differs between processes, and after resuming
            drawn = ahead(np.random.default_rng(int(torch.randint(2**62, ()))))
        cut, answer, is_right, stands_for = next(drawn)
        scores = network(cut.on(device)).scores
        return answer_loss(
            scores + upload(stands_for, device), upload(answer, device), upload(is_right, device)
        )

    wanted = math.ceil(settings.path_epochs * 2 * len(examples.facts) / settings.path_batch_size)
    stage = Stage(
        "Path network",
        min(settings.path_steps, max(wanted, MIN_STEPS)),
        loss,
        ENDS_AT,
        validate,
        learning_rate=settings.path_learning_rate,
        schedule="cosine",
        validations=min(settings.validations, VALIDATIONS),
        weight_decay=WEIGHT_DECAY,
        speeds={name: VECTOR_SPEED for name in network.state_dict() if name.endswith(VECTORS)},
        warm_up=WARM_UP,
        divided=True,
    )
    with core_spared(), ThreadPoolExecutor(1) as cutter:
        training.trainer.run(network, stage)
