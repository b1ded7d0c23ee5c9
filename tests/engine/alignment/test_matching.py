"""Matching two graphs from end to end."""

import random

import pandas as pd
import pytest
import torch
from graphs import BRIEF, TINY, noisy_pair, train_pair, twin_graphs, write_rows, write_twins

from linklens import engine
from linklens.engine.graph.graph import Part
from linklens.engine.model import predictor_of

LEFT, RIGHT, LINKS = noisy_pair()
SEEDS = random.Random(0).sample(LINKS, 140)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return train_pair(tmp_path_factory.mktemp("pair"), LEFT, RIGHT, SEEDS)


def best(model, **options):
    table = engine.align(model, **options).to_frame()
    given, ends = ("target", 1) if options.get("reverse") else ("source", 0)
    return table.assign(
        right=[pair in LINKS for pair in zip(table.source, table.target, strict=True)],
        partnered=table[given].isin([link[ends] for link in LINKS]),
    )


def accuracy(model, **options):
    return best(model, **options).query("partnered").right.mean()


@pytest.mark.parametrize("reverse", [False, True])
def test_combined_finds_partners_that_names_miss_and_says_who_has_none(model, reverse):
    matches = best(model, reverse=reverse)
    assert accuracy(model, reverse=reverse) > 0.97 > accuracy(model, reverse=reverse, ranker="baseline")
    assert ((matches.no_counterpart > 0.5) != matches.partnered).mean() > 0.95
    confident = matches[matches.confidence >= 0.9]
    assert confident.right.mean() > 0.98
    assert len(confident) > 0.8 * matches.partnered.sum()
    assert confident.source.is_unique and confident.target.is_unique


@pytest.mark.parametrize("ranker", ["combined", "evidence", "nmn", "baseline"])
def test_each_list_has_chances_that_sum_to_one_and_margins_to_the_best_other(model, ranker):
    pair, matches = predictor_of(model).pair, engine.align(model, top=0, ranker=ranker).to_frame()
    seeds = {pair.source.entities.ids[source] for source in pair.part(Part.TRAIN)[:, 0]}
    assert set(matches.source) == set(pair.source.entities.ids) - seeds
    for _, own in matches.groupby("source"):
        assert own.confidence.sum() + own.no_counterpart.iloc[0] == pytest.approx(1)
        first, second, third = own.score[:3]
        assert own.margin[:3].tolist() == pytest.approx(
            [first - second, second - first, third - first], abs=1e-5
        )


def test_a_score_is_the_sum_of_its_parts_and_the_same_however_it_is_asked_for(model):
    source = next(link for link in LINKS if link not in SEEDS)[0]
    listed = engine.align(model, top=5).to_frame().query("source == @source").set_index("target")
    everyone = engine.align(model, source=source, top=0).to_frame().set_index("target")
    assert len(everyone) == len(predictor_of(model).pair.target.entities)
    pd.testing.assert_series_equal(everyone.score[listed.index], listed.score)
    assert [sum(parts.values()) for parts in everyone.score_parts] == pytest.approx(
        everyone.score.tolist(), abs=1e-4
    )
    # The stored scores are those that the evidence and the network give now.
    ranker, pair = predictor_of(model).rankers["combined"], predictor_of(model).pair
    no_fact = len(pair.joint_facts)
    for target, score in listed.score.items():
        ends = pair.source.entities.find(source), pair.offset + pair.target.entities.find(target)
        afresh = ranker.without([no_fact]).rescore(torch.tensor(ends[:1]), torch.tensor([ends[1:]]))
        assert afresh.item() == pytest.approx(score, abs=1e-3)


def test_an_explanation_names_matched_neighbours_whose_facts_help(model):
    source, target = next(link for link in LINKS[100:] if link not in SEEDS)
    explanation = engine.explain(model, source=source, target=target, top=0)
    effect = {(edge.head, edge.relation, edge.tail): edge.effect for edge in explanation.edges}
    assert explanation.paths
    for path in explanation.paths:
        ours, theirs = path.facts
        assert (ours.head, theirs.head) in LINKS and (ours.tail, theirs.tail) in LINKS
        assert effect[ours.head, ours.relation, ours.tail] > 0


def test_with_no_links_it_starts_from_names_and_says_that_confidence_is_rough(tmp_path):
    unseeded = train_pair(tmp_path, LEFT, RIGHT)
    assert accuracy(unseeded) > 0.95 > accuracy(unseeded, ranker="baseline")
    assert unseeded.summary.evaluation is None
    assert "Confidence is rough" in engine.align(unseeded).notes[0]


def test_without_names_self_training_spreads_from_the_seeds(tmp_path):
    once, grown = (train_pair(tmp_path, LEFT, RIGHT, SEEDS, names="none", rounds=rounds) for rounds in (0, 6))
    assert accuracy(grown) > max(accuracy(once) + 0.05, 0.85)
    assert "names" not in engine.align(grown).matches[0].score_parts


def test_with_neither_names_nor_links_it_says_what_to_give(tmp_path):
    with pytest.raises(engine.LinkLensError, match=r"names=none reads no names\. Give --links"):
        train_pair(tmp_path, LEFT, RIGHT, names="none")


def test_links_of_which_none_is_usable_do_not_pass_for_no_links(tmp_path):
    with pytest.raises(engine.LinkLensError, match=r"no usable pair.*names no entity"):
        train_pair(tmp_path, LEFT, RIGHT, [(source, source) for source, _ in SEEDS])


