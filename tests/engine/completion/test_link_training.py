"""What KBGAT's training may see, and the graphs that it must cope with."""

import gc
import tracemalloc
from itertools import product

import numpy as np
import pytest
import torch
from graphs import BRIEF, HELD_OUT, TINY, link_benchmark, write_rows
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from linklens import engine
from linklens.engine.completion.evidence import rulebook
from linklens.engine.completion.hold_out import ValidationSplit
from linklens.engine.completion.kbgat.encoded import MessageGraph
from linklens.engine.completion.kbgat.negatives import QUERIES_PER_SAMPLE, softmax_loss
from linklens.engine.completion.kbgat.settings import PRESETS
from linklens.engine.completion.kbgat.training import KbgatTraining
from linklens.engine.completion.scorer import Training
from linklens.engine.graph.graph import Part
from linklens.engine.graph.index import GraphIndex
from linklens.engine.graph.view import GraphView
from linklens.engine.io.layouts import read_dataset
from linklens.engine.io.sources import Sources
from linklens.engine.model import predictor_of
from linklens.engine.training.distributed import Processes
from linklens.engine.training.trainer import Trainer

CPU = torch.device("cpu")


def train(data, minutes=None, **settings):
    settings = TINY["kbgat"] | BRIEF | settings
    return engine.train("kbgat", data, settings=settings, minutes=minutes, device="cpu")


def training_on(graph, **changes):
    settings = PRESETS["default"].changed(TINY["kbgat"] | changes)
    view = GraphView.of(graph, Part.TRAIN)
    return KbgatTraining(Training(view, ValidationSplit(), settings, Trainer(settings, CPU, 0)))


def test_a_training_leaves_no_tables_that_wait_for_the_garbage_collector(data):
    def tables():
        return sum(type(each) in (GraphIndex, MessageGraph) for each in gc.get_objects())

    train(data["kbgat"])  # torch's imports on first use do leave a cycle
    gc.collect()
    gc.disable()
    try:
        before = tables()
        train(data["kbgat"])
        assert tables() == before
    finally:
        gc.enable()


def test_another_test_file_leaves_all_that_is_learned_the_same_even_with_names_of_its_own(tmp_path):
    other = [("person 4", "has team", "team 1"), ("stranger", "knows", "person 6"), ("song 1", "new", "x")]
    first, second = (train(link_benchmark(tmp_path / str(n), t)) for n, t in enumerate([[HELD_OUT], other]))
    learned, again = (predictor_of(model).learned for model in (first, second))
    assert (learned.weights, learned.confidence) == (again.weights, again.confidence) != ({}, {})
    for name in ("kbgat", "evidence"):
        torch.testing.assert_close(learned.scorers[name].tensors, again.scorers[name].tensors, rtol=0, atol=0)
    assert second.summary.evaluation.protocol.unseen_queries == 4
    assert len(engine.complete(second, head="stranger", relation="new").completions) == 10


@pytest.mark.parametrize(
    ("entities", "relations", "dim", "input_dropout"),
    [(30, 6, 128, 0.3), (30, 1, 64, 0.6), (600, 6, 64, 0.3)],
    ids=["few entities", "sparse", "neither"],
)
def test_the_default_preset_suits_the_graph(tmp_path, entities, relations, dim, input_dropout):
    rings = [
        (f"e{n}", f"r{r}", f"e{(n + r + 1) % entities}") for n in range(entities) for r in range(relations)
    ]
    dataset = read_dataset(Sources.of([write_rows(tmp_path / "rings.tsv", rings)]))
    suited = PRESETS["default"].suited_to(dataset)
    assert (suited.dim, suited.input_dropout) == (dim, input_dropout)
    changed = vars(PRESETS["paper"].suited_to(dataset)).items() - vars(PRESETS["paper"]).items()
    assert all(name.startswith("path_") for name, _ in changed)


