"""Matching record tables and ontologies, and predicting a table's empty cells."""

import random

import numpy as np
import pandas as pd
import pytest
from graphs import BRIEF, TINY, matched
from reading import described, written

from linklens import engine
from linklens.engine.api.review import _log
from linklens.engine.model import aligner, completer
from linklens.engine.review.card import agreements, card_of
from linklens.engine.review.queues import QUEUES
from linklens.engine.review.rescoring import Workbench

SETTINGS = TINY["nmn"] | BRIEF


def words(count, seed=0):
    draw = random.Random(seed)
    return ["".join(draw.choices("abcdefghijklmnopqrstuvwxyz", k=9)) for _ in range(count)]


def test_records_without_facts_match_by_name_and_never_by_row_number():
    names = words(40)
    left, right = (
        pd.DataFrame({"id": range(45), "name": [*order, *[""] * 5]}) for order in (names, names[::-1])
    )
    model = engine.train("nmn", left, right, settings=SETTINGS)
    assert matched(model) == {(str(n), str(39 - n)) for n in range(40)}
    assert engine.explain(model, source="0", target="39").rank == 1


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    """The last four have one title, and only their authors tell them apart."""
    titles, people = [*words(40), *["Editorial"] * 4], words(44, seed=1)
    table = pd.DataFrame(
        {
            "title": titles,
            "authors": [f"{people[n]}; {people[n % 5]}" for n in range(44)],
            "year": range(1980, 2024),
            "aliases": [f"paper {title}" for title in titles],
        }
    )
    left, right = (table.assign(id=[f"{side}{n}" for n in range(44)]) for side in "LR")
    out = tmp_path_factory.mktemp("papers") / "papers.lens"
    return engine.train("nmn", left, right, settings=SETTINGS, out=out)


def test_records_are_offered_and_their_authors_are_evidence(papers):
    assert matched(papers) == {(f"L{n}", f"R{n}") for n in range(44)}
    for ranker in ("combined", "nmn", "baseline"):
        for reverse in (False, True):
            rows = engine.align(papers, ranker=ranker, reverse=reverse, top=0).matches
            assert {(row.source[0], row.target[0]) for row in rows} == {("L", "R")}
    with pytest.raises(engine.LinkLensError, match="no entity"):
        engine.align(papers, source=words(1, seed=1)[0])


def test_a_checkpoint_keeps_names_types_and_attributes_and_gives_the_same_matches(papers):
    loaded = engine.load(papers.path)
    before, after = (described(aligner(model).pair.source.entities) for model in (papers, loaded))
    assert (after, after["L3"]["year"]) == (before, ["1983"])
    assert engine.align(loaded, top=3) == engine.align(papers, top=3)
    assert engine.explain(loaded, source="L0", target="R43").score == pytest.approx(
        engine.explain(papers, source="L0", target="R43").score
    )


def test_such_a_model_is_reviewed_and_retrained(papers):
    table = pd.DataFrame(
        {"source": ["L43", "L1", "L2"], "target": ["R43", "R2", "R3"], "relation": ["=", "!=", "<"]}
    )
    imported = engine.import_decisions(papers, table)
    assert (imported.added, imported.passed_over) == (2, 1)
    pair = aligner(papers).pair
    board = Workbench(aligner(papers), "combined").under(_log(papers).state())
    assert sorted(QUEUES["wrong"](board)) == sorted(set(range(44)) - {pair.sources.find("L43")})
    source, target = pair.sources.find("L42"), pair.offset + pair.targets.find("R42")
    assert card_of(board, source).candidates[0].target == "R42"
    assert {each.source_label for each in agreements(board, source, target, 5)[0]} == {
        words(44, 1)[n] for n in (42, 2)
    }
    assert ("L42", "R42") in matched(engine.retrain(papers))


def test_a_synonym_finds_the_match_that_the_labels_hide(tmp_path):
    shared, ours, theirs = words(60), words(60, 1), words(60, 2)

    def ontology(side, labels):
        terms = (
            f'[Term]\nid: {side}:{n}\nname: {label}\nsynonym: "{side}{label[::-1]}" []\n'
            f'synonym: "{name}" []\n'
            for n, (label, name) in enumerate(zip(labels, shared, strict=True))
        )
        return written(tmp_path / f"{side}.obo", "\n".join(terms))

    model = engine.train("nmn", ontology("A", ours), ontology("B", theirs), settings=SETTINGS)
    assert matched(model) == {(f"A:{n}", f"B:{n}") for n in range(60)}
    assert engine.align(model, source=shared[7]).matches[0].target == "B:7"


def test_of_two_with_one_name_the_one_of_the_same_type_is_offered():
    names = words(30)
    table = pd.DataFrame({"name": [*names, *names[:10]], "type": ["Town"] * 30 + ["Ship"] * 10})
    left, right = (table.assign(id=[f"{side}{n}" for n in range(40)]) for side in "LR")
    assert matched(engine.train("nmn", left, right, settings=SETTINGS)) == {
        (f"L{n}", f"R{n}") for n in range(40)
    }


@pytest.mark.parametrize("kind", ["kbgat", "fsrl"])
def test_a_tables_link_columns_train_the_other_models_and_its_empty_cells_are_predicted(kind, tmp_path):
    group = np.arange(120) % 6
    columns = {column: [f"{column} {n}" for n in group] for column in ("team", "town", "food", "song")}
    table = pd.DataFrame({"name": words(121)[:120], "age": range(120), **columns})
    table.loc[3, "town"] = ""
    table.loc[120] = ["a loner", 7, "", "", "", ""]
    engine.train(kind, table, settings=TINY[kind], out=tmp_path / "m.lens")
    model = engine.load(tmp_path / "m.lens")
    [best] = engine.complete(model, head=table.name[3], relation="town", new_only=True, top=1).completions
    assert best.label == "town 3"
    assert described(completer(model).graph.entities)["121"] == {"label": "a loner", "age": ["7"]}
    with pytest.raises(engine.LinkLensError, match=r"has none.*\(--link\)"):
        engine.train(kind, table[["name", "age"]])
