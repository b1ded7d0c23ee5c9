"""What is held out from training, and whether the figures that come of it can be believed."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from graphs import BRIEF, TINY, club_facts, trade_facts, write_rows

from linklens import engine
from linklens.engine.completion import ensemble_training
from linklens.engine.completion.evaluate import Ranked
from linklens.engine.completion.evidence import training as evidence_training
from linklens.engine.completion.hold_out import HeldOutFacts, HeldOutRelations
from linklens.engine.completion.kbgat.settings import PRESETS
from linklens.engine.graph.graph import Graph, Part
from linklens.engine.graph.splits import seal_test_part, split_facts, split_relations
from linklens.engine.graph.triples import Triples
from linklens.engine.model import predictor_of


def train(kind, data, **settings):
    return engine.train(kind, data, settings=TINY[kind] | BRIEF | settings, device="cpu")


def graph_of(facts):
    return Graph.from_rows({Part.TRAIN: Triples(facts)}, {}, {})


def named(graph, *parts):
    return {
        (f.head, f.relation, f.tail) for f in map(graph.fact, np.flatnonzero(np.isin(graph.parts, parts)))
    }


def noise(forwards, backwards, mirrored=1.0):
    draw = random.Random(0)
    pairs = {tuple(sorted(f"e{n}" for n in draw.sample(range(100), 2))) for _ in range(300)}
    facts = [(a, forwards, b) for a, b in sorted(pairs)]
    return facts + [(b, backwards, a) for a, _, b in facts if draw.random() < mirrored]


@pytest.mark.parametrize(
    "facts", [noise("meets", "meets"), noise("above", "below"), noise("above", "below", 0.4)]
)
def test_noise_that_is_listed_both_ways_scores_as_noise(tmp_path, facts):
    evaluation = train("kbgat", write_rows(tmp_path / "noise.tsv", facts)).summary.evaluation
    assert evaluation.results["combined"]["mrr"] < 0.2
    assert "held out in both forms" in evaluation.protocol.description


def test_a_split_that_the_data_brings_is_kept_and_its_mirrors_are_counted(tmp_path):
    facts = noise("above", "below")
    for name, rows in {"train": facts[30:], "valid": facts[:10], "test": facts[10:30]}.items():
        write_rows(tmp_path / f"{name}.txt", rows)
    assert "Training has 20 of the test facts the other way" in str(
        train("kbgat", tmp_path).summary.evaluation.protocol
    )


@pytest.mark.parametrize("is_our_split", [True, False])
def test_a_mirror_that_the_file_lacks_is_no_negative_unless_the_data_brings_its_split(is_our_split):
    graph = split_facts(graph_of(noise("meets", "meets", 0.8)), seed=0)
    if not is_our_split:
        graph = replace(graph, readable=graph.parts == Part.TRAIN)
    known = HeldOutFacts(seal_test_part(graph)[1]).validation(PRESETS["quick"], 0).stopping[0].known
    pairs = {tuple(pair) for pair in known.pairs(0).tolist()}
    assert (pairs == {pair[::-1] for pair in pairs}) == is_our_split


def test_a_held_out_relation_leaves_training_whole_and_with_its_inverse():
    facts = club_facts() + [(f"person {n}", "has team", f"one-off {n}") for n in range(8)]
    facts += [(tail, f"{relation} of", head) for head, relation, tail in facts if relation.startswith("has")]
    tested = set()
    for seed in range(8):
        graph = split_relations(graph_of(facts), seed)
        held_out, trained = (
            {r.removesuffix(" of") for _, r, _ in named(graph, *parts)}
            for parts in ((Part.TEST, Part.VALID), (Part.TRAIN,))
        )
        assert len(held_out) >= 2
        assert held_out.isdisjoint(trained)
        assert graph.count_unseen(graph.part(Part.TEST)) == 0
        tested |= held_out
    assert "has team" in tested


def fewshot_benchmark(folder, test_tails):
    """With enough relations for the evidence to learn from, so that every weight is trained."""
    facts, tasks = trade_facts(), {"train": ["makes 0"], "dev": ["makes 1", "ships 2"], "test": ["sells 3"]}
    write_rows(folder / "path_graph", [f for f in facts if not any(f[1] in own for own in tasks.values())])
    facts = [(h, r, test_tails(t) if r == "sells 3" else t) for h, r, t in facts]
    for name, relations in tasks.items():
        listed = {relation: [fact for fact in facts if fact[1] == relation] for relation in relations}
        (folder / f"{name}_tasks.json").write_text(json.dumps(listed))
    return folder


def test_other_test_tails_leave_all_that_fsrl_learns_the_same(tmp_path):
    draw = random.Random(0)
    changes = {"true": lambda tail: tail, "other": lambda _: draw.choice(["firm 1", "firm 2", "stranger"])}
    first, second = (
        train("fsrl", fewshot_benchmark(tmp_path / name, change), steps=20)
        for name, change in changes.items()
    )
    learned, again = (predictor_of(model).learned for model in (first, second))
    assert (learned.weights, learned.falls_back_to) == (again.weights, again.falls_back_to)
    assert learned.weights["fsrl"] != predictor_of(first).ensemble.scorers["fsrl"].start_weight
    for name in ("fsrl", "evidence"):
        torch.testing.assert_close(learned.scorers[name].tensors, again.scorers[name].tensors, rtol=0, atol=0)
    # Early stopping may choose the same step from other scores, so the scores are compared too.
    scores = [[point.score for point in model.summary.curve] for model in (first, second)]
    assert scores[0] == scores[1] != []
    assert first.summary.evaluation.results != second.summary.evaluation.results


def test_a_fewshot_benchmarks_first_pairs_are_its_examples_and_a_cap_counts_the_answer(tmp_path):
    graph = predictor_of(train("fsrl", fewshot_benchmark(tmp_path, lambda tail: tail))).graph
    batches = HeldOutRelations(graph).test(shots=2, max_candidates=20).batches
    first_pairs = [(head, tail) for head, relation, tail in trade_facts() if relation == "sells 3"][:2]
    assert [tuple(graph.entities.ids[e] for e in pair) for pair in batches[0].query.right] == first_pairs
    assert sum(len(batch.held_out) for batch in batches) == 18
    assert {count for batch in batches for count in (~batch.excluded()).sum(1)} <= {18, 19}


def test_confidence_is_calibrated_on_questions_that_no_weight_was_fitted_on(data, monkeypatch):
    def questions(batch):
        return {(given, batch.query.directed_relation) for given in batch.query.given}

    fitted, calibrated = set(), set()
    contests, judged = ensemble_training.batch_contests, ensemble_training.judged_suggestions

    def noting_contests(batch, *rest):
        fitted.update(questions(batch))
        return contests(batch, *rest)

    def noting_judged(kind, ensemble, graph, batches, *rest):
        batches = list(batches)
        calibrated.update(*map(questions, batches))
        return judged(kind, ensemble, graph, batches, *rest)

    for module in (ensemble_training, evidence_training):
        monkeypatch.setattr(module, "batch_contests", noting_contests)
    monkeypatch.setattr(ensemble_training, "judged_suggestions", noting_judged)
    train("kbgat", data["kbgat"])
    assert min(len(fitted), len(calibrated)) > 15
    assert fitted.isdisjoint(calibrated)


def test_a_relation_that_no_test_fact_has_is_named_and_its_answers_say_so(tmp_path):
    rare = [(f"person {n}", "founded", f"firm {n}") for n in range(10)]
    model = train("kbgat", write_rows(tmp_path / "club.tsv", club_facts() + rare))
    assert "founded" in engine.evaluate(model).unmeasured
    assert "has team" not in engine.evaluate(model).unmeasured
    for relation, count in (("founded", 1), ("has team", 0)):
        for result in (
            engine.complete(model, head="person 1", relation=relation),
            engine.discover(model, relation=relation),
        ):
            assert sum("was not measured" in note for note in result.notes) == count


def test_a_constant_scorer_ranks_at_chance(models):
    predictor = predictor_of(models["kbgat"])
    graph, count = predictor.graph, len(predictor.graph.entities)
    ranked = Ranked.of(
        lambda _, query, __: {"flat": torch.ones(len(query.given), count)},
        predictor.view,
        HeldOutFacts(graph).test(None, None).batches,
    )
    for (given, relation, _), rank in zip(ranked.held_out, ranked.ranks["flat"], strict=True):
        right = graph.where(relation=relation // 2, **{"tail" if relation % 2 else "head": given})
        assert rank == (1 + count - (len(right) - 1)) / 2
    assert len(ranked.held_out) == 2 * len(graph.part(Part.TEST))


@pytest.mark.parametrize("backwards", ["meets", "is met by"])
def test_a_mirror_that_the_file_lacks_is_still_the_first_suggestion(tmp_path, backwards):
    draw = random.Random(0)
    pairs = sorted({tuple(sorted(f"person {n}" for n in draw.sample(range(96), 2))) for _ in range(600)})
    lacking, facts = pairs[::60], club_facts() + [(a, "meets", b) for a, b in pairs]
    facts += [(b, backwards, a) for a, b in pairs if (a, b) not in lacking]
    model = engine.train(
        "kbgat", write_rows(tmp_path / "club.tsv", facts), settings=TINY["kbgat"], device="cpu"
    )
    for _, head in lacking:
        [best] = engine.complete(model, head=head, relation=backwards, new_only=True, top=1).completions
        assert best.tail in [a for a, b in lacking if b == head]
        assert best.confidence > 0.3
