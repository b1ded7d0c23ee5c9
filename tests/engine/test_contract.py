"""What holds for all three models."""

import json
import random
from dataclasses import asdict

import pandas as pd
import pytest
import torch
from graphs import BRIEF, TINY, answers, club_facts, question, trade_facts, write_rows

from linklens import engine
from linklens.engine.model import predictor_of
from linklens.engine.training.trainer import Trainer

# Those that read facts.
RANKERS = [
    *(("kbgat", ranker) for ranker in ("combined", "kbgat", "complex", "pathnet", "evidence", "baseline")),
    *(("fsrl", ranker) for ranker in ("combined", "fsrl", "evidence", "baseline")),
    *(("nmn", ranker) for ranker in ("combined", "evidence", "nmn")),
]


def weights(model):
    return predictor_of(model).contents()[1]


def test_a_planted_pattern_is_learned_and_the_baseline_misses_it(models, kind):
    results = models[kind].summary.evaluation.results
    assert results[kind]["mrr"] > results["baseline"]["mrr"] + 0.1


def test_a_reloaded_model_is_the_same(models, checkpoints, kind):
    reloaded = engine.load(checkpoints[kind], device="cpu")
    assert reloaded.summary == models[kind].summary
    assert engine.evaluate(reloaded).results == models[kind].summary.evaluation.results
    for ranker in predictor_of(reloaded).ranker_names:
        pd.testing.assert_frame_equal(answers(reloaded, ranker=ranker), answers(models[kind], ranker=ranker))


def test_a_seed_gives_the_same_weights_twice_and_another_gives_others(data, kind):
    settings = TINY[kind] | BRIEF
    first, again, other = (
        engine.train(kind, data[kind], settings=settings, seed=s, device="cpu") for s in (1, 1, 2)
    )
    torch.testing.assert_close(weights(first), weights(again), rtol=0, atol=0)
    with pytest.raises(AssertionError):
        torch.testing.assert_close(weights(first), weights(other))


@pytest.mark.parametrize("kind", ["kbgat", "fsrl"])
def test_the_order_of_rows_does_not_matter(data, kind, tmp_path):
    shuffled = write_rows(tmp_path / "shuffled.tsv", random.Random(0).sample(club_facts(), len(club_facts())))
    trained = (
        engine.train(kind, path, settings=TINY[kind] | BRIEF, device="cpu") for path in (data[kind], shuffled)
    )
    torch.testing.assert_close(*map(weights, trained), rtol=0, atol=0)


@pytest.mark.parametrize("preset", ["quick", "default", "paper"])
def test_every_weight_gets_a_gradient(data, kind, preset, monkeypatch, tmp_path):
    reached, run = {}, Trainer.run

    def watch(trainer, network, stage):
        for name, weight in network.named_parameters():
            if weight.requires_grad:
                key = f"{type(network).__name__}.{name}"
                reached.setdefault(key, False)
                weight.register_hook(
                    lambda grad, key=key: reached.update({key: reached[key] or bool(grad.any())})
                )
        run(trainer, network, stage)

    monkeypatch.setattr(Trainer, "run", watch)
    # β needs two references to choose between, and a hinge has no gradient once its margin is met.
    own = {"kbgat": {"encoder_epochs": 2}, "fsrl": {"vary_shots": False}, "nmn": {"margin": 20}}
    settings = TINY[kind] | BRIEF | own[kind]
    source = write_rows(tmp_path / "trade.tsv", trade_facts()) if kind == "fsrl" else data[kind]
    engine.train(kind, source, preset=preset, settings=settings, device="cpu")
    assert any(name.lower().endswith("weigher.output") for name in reached)
    assert len(reached) >= 9
    # This graph has no types or attributes for entities to be alike in.
    assert [name for name in reached if not reached[name] and not name.endswith("by_likeness")] == []


@pytest.mark.parametrize(("kind", "ranker"), [*RANKERS, ("nmn", "baseline")])
def test_an_explanation_has_the_score_and_rank_of_its_answer(models, kind, ranker):
    model = models[kind]
    ranked = answers(model, ranker=ranker)
    assert ranked["rank"].tolist() == list(range(1, len(ranked) + 1))
    assert ranked.score.is_monotonic_decreasing
    end = "target" if kind == "nmn" else "tail"
    for row in ranked.iloc[[0, 7]].itertuples():
        explanation = engine.explain(model, **question(model) | {end: getattr(row, end)}, ranker=ranker)
        assert (explanation.rank, explanation.score) == (row.rank, pytest.approx(row.score, abs=1e-4))


@pytest.mark.parametrize(("kind", "ranker"), RANKERS)
def test_an_effect_is_what_removing_the_fact_does(models, kind, ranker):
    model, asked = models[kind], question(models[kind]) | {"ranker": ranker}
    explanation = engine.explain(model, **asked, top=15)
    assert any(abs(edge.effect) > 1e-3 for edge in explanation.edges)
    for edge in explanation.edges:
        fact = (edge.head, edge.relation, edge.tail)
        after = engine.explain(model, **asked, without=[fact], top=5)
        assert explanation.score - after.score == pytest.approx(edge.effect, abs=1e-4)
        assert fact not in [(other.head, other.relation, other.tail) for other in after.edges]
    assert engine.explain(model, **asked, top=15) == explanation


def test_each_entitys_attention_sums_to_one(models, kind):
    explanation = engine.explain(models[kind], **question(models[kind]), top=0)
    for side in explanation.sides:
        edges = [edge for edge in explanation.edges + explanation.two_hop_edges if edge.side == side.side]
        assert sum(edge.attention or 0 for edge in edges) == pytest.approx(1, abs=1e-5)
        assert side.facts_shown == side.facts_read > 0
    assert len(explanation.to_frame()) == len(explanation.edges)
    json.dumps(asdict(explanation), allow_nan=False)


def test_an_entity_stripped_of_all_its_facts_still_has_a_score(models, kind):
    model, asked = models[kind], question(models[kind])
    facts = [(edge.head, edge.relation, edge.tail) for edge in engine.explain(model, **asked, top=0).edges]
    stripped = engine.explain(model, **asked, without=facts)
    assert stripped.edges == stripped.two_hop_edges == stripped.neighbour_pairs == []
    assert stripped.rank >= 1
    json.dumps(asdict(stripped), allow_nan=False)
