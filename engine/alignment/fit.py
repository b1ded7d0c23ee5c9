"""Training NMN: the GCN on seed links, then matching, with the neighbour sampler in between."""

from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from ..errors import LinkLensError
from ..graph.dataset import Dataset
from ..graph.graph import GraphPair, Part
from ..graph.splits import split_links
from ..models.nmn import Comparison, Sample
from ..models.operations import rows
from ..training.loop import Stage, Trainer
from ..training.sampling import batches
from .evaluate import measure
from .names import name_vectors
from .predictor import AlignmentPredictor
from .rankers import AlignmentRanker, DistanceRanker, NameRanker, NmnRanker, build_network
from .settings import AlignmentSettings
from .structure import Structure, edges_of, top_neighbours

MIN_LINKS = 10
CANDIDATE_TEMPERATURE = 0.1
SAMPLER_NEIGHBOURS = (
    50  # the sampler's loss reads an entity's most likely neighbours; a hub's others weigh little
)


def fit(dataset: Dataset, settings: AlignmentSettings, trainer: Trainer) -> AlignmentPredictor:
    pair = dataset.pair_for("nmn")
    if len(pair.links) < MIN_LINKS:
        skipped = dataset.report.skipped
        cause = f" ({skipped[-1].file}, line {skipped[-1].line}: {skipped[-1].reason})" if skipped else ""
        raise LinkLensError(
            f"NMN needs at least {MIN_LINKS} known pairs and has {len(pair.links)}{cause}. "
            "Give --links, a table of source and target."
        )
    pair = split_links(pair, trainer.seed)
    # Rounded now as the checkpoint will round them, so that a reloaded model gives the same scores.
    names = torch.as_tensor(name_vectors(pair, dataset.names, settings, trainer.seed)).half().float()
    # A checkpoint is for sharing, so it keeps a vector file's name and not where the file lay.
    settings = replace(settings, names=Path(settings.names).name, dim=names.shape[1])
    training = AlignmentTraining(pair, names, settings, trainer)
    training.pretrain()
    training.train_matching()
    return AlignmentPredictor(pair, training.network, names, settings, trainer.device)


