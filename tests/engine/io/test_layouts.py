import json

import numpy as np
import pytest
import torch
from graphs import club_facts, write_rows

from linklens import engine
from linklens.engine.alignment.names import read_names, resolved
from linklens.engine.alignment.settings import AlignmentSettings
from linklens.engine.graph.graph import Part
from linklens.engine.graph.splits import split_facts, split_links, split_relations
from linklens.engine.io.layouts import read_dataset
from linklens.engine.io.sources import Sources
from linklens.engine.training.trainer import Trainer

LEFT = [(str(n), f"http://zh.example/resource/甲{n}") for n in range(40)]
RIGHT = [(str(100 + n), f"http://en.example/resource/AC/DC_%22{n}%22") for n in range(40)]
LINKS = [(str(n), str(100 + n)) for n in range(40)]


@pytest.fixture
def dbp15k(tmp_path):
    files = {"ent_ids_1": LEFT, "ent_ids_2": RIGHT, "ref_ent_ids": LINKS}
    for side, first in ((1, 0), (2, 100)):
        files[f"triples_{side}"] = [(str(first + n), "0", str(first + n + 1)) for n in range(38)]
    for name, rows in files.items():
        write_rows(tmp_path / name, rows)
    return tmp_path


def test_the_report_counts_entities_duplicates_and_skipped_lines(tmp_path):
    report = engine.inspect(write_rows(tmp_path / "My facts.tsv", ["arb", "arb", "cr", "bsc"]))
    assert (report.name, report.entities, report.relations, report.triples, report.duplicates) == (
        "My facts",
        3,
        2,
        2,
        1,
    )
    assert report.to_frame().line.tolist() == [3]


def test_a_link_benchmark_keeps_its_splits_and_labels(tmp_path):
    labels = [("01", '"one", a gloss'), ("02", "twin"), ("03", "twin")]
    rows = {
        "train": [("01", "r", "02")],
        "valid": [("02", "r", "03")],
        "test": [("03", "r", "04")],
        "entity2text": labels,
    }
    for name, content in rows.items():
        write_rows(tmp_path / f"{name}.txt", content)
    graph = split_facts(read_dataset(Sources.of([tmp_path])).content, seed=0)
    assert (graph.parts.tolist(), graph.readable.tolist()) == ([0, 1, 2], [True, False, False])
    assert graph.entities.find('"one", a gloss') == graph.entities.find("01")
    assert graph.count_unseen(graph.part(Part.TEST)) == 1
    with pytest.raises(engine.LinkLensError, match=r"more than one entity.*'02'"):
        graph.entities.find("twin")


def test_a_fewshot_benchmark_brings_its_candidates_and_isolated_entities(tmp_path):
    write_rows(tmp_path / "path_graph", ["arb"])
    files = {f"{name}_tasks.json": {name: [["a", name, "b"]]} for name in ("train", "dev", "test")}
    for name, content in (files | {"ent2ids": {"lonely": 0}, "rel2candidates.json": {"test": ["b"]}}).items():
        (tmp_path / name).write_text(json.dumps(content))
    graph = read_dataset(Sources.of([tmp_path])).content
    assert [graph.entities.ids[n] for n in graph.candidates_for(graph.relations.find("test"))] == ["b"]
    assert len(graph.candidates_for(graph.relations.find("dev"))) == 3


def test_dbp15k_is_read_by_iri_and_its_row_order_is_forgotten(dbp15k):
    pair = split_links(read_dataset(Sources.of([dbp15k])).content, seed=0)
    assert pair.target.entities.ids[pair.target.entities.find('AC/DC "7"')] == RIGHT[7][1]
    assert np.bincount(pair.parts).tolist() == [11, 1, 28]
    assert abs(np.corrcoef(pair.links.T)[0, 1]) < 0.4


def test_seeds_that_are_repeated_among_the_reference_links_stay_out_of_the_test(dbp15k):
    write_rows(dbp15k / "sup_ent_ids", LINKS[-10:])
    dataset = read_dataset(Sources.of([dbp15k]))
    pair = split_links(dataset.content, seed=0)
    assert {pair.source.entities.ids[n] for n in pair.part(Part.TEST)[:, 0]} == {iri for _, iri in LEFT[:30]}
    assert dataset.report.skipped == []


