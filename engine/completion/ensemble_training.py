"""Training a completion model: each scorer alone, then their weights, a check, and the confidence."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from scipy.optimize import minimize

from ..graph.graph import Part
from ..graph.splits import seal_test_part
from ..graph.view import GraphView
from ..io.dataset import Dataset
from ..predictor import BASELINE, COMBINED, EVIDENCE, better_part
from ..threads import in_threads
from ..training.settings import Settings
from ..training.trainer import MIN_BATCHES, Trainer
from .checking.training import train_checker
from .confidence.training import fit_confidence, judged_suggestions
from .ensemble import Ensemble
from .evaluate import Ranked
from .evidence.scorers import rulebook_of
from .hold_out import Batch
from .kbgat.settings import LinkSettings
from .models import COMPLETION_MODELS
from .negatives import Contest, batch_contests, contest_losses
from .predictor import CompletionPredictor, Learned, restore_scorers
from .scorer import Training, Weights

PRIOR = 5.0  # holds each weight within about 0.3 of its start, as those fitted on large graphs are
MIN_ANSWERS = 300  # that are looked at, however little time is left
MIN_CASES = 3  # from which a fallback can be told
ANSWERS_PER_RELATION = 20  # what a held-out relation counts as, beside the prior
WEIGHING_ENDS_AT, CHECKING_ENDS_AT = 0.95, 0.97  # of a time limit


def fit(model: str, dataset: Dataset, settings: Settings, trainer: Trainer) -> CompletionPredictor:
    _, hold_out, features, _ = COMPLETION_MODELS[model]
    whole, graph = seal_test_part(hold_out.split(dataset, trainer.seed))
    validation = hold_out(graph).validation(settings, trainer.seed, trainer.limit)
    training = Training(GraphView.of(graph, Part.TRAIN), validation, settings, trainer)

    trained = _train_scorers(model, training)
    scorers = restore_scorers(model, trained, graph, settings, trainer.device)
    ensemble = Ensemble(scorers, {name: scorer.start_weight for name, scorer in scorers.items()})
    fallback, confidence = None, {}
    if validation.weighing:
        weigh = fit_weights if validation.checking else _unfitted_weights
        ensemble = weigh(ensemble, training)
        ranks = _validation_ranks(ensemble, training)
        if len(ranks[COMBINED]) >= MIN_CASES and (fallback := better_part(ranks)):
            ensemble = replace(ensemble, weights={name: float(name == fallback) for name in scorers})
    if validation.checking:
        batches = _in_time("Confidence", validation.checking, trainer, 1.0)
        held_out, random = GraphView.of(graph, Part.VALID), np.random.default_rng(trainer.seed)
        judged = judged_suggestions(features, ensemble, training.view, batches, held_out, random)
        confidence = {ranker: fit_confidence(found, features) for ranker, found in judged.items()}
    checker = None
    if isinstance(settings, LinkSettings):
        checker = train_checker(training.view, rulebook_of(scorers), settings.planted_errors, trainer)
    learned = Learned(
        trained,
        ensemble.weights,
        fallback,
        confidence,
        weights_for_new=ensemble.weights_for_new,
        checker=checker,
    )
    return CompletionPredictor(model, whole, learned, settings, trainer.device)


def fit_weights(ensemble: Ensemble, training: Training) -> Ensemble:
    """The ensemble with the weights, none below zero, under which the validation answers are likeliest."""
    random, start = np.random.default_rng(training.trainer.seed), np.array(list(ensemble.weights.values()))
    found: list[Contest] = []
    relations = set()

    def scored(batch: Batch) -> np.ndarray:
        logits = ensemble.as_logits(ensemble.predictions(training.view, batch.query, batch.candidates))
        return torch.stack([logits[name] for name in ensemble.weights], 1).cpu().numpy()

    batches = _in_time("Weighing", training.validation.weighing, training.trainer, WEIGHING_ENDS_AT)
    for batch, tables in in_threads(scored, batches, ensemble.device):
        found += batch_contests(batch, tables, start, random)
        relations.add(batch.held_out[0, 1])
    _, features, stands_for = (torch.from_numpy(np.stack(part)).double() for part in zip(*found, strict=True))
    cases = len(found)
    if training.validation.is_of_other_relations:
        cases = min(cases, ANSWERS_PER_RELATION * len(relations))

    def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
        weights = torch.tensor(values, requires_grad=True)
        loss = cases * contest_losses(features @ weights, stands_for).mean()
        loss += PRIOR * (weights - torch.from_numpy(start)).square().sum()
        return loss.item(), torch.autograd.grad(loss, weights)[0].numpy()

    def fitted(counts: np.ndarray) -> dict[str, float]:
        bounds = [(0, None if counted else 0) for counted in counts]
        best = minimize(loss_and_gradient, start * counts, jac=True, bounds=bounds).x
        # With nothing to learn from, as in pure noise, all can come to zero. The scores would then all tie.
        return dict(zip(ensemble.weights, (best if best.any() else start * counts).tolist(), strict=True))

    needs_no_vectors = np.array([not scorer.is_papers_model for scorer in ensemble.scorers.values()])
    return replace(
        ensemble, weights=fitted(np.ones(len(start), bool)), weights_for_new=fitted(needs_no_vectors)
    )


def _unfitted_weights(ensemble: Ensemble, training: Training) -> Ensemble:
    """A fit to a few answers would follow their noise. They only rule out what loses to the baseline."""
    mrr = {name: (1 / ranks).mean() for name, ranks in _validation_ranks(ensemble, training).items()}
    kept = [name for name in mrr if name == EVIDENCE or mrr[name] >= mrr[BASELINE]]
    weights = {name: weight if name in kept else 0.0 for name, weight in ensemble.weights.items()}
    # The evidence is untrained too, and then underrates frequent answers.
    return replace(ensemble, weights=weights | {BASELINE: 1.0})


def _train_scorers(model: str, training: Training) -> dict[str, Weights]:
    scorers = COMPLETION_MODELS[model].scorers
    trained = {scorer.name: scorer.train(training) for scorer in scorers if scorer.is_distributed}
    training.trainer.processes.part_ways()
    trained |= {scorer.name: scorer.train(training) for scorer in scorers if not scorer.is_distributed}
    return {name: weights for name, weights in trained.items() if weights is not None}


def _validation_ranks(ensemble: Ensemble, training: Training) -> dict[str, np.ndarray]:
    """By ranker, the rank of each case, which is an answer or else a held-out relation."""
    batches = training.validation.checking or training.validation.weighing
    checked = _in_time("Checking", batches, training.trainer, CHECKING_ENDS_AT)
    ranked = Ranked.of(ensemble.predictions, training.view, checked, ensemble.device)
    reciprocal = pd.DataFrame({name: 1 / ranks.numpy() for name, ranks in ranked.ranks.items()})
    if training.validation.is_of_other_relations:
        reciprocal = reciprocal.groupby(ranked.held_out[:, 1]).mean()
    return {name: 1 / reciprocal[name].to_numpy() for name in ranked.ranks}


def _in_time(task: str, batches: Sequence[Batch], trainer: Trainer, ends_at: float) -> Iterator[Batch]:
    answers = 0
    for done, batch in enumerate(trainer.track(task, batches), 1):
        yield batch
        answers += len(batch.held_out)
        if answers >= MIN_ANSWERS and done >= MIN_BATCHES and not trainer.has_time(ends_at):
            break
