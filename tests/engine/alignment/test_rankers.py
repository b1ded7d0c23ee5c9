"""Each ranker alone, the fallback of `combined`, the verdict, and the paper's preset."""

import random
from dataclasses import replace

import pytest
import torch
from graphs import BRIEF, TINY, noisy_pair, train_pair
from releases import FOLDER

from linklens import engine
from linklens.engine.alignment import fit
from linklens.engine.alignment.calibration import Calibration
from linklens.engine.alignment.ensemble import PartWeights
from linklens.engine.alignment.evidence.weighing import GraphEvidence
from linklens.engine.alignment.nmn import training
from linklens.engine.alignment.nmn.ranker import NmnRanker
from linklens.engine.checkpoint.summary import read_summary
from linklens.engine.graph.graph import Part
from linklens.engine.model import aligner
from linklens.engine.review.card import card_of
from linklens.engine.review.queues import QUEUES
from linklens.engine.review.rescoring import Workbench

LEFT, RIGHT, LINKS = noisy_pair(500, 400)
LINKS = random.Random(0).sample(LINKS, len(LINKS))
RELEASED = FOLDER / "0.1.0" / "workspace" / "checkpoints" / "nmn.lens"


def test_evidence_owes_nothing_to_nmn(tmp_path, monkeypatch):
    first, second = (train_pair(tmp_path, LEFT, RIGHT, LINKS[:140], rounds=1, steps=n) for n in (1, 9))
    assert engine.align(first).matches != engine.align(second).matches
    assert list(engine.evaluate(first).open_setting.results) == ["combined", "nmn", "evidence", "baseline"]
    monkeypatch.delattr(NmnRanker, "_compare")
    source, target = LINKS[200]
    ours, theirs = (
        engine.explain(model, source=source, target=target, ranker="evidence") for model in (first, second)
    )
    assert ours.score == pytest.approx(theirs.score)
    assert ours.paths and not ours.neighbour_pairs and {edge.attention for edge in ours.edges} == {None}
    assert list(ours.score_parts) == ["base", "names", "neighbours", "rivals"]


def test_a_released_model_calibrates_evidence_as_training_would_have():
    old = aligner(model := engine.load(RELEASED))
    matches, checks = engine.align(model, ranker="evidence").to_frame(), old.pair.joint(Part.VALID)
    assert "evidence" not in old.learned.calibrations
    assert matches.target.equals(engine.align(model).to_frame().target) and matches.confidence.mean() > 0.9
    anew = old.validated(checks, checks[:0]).calibration("evidence")
    assert old.calibration("evidence").sharpness == anew.sharpness != Calibration().sharpness


@pytest.fixture
def upside_down(monkeypatch):
    monkeypatch.setattr(fit, "_fit_weights", lambda *_: PartWeights([-1.0] * 3, [0.0] * 3, 0.0))


@pytest.mark.parametrize("parts", [{"evidence"}, {"nmn", "baseline"}], ids=["weights", "evidence too"])
def test_a_spoilt_combination_answers_as_its_best_part(tmp_path, monkeypatch, upside_down, parts):
    if "evidence" not in parts:
        monkeypatch.setattr(GraphEvidence, "weighed", lambda _, pairs, features: 0 * features[:, :2])
    train_pair(tmp_path, LEFT, RIGHT, LINKS, out=tmp_path / "m.lens", rounds=0)
    model = engine.load(tmp_path / "m.lens")
    part, matches = aligner(model).learned.fallback, engine.align(model)
    assert part in parts
    assert f"combined answers as {part}" in model.summary.note and model.summary.note in matches.notes
    assert matches.matches == engine.align(model, ranker=part).matches
    assert model.summary.verdict.results["combined"]["mrr"] > 0.8

    asked = dict(zip(("source", "target"), LINKS[0], strict=True))
    assert engine.explain(model, **asked) == replace(
        engine.explain(model, **asked, ranker=part), ranker="combined"
    )
    boards = [Workbench(aligner(model), ranker).untouched for ranker in ("combined", part)]
    assert card_of(boards[0], 0) == card_of(boards[1], 0)
    assert all(queue(boards[0]).tolist() == queue(boards[1]).tolist() for queue in QUEUES.values())