@pytest.mark.parametrize("file", ["ent_ids_1_trans_goo", "vectorList.json"])
def test_a_benchmarks_translations_or_vectors_bring_partners_together(dbp15k, file):
    if file == "vectorList.json":
        (dbp15k / file).write_text(
            json.dumps(np.tile(np.random.default_rng(0).normal(size=(100, 4)), (2, 1)).tolist())
        )
    else:
        write_rows(dbp15k / file, [(str(n), f'AC/DC "{n}"') for n in range(40)])
    dataset = read_dataset(Sources.of([dbp15k]))
    pair = dataset.content
    settings = resolved(AlignmentSettings(), dataset.names)
    vectors = read_names(pair, dataset.names, settings, Trainer(settings, torch.device("cpu"), 0)).vectors
    sources, targets = pair.joint(*Part).T
    assert (vectors[sources] @ vectors[targets].T).argmax(axis=1).tolist() == list(range(40))


def test_unknown_repeated_and_contradicting_links_are_reported_by_line(tmp_path):
    left = write_rows(tmp_path / "l.tsv", ["arb", "crd"])
    right = write_rows(tmp_path / "r.tsv", ["xry", "vrw"])
    links = write_rows(tmp_path / "links.tsv", [("Source", "Target"), "ax", "ax", "by", "bz", "cy", "wd"])
    dataset = read_dataset(Sources.of([left, right], links))
    assert [(line.line, line.reason) for line in dataset.report.skipped] == [
        (3, "it repeats line 2"),
        (4, "line 6 gives 'y' another partner"),
        (5, "'z' names no entity of the second graph"),
        (6, "line 4 gives 'y' another partner"),
    ]
    ids = dataset.content.joint_names[0]
    assert {ids[source] + ids[target] for source, target in dataset.content.joint(*Part)} == {"ax", "dw"}


@pytest.mark.parametrize(("split", "shares"), [(split_facts, (0.04, 0.06)), (split_relations, (0.04, 0.2))])
def test_a_plain_file_is_split_so_that_training_has_every_entity_that_is_asked_about(tmp_path, split, shares):
    facts = club_facts() + [(f"person {n}", "has team", f"one-off {n}") for n in range(40)]
    whole = read_dataset(Sources.of([write_rows(tmp_path / "club.tsv", facts)])).content
    for seed in range(5):
        graph = split(whole, seed)
        assert graph.count_unseen(graph.part(Part.VALID, Part.TEST)) == 0
        assert all(shares[0] < np.mean(graph.parts == part) < shares[1] for part in (Part.VALID, Part.TEST))
        assert graph.readable.all()


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent.tsv", "no file or folder"), ("", "holds no train"), ("empty.tsv", "no facts")],
)
def test_a_path_without_a_graph_is_refused(tmp_path, name, message):
    (tmp_path / "empty.tsv").touch()
    with pytest.raises(engine.LinkLensError, match=message):
        engine.inspect(tmp_path / name)


def test_nell_ids_give_types_and_a_benchmark_without_training_tasks_keeps_its_split(tmp_path):
    lima, peru = "concept:city:lima", "concept:country:peru"
    write_rows(tmp_path / "path_graph", [(lima, "in", peru), (peru, "since", "1821")])
    tasks = {"train": {}, "dev": {"has": [[peru, "has", lima]]}, "test": {"rules": [[lima, "rules", peru]]}}
    for name, own in tasks.items():
        (tmp_path / f"{name}_tasks.json").write_text(json.dumps(own))
    graph = read_dataset(Sources.of([tmp_path])).content
    assert sorted(graph.entities.type_names) == ["city", "country"]
    assert np.flatnonzero(graph.entities.of_type("city")).tolist() == [graph.entities.find(lima)]
    assert split_relations(graph, 0).parts.tolist() == graph.parts.tolist()