class AlignmentTraining:
    def __init__(self, pair: GraphPair, names: Tensor, settings: AlignmentSettings, trainer: Trainer) -> None:
        self.pair, self.settings, self.trainer = pair, settings, trainer
        self.device = device = trainer.device
        self.network = build_network(names, settings).to(device)
        self.network.entities.requires_grad_(settings.tune_names)
        self.structure = Structure(pair, device)
        self.graph = self.structure.adjacency()
        seeds = pair.part(Part.TRAIN)
        seeds[:, 1] += pair.offset
        self.seeds = torch.as_tensor(seeds, device=device)
        self.sides = torch.arange(pair.num_entities, device=device).tensor_split([pair.offset])
        self.batches = batches(len(seeds), settings.batch_size, device)
        self.negatives: list[Tensor] = []
        self.frozen_vectors: Tensor | None = None

    def pretrain(self) -> None:
        def validate() -> float:
            return self._validate(DistanceRanker(self.network.encode(self.graph)))

        settings = self.settings
        stage = Stage(
            "NMN structure",
            settings.pretraining_steps,
            self.pretraining_loss,
            0.7,
            validate,
            None,
            settings.pretraining_rate,
        )
        self.trainer.run(self.network, stage)

    def train_matching(self) -> None:
        def validate() -> float:
            return self._validate(NmnRanker(self.network, self.structure, self.settings.sample_size))

        if not self.settings.end_to_end:
            self.frozen_vectors = self.network.encode(self.graph).detach()
        self.trainer.run(
            self.network, Stage("NMN matching", self.settings.steps, self.matching_loss, 1.0, validate)
        )

    def pretraining_loss(self, step: int) -> Tensor:
        vectors = self.network.encode(self.graph)
        if step % self.settings.refresh_every == 0:
            self.negatives = self._nearest(NameRanker(vectors.detach()), self.seeds, self.settings.negatives)[
                0
            ]
        # One lookup, because each makes a gradient the size of the whole table.
        looked_up = rows(vectors, torch.cat([self.seeds, *self.negatives], 1))
        source, target, for_source, for_target = looked_up.split(
            [1, 1, *(n.shape[1] for n in self.negatives)], 1
        )
        wrong = torch.cat([_l1(source, for_source), _l1(target, for_target)], 1)
        return self._hinge(_l1(source, target), wrong)

    def matching_loss(self, step: int) -> Tensor:
        settings, network = self.settings, self.network
        vectors = network.encode(self.graph) if self.frozen_vectors is None else self.frozen_vectors
        seeds = self.seeds[next(self.batches)]
        if step % settings.refresh_every == 0:
            # Choosing neighbours has no gradient, so the sampler learns from a loss of its own.
            self._sampler_loss(vectors.detach(), seeds).backward(inputs=[network.sampler])
        with torch.no_grad():
            wrong_targets, wrong_sources = self._draw_candidates(vectors, seeds)
            graph = edges_of(self.graph, torch.cat([seeds, wrong_targets, wrong_sources], 1))
            priority = _with_gumbel_noise(network.sampling_weights(vectors, graph).log())
            sample = top_neighbours(
                graph, priority, torch.ones_like(priority), settings.sample_size, len(vectors)
            )
        source, target = seeds[:, :1], seeds[:, 1:]
        for_source = self._compare(vectors, sample, source, torch.cat([target, wrong_targets], 1)).distance
        for_target = self._compare(vectors, sample, wrong_sources, target).distance
        return self._hinge(for_source[:, :1], torch.cat([for_source[:, 1:], for_target], 1))

    def _sampler_loss(self, vectors: Tensor, seeds: Tensor) -> Tensor:
        graph = edges_of(self.graph, seeds)
        weights = self.network.sampling_weights(vectors, graph)
        sample = top_neighbours(graph, weights, weights, SAMPLER_NEIGHBOURS, len(vectors))
        return self._compare(vectors, sample, seeds[:, 0], seeds[:, 1]).neighbourhood_distance.mean()

    def _compare(self, vectors: Tensor, sample: Sample, sources: Tensor, targets: Tensor) -> Comparison:
        """The network's comparison, with gates computed only for the entities that it reads."""
        ours, theirs = sample.of(sources), sample.of(targets)
        groups = (sources, targets, ours.neighbours, theirs.neighbours)
        read, places = torch.cat([group.flatten() for group in groups]).unique(return_inverse=True)
        sources, targets, our_places, their_places = (
            part.view_as(group)
            for part, group in zip(places.split([g.numel() for g in groups]), groups, strict=True)
        )
        vectors = rows(vectors, read)
        samples = (Sample(our_places, ours.weights), Sample(their_places, theirs.weights))
        return self.network(vectors, self.network.gate_terms(vectors), (sources, targets), samples)

    def _draw_candidates(self, vectors: Tensor, seeds: Tensor) -> list[Tensor]:
        """Wrong partners for each side of the seeds, drawn by softmax(−distance)."""
        drawn = []
        for entities, scores in zip(
            *self._nearest(DistanceRanker(vectors), seeds, self.settings.candidates), strict=True
        ):
            count = min(self.settings.training_candidates, entities.shape[1])
            drawn.append(
                entities.gather(1, _with_gumbel_noise(scores / CANDIDATE_TEMPERATURE).topk(count).indices)
            )
        return drawn

    def _nearest(
        self, ranker: AlignmentRanker, seeds: Tensor, count: int
    ) -> tuple[list[Tensor], list[Tensor]]:
        """The nearest wrong partners, and their scores, for the seeds' sources and then their targets."""
        nearest, their_scores = [], []
        for side, other in ((0, 1), (1, 0)):
            entities, scores = ranker.best(seeds[:, side], self.sides[other], count + 1)
            scores, kept = scores.masked_fill(entities == seeds[:, other, None], -torch.inf).topk(
                entities.shape[1] - 1
            )
            nearest.append(entities.gather(1, kept))
            their_scores.append(scores)
        return nearest, their_scores

    def _hinge(self, right: Tensor, wrong: Tensor) -> Tensor:
        return F.relu(right - wrong + self.settings.margin).mean()

    def _validate(self, ranker: AlignmentRanker) -> float:
        # Against every target: narrowing them would tell training which entities have partners.
        return measure(ranker, self.pair, self.pair.part(Part.VALID), self.settings.candidates)["mrr"]


def _l1(first: Tensor, second: Tensor) -> Tensor:
    return (first - second).abs().sum(-1)


def _with_gumbel_noise(logits: Tensor) -> Tensor:
    """The top k of these are a draw without replacement from softmax(logits)."""
    return logits - torch.empty_like(logits).exponential_().log()