def test_a_few_validation_links_decide_no_fallback(tmp_path, upside_down):
    assert aligner(train_pair(tmp_path, LEFT, RIGHT, LINKS[:140], rounds=0)).learned.fallback is None


def test_the_verdict_sees_a_matcher_that_ranks_well_but_offers_little(models):
    predictor, summary = aligner(models["nmn"]), models["nmn"].summary
    assert not summary.verdict.loses
    doubting = predictor.learned.calibrations | {"combined": [Calibration(0.01, 0.0)] * 2}
    learned = replace(predictor.learned, calibrations=doubting)
    unsure = type(predictor)(predictor.pair, predictor.nmn, predictor.names, learned, predictor.settings)
    verdict = replace(summary, evaluation=unsure.evaluate_briefly(False)).verdict
    assert verdict.results["combined"]["mrr"] > 0.95 and verdict.results["combined"]["recall"] == 0
    assert (verdict.metric, verdict.loses) == ("f1", True)


def test_precision_and_recall_are_those_of_the_test_sources_matches(tmp_path):
    model = train_pair(tmp_path, LEFT, RIGHT, LINKS, rounds=0)
    pair, stored = aligner(model).pair, model.summary.evaluation.open_setting.matches
    tested = [pair.source.entities.ids[source] for source in pair.part(Part.TEST)[:, 0]]
    matches = engine.align(model, ranker="baseline").to_frame()
    right = matches[matches.source.isin(tested) & (matches.confidence >= 0.5)].known
    precision, recall = right.mean(), right.sum() / len(tested)
    assert 0 < recall < precision
    assert stored["baseline"] == pytest.approx(
        {"precision": precision, "recall": recall, "f1": 2 / (1 / precision + 1 / recall)}
    )


def test_a_released_models_verdict_is_combineds_mrr_on_the_protocol_closest_to_use(kind):
    summary = read_summary(RELEASED.with_stem(kind))
    used = summary.evaluation.open_setting if kind == "nmn" else summary.evaluation
    verdict = summary.verdict
    assert verdict == (used.protocol, used.results)
    assert (verdict.metric, replace(summary, evaluation=None).verdict) == ("mrr", None)


def test_the_paper_preset_follows_the_papers_equations(data, monkeypatch):
    draws, original = [], training.AlignmentTraining._draw_candidates

    def noting_the_draw(self, batch):
        with monkeypatch.context() as patch:
            logits = []
            patch.setattr(training, "_with_gumbel_noise", lambda each: logits.append(each) or each)
            drawn = original(self, batch)
        draws.append((logits[0], self.negatives[0][1][batch]))
        return drawn

    monkeypatch.setattr(training.AlignmentTraining, "_draw_candidates", noting_the_draw)
    model = engine.train("nmn", data["nmn"], preset="paper", settings=TINY["nmn"] | BRIEF, device="cpu")
    predictor = aligner(model)
    nmn, (sources, targets) = predictor.nmn, map(torch.as_tensor, predictor.pair.sides)
    torch.testing.assert_close(*draws[0])  # candidates are drawn by softmax(−distance)

    distances = (nmn.vectors[sources, None] - nmn.vectors[targets]).abs().sum(2)
    listed = distances.gather(1, nmn.shortlist(sources, targets, 20) - targets[0])
    torch.testing.assert_close(listed, distances.sort().values[:, :20])

    graph = nmn.structure.adjacency()
    own = graph.centre == 0
    logits = nmn.vectors[0] @ nmn.network.sampler @ nmn.vectors[graph.neighbour[own]].T
    torch.testing.assert_close(nmn.network.sampling_weights(nmn.vectors, graph)[own], logits.softmax(0))
