"""Doubtful facts, claims, and an entity's page."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from graphs import BRIEF, TINY, club_facts, write_rows

from linklens import engine
from linklens.app.cli import main
from linklens.engine.api.fact_review import FactReview
from linklens.engine.api.workspace.models import SavedModel
from linklens.engine.completion.checking.features import Witnesses
from linklens.engine.completion.evidence.scorers import rulebook_of
from linklens.engine.model import predictor_of

WRONG = [
    ("person 1", "has team", "team 6"),
    ("person 2", "has food", "food 7"),
    ("person 4", "has song", "town 0"),
]
MISSING = ("person 3", "has team", "team 3")
# Nothing else is known of a stranger, so nothing speaks for or against their town.
STRANGERS = [(f"stranger {n}", "has town", f"town {n % 8}") for n in range(40)]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder, replaced = tmp_path_factory.mktemp("faulty"), {fact[:2] for fact in [*WRONG, MISSING]}
    facts = [fact for fact in club_facts() if fact[:2] not in replaced] + WRONG + STRANGERS
    settings = TINY["kbgat"] | BRIEF | {"planted_errors": 400}
    data = write_rows(folder / "faulty.tsv", facts)
    return engine.train("kbgat", data, out=folder / "faulty.lens", settings=settings, device="cpu")


def ids(rows):
    return [(row.head, row.relation, row.tail) for row in rows]


def test_planted_errors_come_first_each_with_a_reason_and_the_right_tail(model):
    rows = engine.check(model, top=0).facts
    assert set(ids(rows[:3])) == set(WRONG)
    assert [row.confidence for row in rows] == sorted(row.confidence for row in rows)
    assert {row.instead for row in rows[:3]} == {"team 1", "food 2", "song 4"}
    assert all(row.head in row.reason or row.tail in row.reason for row in rows[:3])
    assert rows[2].confidence < 0.5 < 0.9 < min(row.confidence for row in rows if "stranger" in row.head)
    assert ids(engine.check(model, relation="has food", top=1).facts) == [WRONG[1]]


def test_a_reason_from_peers_is_written_in_whole_facts(demo):
    rows = engine.check(demo["kbgat"], relation="written in", top=10).facts
    assert next(row.reason for row in rows if row.head == "Kachin") == (
        "Kachin is in language family Sino-Tibetan languages. That also holds for 16 besides Kachin, "
        "and 1 of them has such a fact with Latin script. Overall, 71% do."
    )


def test_a_fact_is_judged_as_if_the_graph_lacked_it(model):
    predictor = predictor_of(model)
    rulebook, graph = rulebook_of(predictor.ensemble.scorers), predictor.graph
    for names in (WRONG[0], ("person 5", "knows", "person 13"), STRANGERS[0], ("team 2", "from", "town 2")):
        fact = np.array([graph.find(names)])
        held, hidden = (
            pd.DataFrame(Witnesses(view, rulebook).about(fact).features()).astype(float)
            for view in (predictor.view, predictor.view.dropping(graph.where(*fact[0])))
        )
        # Shares among many entities move a little with one fact, and a walk's chance with each fan-out.
        pd.testing.assert_frame_equal(held, hidden, atol=0.06)


def test_claims_are_judged_and_those_with_an_unknown_name_are_named(model, tmp_path, capsys):
    false, unknown = ("person 3", "has team", "team 4"), ("persn 3", "has team", "team 3")
    claims = tmp_path / "claims.csv"
    claims.write_text(
        "Claims\n\nHead;Relation;Tail\n" + "".join(";".join(f) + "\n" for f in (MISSING, false, unknown))
    )
    assert main(["check", str(model.path), str(claims), "--json", "--out", str(tmp_path / "out.csv")]) == 0
    result = json.loads(capsys.readouterr().out)
    (first, second), [note] = result["facts"], [note for note in result["notes"] if "not judged" in note]
    assert (first["tail"], first["instead"], second["tail"], second["known"]) == (
        "team 4",
        "team 3",
        "team 3",
        False,
    )
    assert first["confidence"] < 0.1 < 0.9 < second["confidence"]
    assert (result["unjudged"], "Did you mean 'person 3'" in note) == ([list(unknown)], True)
    assert list(pd.read_csv(tmp_path / "out.csv")["tail"]) == ["team 4", "team 3"]
    with pytest.raises(engine.LinkLensError, match="No claim can be judged"):
        engine.check(model, pd.DataFrame([unknown], columns=["head", "relation", "tail"]))


def test_an_entity_is_shown_with_what_it_lacks_what_is_doubtful_and_its_peers(model, capsys):
    lacking, faulty = engine.show(model, "person 3"), engine.show(model, "person 1")
    assert (ids(lacking.suggestions)[0], lacking.doubtful, ids(faulty.doubtful)) == (MISSING, [], WRONG[:1])
    assert len(lacking.facts) == 7
    assert {int(each.id.split()[1]) % 8 for each in lacking.similar[:5]} == {3}
    assert main(["show", str(model.path), "person 1"]) == 0
    assert "person 1 → has team → team 6" in capsys.readouterr().out


def test_a_correction_is_one_step_and_reaches_the_answers_and_both_exports(model, tmp_path):
    saved = SavedModel("faulty", model.path, 0)

    def review():
        return FactReview(saved, lambda: "first")

    assert WRONG[0] in review().doubtful(None, lambda _: None)
    card, stale = review().card(WRONG[0]), review()
    assert review().decide(card.fact, "rejected", "=moved", card.alternatives[0].tail)
    assert not review().decide(card.fact, "rejected", "")
    with pytest.raises(engine.LinkLensError, match="a note goes only with a new one"):
        review().decide(card.fact, "rejected", "this would be lost")
    with pytest.raises(engine.LinkLensError, match="since the page showed it"):
        stale.decide(card.fact, "accepted", "")
    assert WRONG[0] not in review().doubtful(None, lambda _: None)
    rows = engine.complete(saved.current().load(), head="person 1", relation="has team", top=0).completions
    assert ((rows[0].tail, rows[0].known), "team 6" in [row.tail for row in rows]) == (
        ("team 1", True),
        False,
    )

    engine.export_decisions(model, tmp_path / "changes.csv", format="csv")
    changes = pd.read_csv(tmp_path / "changes.csv")[["change", "tail", "curator", "note"]].to_numpy().tolist()
    assert changes == [["removed", "team 6", "first", "'=moved"], ["added", "team 1", "first", "'=moved"]]
    engine.export_decisions(model, tmp_path / "graph.csv", format="graph")
    again = engine.update(model, tmp_path / "graph.csv").summary.changes
    assert (again.new_facts, again.dropped_facts, again.new_entities) == (1, 1, 0)

    assert (
        "rejected person 1 → has team → team 6; accepted" in engine.decision_history(model).events[0].summary
    )
    assert review().undo_to(1) == WRONG[0]
    assert not saved.current().verdicts


def test_a_checkpoint_of_the_first_release_is_updated_and_checks_facts():
    old = engine.load(Path(__file__).parents[2] / "releases/0.1.0/workspace/checkpoints/kbgat.lens")
    more = [WRONG[0], ("Zoë", "has town", "town 5"), ("Zoë", "has food", "food 5")]
    updated = engine.update(old, pd.DataFrame(more, columns=["head", "relation", "tail"]), add=True)
    del old  # the updated model must not need its caller to keep it
    assert WRONG[0] in ids(engine.check(updated, relation="has team", top=1).facts)
    assert engine.complete(updated, head="Zoë", relation="has team").completions[0].tail == "team 5"
