"""After KBGAT: mining the rules, weighing them beside it, and calibrating the confidence."""

import math

import numpy as np
import torch

from ...graph.edges import directed
from ...graph.graph import Graph, Numbers, Part, Vectors
from ...graph.view import Layout
from ...training.trainer import Trainer
from ..calibration import fit_confidence, judged_suggestions
from ..evidence.rulebook import Rulebook, mine
from .blend import Blend, Lessons, lessons_of, train_blend
from .encoded import EncodedGraph
from .evaluate import question_batches
from .known import KnownFacts
from .learned import Learned
from .rankers import KbgatRanker, Rankers, Weights
from .settings import LinkSettings

MIN_VALIDATION_FACTS = 20
CALIBRATION_QUESTIONS = 1500
RULES_END_AT, LESSONS_END_AT, BLEND_ENDS_AT = 0.8, 0.9, 0.93  # of a time limit


def fit_evidence(graph: Graph, encoded: EncodedGraph, settings: LinkSettings, trainer: Trainer) -> Learned:
    """With too few validation facts, the weights stay at their defaults and there is no confidence."""
    weighing, blend = Weighing(graph, encoded, settings, trainer), Blend().to(trainer.device)
    rulebook = weighing.rulebook()
    if len(graph.part(Part.VALID)) < MIN_VALIDATION_FACTS:
        return Learned(blend.settled(rulebook), {})
    train_blend(blend, weighing.lessons(rulebook), trainer, BLEND_ENDS_AT)
    weights = blend.settled(rulebook)
    return Learned(weights, weighing.calibrations(weights))


class Weighing:
    def __init__(self, graph: Graph, encoded: EncodedGraph, settings: LinkSettings, trainer: Trainer) -> None:
        self.graph, self.encoded, self.settings, self.trainer = graph, encoded, settings, trainer
        self.random = np.random.default_rng(trainer.seed)
        self.view = Layout(graph, graph.parts == Part.TRAIN).whole
        self.valid = self.random.permutation(directed(graph.part(Part.VALID)))
        self.taught = self.valid[: settings.evidence_questions]

    def rulebook(self) -> Rulebook:
        layout, trainer = self.view.layout, self.trainer
        shares = np.sqrt(np.bincount(layout.relation, minlength=layout.num_relations))
        budgets = self.settings.rule_walks * len(layout.relation) / 2 * shares / shares.sum()
        entries = []
        for relation in trainer.track("Rules", range(len(budgets))):
            # Once a time limit is spent, the relations that are left get the least search that there is.
            walks = budgets[relation] * trainer.has_time(RULES_END_AT)
            entries.append(mine(self.view, relation, walks, np.random.default_rng([trainer.seed, relation])))
        return Rulebook.of(entries)

    def lessons(self, rulebook: Rulebook) -> Lessons:
        device, kbgat = self.trainer.device, KbgatRanker(self.encoded)
        known = KnownFacts(self.graph, self.graph.part(Part.TRAIN, Part.VALID), device)
        found: list[tuple[Vectors, ...]] = []
        for queries in self.trainer.track("Evidence", self._by_relation(self.taught), LESSONS_END_AT):
            evidence = rulebook.evidence(self.view, int(queries[0, 1]))
            for _, given in question_batches(queries, known.num_entities):
                found += lessons_of(kbgat, evidence, given, queries, known, self.random)
        return Lessons(*(torch.as_tensor(np.stack(part), device=device) for part in zip(*found, strict=True)))

    def calibrations(self, weights: Weights) -> dict[str, Vectors]:
        """On questions that did not teach the weights, as far as there are any."""
        questions = self.random.permutation(np.unique(self.valid[:, :2], axis=0))
        keys = (rows[:, 0] * self.view.layout.num_relations + rows[:, 1] for rows in (questions, self.taught))
        count = min(CALIBRATION_QUESTIONS, math.ceil(self.settings.evidence_questions / 3))
        questions = questions[np.isin(*keys).argsort(kind="stable")[:count]]
        rankers = Rankers(self.graph, self.encoded, self.view, weights)
        groups = self.trainer.track("Confidence", self._by_relation(questions), 1.0)
        judged = judged_suggestions(rankers, groups, self.valid, self.random)
        return {
            name: fit_confidence(found.features, found.among(self.valid)) for name, found in judged.items()
        }

    def _by_relation(self, questions: Numbers) -> list[Numbers]:
        """In a random order, since a time limit may cut it short."""
        relations = self.random.permutation(np.unique(questions[:, 1]))
        return [questions[questions[:, 1] == relation] for relation in relations]