@pytest.mark.parametrize("small_side", [0, 1])
def test_a_small_graph_is_matched_into_a_large_one_and_back(tmp_path, small_side):
    sides = [LEFT, RIGHT]
    kept = {link[small_side] for link in LINKS[60:]}
    sides[small_side] = [fact for fact in sides[small_side] if {fact[0], fact[2]} <= kept][:8]
    small = {entity for fact in sides[small_side] for entity in fact[::2]}
    model = train_pair(tmp_path, *sides)
    of_small, of_large = (best(model, reverse=bool(side)) for side in (small_side, 1 - small_side))
    assert len(of_small) == len(small) < 20
    assert of_small.right.all()
    assert (of_large[~of_large.right].no_counterpart > 0.5).mean() > 0.97


def test_shuffled_rows_give_the_same_matches(model, tmp_path):
    shuffled = (random.Random(1).sample(rows, len(rows)) for rows in (LEFT, RIGHT, SEEDS))
    assert engine.align(train_pair(tmp_path, *shuffled), top=3) == engine.align(model, top=3)


def test_training_never_learns_which_entities_are_in_the_test_links(tmp_path):
    links, stored = twin_graphs()[2], []
    for name, test in {"a": links[40:70], "b": links[70:]}.items():
        for part, rows in {"train": links[:30], "valid": links[30:40], "test": test}.items():
            write_rows(write_twins(tmp_path / name) / "721_5fold" / "1" / f"{part}_links", rows)
        text, tensors = predictor_of(
            engine.train("nmn", tmp_path / name, settings=TINY["nmn"] | BRIEF)
        ).contents()
        stored.append(
            (text, {key: value for key, value in tensors.items() if not key.startswith("data.links")})
        )
    assert stored[0][0] == stored[1][0]
    torch.testing.assert_close(stored[0][1], stored[1][1], rtol=0, atol=0)


def test_with_seeds_off_the_links_are_only_a_test(tmp_path):
    with_links, without = (
        train_pair(tmp_path, LEFT, RIGHT, SEEDS, seeds=False),
        train_pair(tmp_path, LEFT, RIGHT),
    )
    answers = (engine.align(each).to_frame().drop(columns="known") for each in (with_links, without))
    pd.testing.assert_frame_equal(*answers)
    assert "with 0 seeds" in with_links.summary.evaluation.protocol.description


def test_evaluate_narrows_the_candidates_and_reports_the_open_setting_beside(models):
    usual = models["nmn"].summary.evaluation
    pair, everyone = predictor_of(models["nmn"]).pair, usual.open_setting
    tested = [pair.source.entities.ids[source] for source in pair.part(Part.TEST)[:, 0]]
    matches = engine.align(models["nmn"], ranker="nmn").to_frame()
    assert everyone.results["nmn"]["hits@1"] == pytest.approx(
        matches[matches.source.isin(tested)].known.mean()
    )
    assert usual.results["baseline"]["mrr"] > everyone.results["baseline"]["mrr"]
    assert everyone.confidence["combined"]["coverage"] > 0.7 > everyone.confidence["baseline"]["coverage"]


def test_no_tensor_holds_a_number_for_every_source_and_target(tmp_path, monkeypatch):
    shapes = set()

    class Watch(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            result = function(*args, **(kwargs or {}))
            if isinstance(result, torch.Tensor) and result.is_contiguous():  # a transposed table is no copy
                shapes.add(tuple(result.shape))
            return result

    monkeypatch.setattr("linklens.engine.alignment.candidates.ENTITIES_PER_BLOCK", 64)
    with Watch():
        model = train_pair(tmp_path, LEFT, RIGHT, SEEDS)
        engine.align(model, ranker="nmn")
    sizes = set(map(len, predictor_of(model).pair.sides))
    assert {shape[0] for shape in shapes if len(shape) == 2 and shape[1] in sizes} <= set(range(65))
    assert (64, max(sizes)) in shapes


@pytest.mark.parametrize(("change", "sampled"), [({}, 5), ({"sample_size": 2}, 2), ({"matching": False}, 0)])
def test_the_ablations_set_how_many_neighbours_are_matched(tmp_path, change, sampled):
    model = train_pair(tmp_path, LEFT, RIGHT, SEEDS, out=tmp_path / "m.lens", rounds=0, **change)
    source, target = max(LINKS, key=lambda link: sum(link[0] in fact for fact in LEFT))
    explanation = engine.explain(engine.load(tmp_path / "m.lens"), source=source, target=target, ranker="nmn")
    assert len({pair.source for pair in explanation.neighbour_pairs}) == sampled
    assert (explanation.score_parts["neighbourhood"] < 0) == bool(sampled)
    assert ("NMN matching" in {point.stage for point in model.summary.curve}) == bool(sampled)


def test_random_sampling_gives_every_neighbour_the_same_weight(model, tmp_path):
    source, target = LINKS[100]
    by_lot = train_pair(tmp_path, LEFT, RIGHT, SEEDS, rounds=0, learned_sampling=False)
    learned, equal = (
        engine.explain(each, source=source, target=target, top=0)
        .to_frame()
        .query("side == 'source'")
        .attention
        for each in (model, by_lot)
    )
    assert equal.tolist() == pytest.approx([1 / len(equal)] * len(equal))
    assert learned.max() > 1.2 * learned.min()


def test_a_checkpoints_own_metrics_say_when_they_are_a_sample(models, monkeypatch):
    monkeypatch.setattr("linklens.engine.alignment.predictor.BRIEF_LINKS", 30)
    brief, whole = predictor_of(models["nmn"]).evaluate_briefly(False), engine.evaluate(models["nmn"])
    assert brief.protocol.queries == brief.open_setting.protocol.queries == 30
    assert f"a sample of the {whole.protocol.queries} test links" in brief.protocol.description
    assert "sample" not in whole.protocol.description