class LargestTensor(TorchDispatchMode):
    size = 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        result = function(*args, **(kwargs or {}))
        sizes = [leaf.untyped_storage().nbytes() for leaf in tree_leaves(result) if torch.is_tensor(leaf)]
        self.size = max([self.size, *sizes])
        return result


def test_a_hub_with_3000_edges_in_and_3000_out_trains_in_bounded_memory(tmp_path):
    spokes = [fact for n in range(3000) for fact in ((f"a{n}", "into", "hub"), ("hub", "out to", f"b{n}"))]
    data = write_rows(tmp_path / "hub.tsv", spokes)
    tracemalloc.start()  # sees NumPy's arrays, and the mode below sees torch's
    try:
        with LargestTensor() as largest:
            model = train(data)
            engine.explain(model, head="a1", relation="into", tail="hub", top=1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    # One number for each of the hub's 9,000,000 two-hop paths would take 72 MB.
    assert peak + largest.size < 60e6
    predictor = predictor_of(model)
    assert len(predictor.rankers["kbgat"].encoded(predictor.view.index).messages.edges) <= 12_000 + 4 * 6001


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_graph_with_no_two_hop_path_trains(tmp_path, preset):
    data = write_rows(tmp_path / "pairs.tsv", [(f"a{n}", "with", f"b{n}") for n in range(50)])
    settings = TINY["kbgat"] | BRIEF | {"encoder_epochs": 2}
    model = engine.train("kbgat", data, preset=preset, settings=settings, device="cpu")
    explanation = engine.explain(model, head="a1", relation="with", tail="b2")
    assert (len(explanation.edges), explanation.two_hop_edges) == (2, [])
    assert np.isfinite(explanation.score)


@pytest.mark.parametrize(
    "change", ["two_hop=0", "edge_relations=false", "attention=false", "second_decoder=no"]
)
def test_each_ablation_trains_another_model(data, change):
    plain, ablated = (train(data["kbgat"], **own) for own in ({}, dict([change.split("=")])))
    scores = (
        engine.complete(model, head="person 1", relation="knows").to_frame().score
        for model in (plain, ablated)
    )
    assert not np.allclose(*scores)


def test_a_spent_time_limit_still_gives_a_model_with_a_confidence(data):
    model = train(data["kbgat"], minutes=1e-6, steps=10**6, epochs=10**6)
    [row] = engine.complete(model, head="person 1", relation="knows", new_only=True, top=1).completions
    assert 0 <= row.confidence <= 1


def test_a_time_limit_shrinks_every_relations_search_for_rules_alike(demo, monkeypatch):
    """The clock is the work itself: each walk takes a second."""
    view, walks = predictor_of(demo["kbgat"]).view, []
    entry = rulebook.mine(view, 0, 0, np.random.default_rng(0))
    monkeypatch.setattr(rulebook, "mine", lambda _, __, own, ___: walks.append(own) or entry)
    monkeypatch.setattr(Trainer, "seconds", property(lambda _: sum(walks)))

    def searched(minutes):
        walks.clear()
        rulebook.mine_rulebook(view, 1, Trainer(PRESETS["default"], CPU, 0, minutes))
        return np.array(walks)

    whole = searched(None)
    shares = searched(whole.sum() / 4 / rulebook.RULES_END_AT / 60)[1:] / whole[1:]
    assert shares == pytest.approx(0.25, abs=0.05)


def test_a_graph_with_many_entities_gets_fewer_of_kbgats_steps(models):
    graph = predictor_of(models["kbgat"]).graph
    steps = [training_on(graph, encodings=times * len(graph.entities)).steps for times in (0, 7, 10**6)]
    assert steps == [TINY["kbgat"]["steps"], 7, TINY["kbgat"]["steps"]]


def test_the_encoder_cannot_read_a_hidden_fact(models):
    training = training_on(predictor_of(models["kbgat"]).graph)
    training.network.eval()
    hidden = training.own_facts[:40]
    torch.testing.assert_close(
        training.samples.encode(training.network, 0, hidden).entities,
        training.messages.encode(training.network, hidden.tolist()).entities,
    )


def test_neighbour_samples_keep_to_their_limit_or_a_hubs_quarter_and_cover_every_edge(models):
    training = training_on(predictor_of(models["kbgat"]).graph, sampled_edges=3)
    degree, seen = torch.bincount(training.messages.wiring.centre), set()
    expected = torch.where(degree > 12, (degree + 3) // 4, degree.clamp_max(3))
    assert degree.min() < 12 < degree.max()
    for wiring, facts in zip(training.samples.wirings, training.samples.facts, strict=True):
        assert torch.bincount(wiring.centre).equal(expected)
        seen |= set(zip(wiring.centre.tolist(), *facts.tolist(), strict=True))
    assert len(seen) == degree.sum()


def test_the_pattern_is_learned_from_sampled_neighbours(data):
    model = engine.train("kbgat", data["kbgat"], settings=TINY["kbgat"] | {"sampled_edges": 4}, device="cpu")
    results = model.summary.evaluation.results
    assert results["kbgat"]["mrr"] > results["baseline"]["mrr"] + 0.2


def test_each_group_of_a_large_batch_meets_other_negatives(models):
    training = training_on(predictor_of(models["kbgat"]).graph, negatives=20)
    batch = training.queries[torch.arange(4 * QUERIES_PER_SAMPLE) % len(training.queries)]
    met = [
        negatives.shared for step in (0, 1) for negatives in training.negatives.draw_in_groups(batch, step)
    ]
    assert torch.cat(met).tolist() == list(range(144))


def test_each_process_meets_other_negatives(models, monkeypatch):
    training, met = training_on(predictor_of(models["kbgat"]).graph, negatives=36), []

    def noting_the_sample(own, shared, negatives, is_right):
        met.append(negatives.shared)
        return softmax_loss(own, shared, negatives, is_right)

    monkeypatch.setattr("linklens.engine.completion.kbgat.training.softmax_loss", noting_the_sample)
    for step, rank in product((0, 1), (0, 1)):
        training.trainer.processes = Processes(rank, count=2)
        training.joint_loss(step)
    assert torch.cat(met).unique().tolist() == list(range(144))


def test_a_batch_in_groups_has_the_same_loss_where_each_meets_every_negative(models, monkeypatch):
    losses = []
    for size in (1000, 10):
        monkeypatch.setattr("linklens.engine.completion.kbgat.negatives.QUERIES_PER_SAMPLE", size)
        torch.manual_seed(0)
        losses.append(training_on(predictor_of(models["kbgat"]).graph, batch_size=30).joint_loss(0))
    torch.testing.assert_close(*losses)


@pytest.mark.parametrize("count", [40, 1000])
def test_the_loss_is_a_softmax_over_each_wrong_entity_once(models, count):
    training = training_on(predictor_of(models["kbgat"]).graph, negatives=count)
    given, relation, answer = (queries := training.queries[::9]).T
    scores = torch.randn(len(given), training.known.num_entities, dtype=torch.double, requires_grad=True)
    negatives = training.negatives.draw(queries, number=2)
    assert (negatives.own.shape[1] > 2) == (negatives.shared_stands_for > 1) == (count == 40)

    weights = torch.zeros_like(scores)
    weights[:, negatives.shared] = negatives.shared_stands_for
    weights.scatter_(1, negatives.own, 1)
    weights *= ~training.known.hold(given[:, None], relation[:, None], torch.arange(scores.shape[1]))
    own = scores.gather(1, answer[:, None])[:, 0]
    plain = ((own.exp() + (weights * scores.exp()).sum(1)).log() - own).mean()

    fast = softmax_loss(scores.gather(1, negatives.own), scores[:, negatives.shared], negatives, answer >= 0)
    torch.testing.assert_close(fast, plain)
    torch.testing.assert_close(*(torch.autograd.grad(loss, scores)[0] for loss in (fast, plain)))
