"""Training NMN: the GCN on seed links, then matching, with the neighbour sampler in between."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from ...graph.graph import Numbers
from ...metrics import summarise
from ...nn.nmn import Comparison, Sample
from ...nn.ops import rows, rows_needed
from ...training.sampling import batches
from ...training.stage import Stage
from ...training.trainer import Trainer
from ..evaluate import ranks_of_partners
from ..rankers import AlignmentRanker, DistanceRanker
from ..settings import AlignmentSettings
from .ranker import NmnRanker, build_network, sampling_weights
from .structure import Structure, edges_for, top_neighbours

SAMPLER_NEIGHBOURS = 50  # its loss reads an entity's most likely neighbours; a hub's others weigh little
MAX_CHECKS = 1000


class AlignmentTraining:
    def __init__(
        self,
        structure: Structure,
        sides: Sequence[Numbers],
        names: Tensor,
        seeds: Numbers,
        checks: Numbers,
        rejected: Numbers,
        settings: AlignmentSettings,
        trainer: Trainer,
    ) -> None:
        """seeds, checks: the links to learn from and to validate on. rejected: pairs known to be wrong."""
        self.structure, self.settings, self.trainer = structure, settings, trainer
        device = trainer.device
        self.network = build_network(names, settings).to(device)
        self.network.entities.requires_grad_(settings.tune_names)
        if settings.divided_channels:
            self.network.divide_channels()
        self.graph = structure.adjacency()
        self.seeds = torch.as_tensor(seeds, device=device)
        self.checks = torch.as_tensor(checks[:MAX_CHECKS], device=device)
        self.rejected = torch.as_tensor(rejected, device=device)
        self.sides = [torch.as_tensor(side, device=device) for side in sides]
        self.pretraining_batches = batches(
            len(seeds), trainer.processes.share(min(len(seeds), settings.pretraining_batch_size)), device
        )
        self.batches = batches(len(seeds), trainer.processes.share(settings.batch_size), device)
        self.negatives: list[tuple[Tensor, Tensor]] = []
        self.frozen_vectors: Tensor | None = None

    def pretrain(self) -> None:
        settings = self.settings
        validate = self._validator(
            lambda: DistanceRanker(self.network.encode(self.graph), settings.candidates, settings.shortlist)
        )
        steps, rate = settings.pretraining_steps, settings.pretraining_rate
        stage = Stage("NMN structure", steps, self.pretraining_loss, 0.8, validate, None, rate, divided=True)
        self.trainer.run(self.network, stage)

    def train_matching(self) -> None:
        if not self.settings.end_to_end:
            self.frozen_vectors = self.network.encode(self.graph).detach()
        validate = self._validator(lambda: NmnRanker(self.network, self.structure, self.settings))
        stage = Stage("NMN matching", self.settings.steps, self.matching_loss, 1.0, validate, divided=True)
        self.trainer.run(self.network, stage)

    def pretraining_loss(self, step: int) -> Tensor:
        vectors = self._encode()
        if step % self.settings.refresh_every == 0:
            self.negatives = self._nearest(vectors, self.settings.negatives)
        batch = next(self.pretraining_batches)
        wrong = [entities[batch] for entities, _ in self.negatives]
        # One lookup, because each makes a gradient the size of the whole table.
        looked_up = rows(vectors, torch.cat([self.seeds[batch], *wrong], 1))
        source, target, for_source, for_target = looked_up.split([1, 1, *(n.shape[1] for n in wrong)], 1)
        right = _l1(source, target)
        loss = self._hinge(right, torch.cat([_l1(source, for_source), _l1(target, for_target)], 1))
        if not len(self.rejected):
            return loss
        # A rejected pair has no partner to compare with, so it is held farther apart than the usual seed.
        apart = _l1(*rows(vectors, self.rejected).unbind(1))
        return loss + self._hinge(right.mean().detach(), apart) * min(1, len(apart) / len(self.seeds))

    def matching_loss(self, step: int) -> Tensor:
        settings, network = self.settings, self.network
        vectors = self._encode() if self.frozen_vectors is None else self.frozen_vectors
        batch = next(self.batches)
        seeds = self.seeds[batch]
        if step % settings.refresh_every == 0:
            if step == 0 or settings.end_to_end:
                self.negatives = self._nearest(vectors, settings.candidates)
            if settings.learned_sampling:
                # Choosing neighbours has no gradient, so the sampler learns from a loss of its own.
                self._sampler_loss(vectors.detach(), seeds).backward(inputs=[network.sampler])
        with torch.no_grad():
            wrong_targets, wrong_sources = self._draw_candidates(batch)
            sample = self._draw_neighbours(vectors, torch.cat([seeds, wrong_targets, wrong_sources], 1))
        source, target = seeds[:, :1], seeds[:, 1:]
        for_source = self._compare(vectors, sample, source, torch.cat([target, wrong_targets], 1)).distance
        for_target = self._compare(vectors, sample, wrong_sources, target).distance
        return self._hinge(for_source[:, :1], torch.cat([for_source[:, 1:], for_target], 1))

    def _encode(self) -> Tensor:
        with self.trainer.quick_products():
            return self.network.encode(self.graph)

    def _sampler_loss(self, vectors: Tensor, seeds: Tensor) -> Tensor:
        graph = edges_for(self.graph, seeds, len(vectors))
        weights = self.network.sampling_weights(vectors, graph)
        sample = top_neighbours(graph, weights, weights, SAMPLER_NEIGHBOURS, len(vectors))
        return self._compare(vectors, sample, seeds[:, 0], seeds[:, 1]).neighbourhood_distance.mean()

    def _compare(self, vectors: Tensor, sample: Sample, sources: Tensor, targets: Tensor) -> Comparison:
        """The network's comparison, with gates computed only for the entities that it reads."""
        ours, theirs = sample.of(sources), sample.of(targets)
        groups = (sources, targets, ours.neighbours, theirs.neighbours)
        read, places = rows_needed(torch.cat([group.flatten() for group in groups]), len(vectors))
        sources, targets, our_places, their_places = (
            part.view_as(group)
            for part, group in zip(places.split([g.numel() for g in groups]), groups, strict=True)
        )
        vectors = rows(vectors, read)
        samples = (Sample(our_places, ours.weights), Sample(their_places, theirs.weights))
        with self.trainer.quick_products():
            return self.network(vectors, self.network.gate_terms(vectors), (sources, targets), samples)

    def _draw_neighbours(self, vectors: Tensor, centres: Tensor) -> Sample:
        graph = edges_for(self.graph, centres, len(vectors))
        priority = _with_gumbel_noise(sampling_weights(self.network, vectors, graph, self.settings).log())
        return top_neighbours(
            graph, priority, torch.ones_like(priority), self.settings.sample_size, len(vectors)
        )

    def _draw_candidates(self, batch: Tensor) -> list[Tensor]:
        """Wrong partners for each side of these seeds, drawn by softmax(−distance)."""
        drawn = []
        for entities, scores in self.negatives:
            count = min(self.settings.training_candidates, entities.shape[1])
            logits = scores[batch] / self.settings.candidate_temperature
            chosen = _with_gumbel_noise(logits).topk(count).indices
            drawn.append(entities[batch].gather(1, chosen))
        return drawn

    def _nearest(self, vectors: Tensor, count: int) -> list[tuple[Tensor, Tensor]]:
        """The nearest wrong partners, and their scores, for the seeds' sources and then their targets."""
        found, ranker = [], DistanceRanker(vectors.detach(), count + 1, self.settings.shortlist)
        for side, other in ((0, 1), (1, 0)):
            entities, scores = ranker.best(self.seeds[:, side], self.sides[other])
            is_partner = entities == self.seeds[:, other, None]
            scores, kept = scores.masked_fill(is_partner, -torch.inf).topk(entities.shape[1] - 1)
            found.append((entities.gather(1, kept), scores))
        return found

    def _hinge(self, right: Tensor, wrong: Tensor) -> Tensor:
        return F.relu(right - wrong + self.settings.margin).mean()

    def _validator(self, ranker: Callable[[], AlignmentRanker]) -> Callable[[], float] | None:
        def validate() -> float:
            # Against every target: narrowing them would tell training which entities have partners.
            lists = ranker().best(self.checks[:, 0], self.sides[1])
            return summarise([ranks_of_partners(*lists, self.checks[:, 1], len(self.sides[1]))])["mrr"]

        return validate if len(self.checks) else None


def _l1(first: Tensor, second: Tensor) -> Tensor:
    return (first - second).abs().sum(-1)


def _with_gumbel_noise(logits: Tensor) -> Tensor:
    """The top k of these are a draw without replacement from softmax(logits)."""
    return logits - torch.empty_like(logits).exponential_().log()
