"""A model over a graph that has changed since training."""

import pandas as pd
import pytest
import torch
from graphs import BRIEF, TINY, answers, club_facts, write_rows

from linklens import engine
from linklens.engine.api.workspace import models as saved_models
from linklens.engine.completion.query import Query
from linklens.engine.io.sources import Sources
from linklens.engine.model import predictor_of
from linklens.engine.store.database import workspace_database
from linklens.engine.store.fact_log import FactLog

NEWCOMER = [("Zoë", f"has {kind}", f"{kind} 5") for kind in ("town", "language", "food", "colour")]
NOT_SO = ("person 3", "has team", "team 4")


def table(facts):
    return pd.DataFrame(facts, columns=["head", "relation", "tail"])


def facts_of(model):
    return set(model.facts[["head", "relation", "tail"]].itertuples(index=False, name=None))


@pytest.fixture(params=["kbgat", "fsrl"])
def model(request, models):
    return models[request.param]


def test_the_same_export_changes_no_answer_and_no_figure(model, data):
    again = engine.update(model, data["kbgat"])
    pd.testing.assert_frame_equal(answers(again), answers(model))
    assert engine.evaluate(again).results == engine.evaluate(model).results
    assert (again.summary.changes.new_facts, again.summary.changes.training_would_pay) == (0, False)


def test_a_new_entity_gets_its_answer_and_the_papers_model_abstains(model, tmp_path):
    before = model.path.read_bytes()
    engine.update(model, table(NEWCOMER), add=True, out=tmp_path / "new.lens")
    updated, name = engine.load(tmp_path / "new.lens"), model.summary.model
    result = engine.complete(updated, head="Zoë", relation="has team")
    best = result.completions[0]
    assert (best.tail, best.contributions[name]) == ("team 5", 0)
    assert any("Training never saw Zoë" in note for note in result.notes)
    assert engine.explain(updated, head="Zoë", relation="has team", tail="team 5").rank == 1
    assert (facts_of(updated) - facts_of(model), model.path.read_bytes()) == (set(NEWCOMER), before)
    with pytest.raises(engine.LinkLensError, match="there already"):
        engine.update(model, table(NEWCOMER), add=True, out=model.path)


def test_a_new_entitys_vector_is_like_those_of_its_peers(models):
    predictor = predictor_of(engine.update(models["kbgat"], table(NEWCOMER), add=True))
    vectors, find = predictor.learned.scorers["kbgat"].tensors["entities"], predictor.graph.entities.find
    likeness = torch.cosine_similarity(
        vectors[[find(f"person {n}") for n in range(96)]], vectors[find("Zoë")]
    )
    assert likeness.view(12, 8).mean(0).argmax() == 5


def test_the_others_keep_their_vectors_when_an_export_drops_an_entity(model):
    newer = [fact for fact in club_facts() if "person 0" not in fact] + [("Zoë", "mentors", "person 1")]
    updated, name = engine.update(model, table(newer)), model.summary.model

    def vector(own):
        predictor = predictor_of(own)
        key = predictor.ensemble.scorers[name].entity_table
        return predictor.learned.scorers[name].tensors[key][
            [predictor.graph.entities.find(f"person {n}") for n in range(1, 96)]
        ]

    assert torch.equal(vector(updated), vector(model))
    assert facts_of(updated) == set(newer)
    changes = updated.summary.changes
    assert (changes.new_entities, changes.new_facts, changes.dropped_entities, changes.dropped_facts) == (
        1,
        1,
        1,
        8,
    )
    assert "never saw these relations: mentors" in updated.summary.note
    twice = engine.update(updated, table(NEWCOMER), add=True).summary
    assert (twice.changes.new_facts, twice.note.count("Updated without training")) == (5, 1)


def test_a_graph_with_no_trained_entity_is_answered_and_tested(models):
    twin = [(f"{head}'", relation, f"{tail}'") for head, relation, tail in club_facts()]
    asked = [fact for fact in twin if fact[1] == "has team"][:10]
    updated = engine.update(models["kbgat"], table([fact for fact in twin if fact not in asked]))
    results = engine.evaluate(updated, test=table(asked))
    assert (results.protocol.queries, updated.summary.changes.training_would_pay) == (20, True)
    assert results.results["combined"]["mrr"] > 0.9 > 0.5 > results.results["kbgat"]["mrr"]


def test_a_what_if_adds_facts_for_one_question_and_only_the_asked_entity_may_be_new(models):
    model = models["kbgat"]
    assert (
        engine.complete(model, head="Zoë", relation="has team", with_facts=NEWCOMER).completions[0].tail
        == "team 5"
    )
    with pytest.raises(engine.LinkLensError, match="no entity called 'Zoë'"):
        engine.complete(model, head="Zoë", relation="has team")
    with pytest.raises(engine.LinkLensError, match="Did you mean 'town 5'"):
        engine.complete(model, head="Zoë", relation="has team", with_facts=[("Zoë", "has town", "twon 5")])
    asked = dict(zip(("head", "relation", "tail"), NOT_SO, strict=True), top=1)
    moved = [("person 3", "has town", "town 4"), ("person 3", "has food", "food 4")]
    assert engine.explain(model, **asked, with_facts=moved).score > engine.explain(model, **asked).score


@pytest.fixture(scope="module")
def typed():
    ids = sorted({name for fact in club_facts() for name in fact[::2]})
    nodes = pd.DataFrame(
        {"id": [f"#{name}" for name in ids], "name": ids, "type": [name.split()[0].title() for name in ids]}
    )
    edges = table([(f"#{head}", relation, f"#{tail}") for head, relation, tail in club_facts()])
    return engine.train(
        "kbgat", edges, nodes=nodes, settings=TINY["kbgat"] | {"steps": 4}, device="cpu"
    ), edges


def test_more_facts_may_use_labels_and_an_export_without_its_nodes_keeps_them(typed):
    model, edges = typed
    added = engine.update(
        model, table([("person 1", "knows", "person 2"), ("Person 2", "knows", "person 1")]), add=True
    )
    assert facts_of(added) - facts_of(model) == {
        ("#person 1", "knows", "#person 2"),
        ("Person 2", "knows", "#person 1"),
    }
    assert "'Person 2' beside 'person 2'" in added.summary.note
    pd.testing.assert_frame_equal(engine.update(model, edges).entities, model.entities)


def test_answers_keep_to_the_relations_types_unless_told(typed):
    def kinds(**options):
        rows = engine.complete(typed[0], head="person 3", relation="has team", top=0, **options).completions
        return {row.label.split()[0] for row in rows}

    assert (kinds(), kinds(type="town"), len(kinds(type="any"))) == ({"team"}, {"town"}, 7)
    found = engine.discover(typed[0], relation="has team", type="Food").completions
    assert {row.label.split()[0] for row in found} == {"food"}
    with pytest.raises(engine.LinkLensError, match="Did you mean 'Town'"):
        kinds(type="twn")


def test_a_rejected_fact_is_never_offered_by_any_ranker_and_an_accepted_one_is_read(models, tmp_path):
    right, wrong = ("person 3", "knows", "person 4"), ("person 3", "knows", "person 11")
    FactLog(workspace_database(), "club").decide(
        "", {NOT_SO: "rejected", wrong: "rejected", right: "accepted"}
    )
    engine.update(models["kbgat"], accepted=True, out=tmp_path / "new.lens")
    updated = engine.load(tmp_path / "new.lens")
    assert facts_of(updated) ^ facts_of(models["kbgat"]) == {right, wrong}
    for ranker in ("combined", "kbgat", "baseline"):
        lists = [
            engine.complete(updated, **asked, top=0, ranker=ranker)
            for asked in (
                {"head": "person 3", "relation": "has team"},
                {"tail": "person 11", "relation": "knows"},
                {"head": "person 3", "tail": "team 4"},
            )
        ]
        lists.append(engine.discover(updated, relation="knows", top=0, ranker=ranker))
        assert not {NOT_SO, wrong} & {(r.head, r.relation, r.tail) for own in lists for r in own.completions}


def test_an_accepted_fact_brings_no_dropped_entity_back_but_one_that_a_curator_made_stays(model, tmp_path):
    log, gone = FactLog(workspace_database(), "club"), ("person 0", "knows", "person 1")
    log.decide("", {gone: "accepted"})
    log.decide("", dict.fromkeys(NEWCOMER, "accepted"), new_entities=["Zoë"])
    log.decide("", {NEWCOMER[0]: "withdrawn"})
    facts = [fact for fact in club_facts() if "person 0" not in fact]
    newer, name = write_rows(tmp_path / "club.tsv", facts), model.summary.model
    note = "1 accepted fact is left out, because this model's data lacks person 0."
    trained = engine.train(name, newer, accepted=True, settings=TINY[name] | BRIEF, device="cpu")
    for new in (engine.update(model, newer, accepted=True), trained):
        assert facts_of(new) == {*facts, *NEWCOMER[1:]}
        assert note in new.summary.note
    assert "Trained with accepted facts: 3." in trained.summary.note

    old = saved_models.find(saved_models.add("old.lens", model.path.read_bytes()))
    updated, notes = saved_models.update(old, Sources.of([newer]), add=False)
    on_a_page = saved_models.find(updated).current()
    assert (notes, on_a_page.notes_on_verdicts, old.current().notes_on_verdicts) == ([note], [note], [])
    assert facts_of(on_a_page.load()) == {*facts, *NEWCOMER[1:]}
    engine.export_decisions(on_a_page.stored.load(), changes := tmp_path / "changes.csv", format="csv")
    assert pd.read_csv(changes).change.tolist() == ["left out", "added", "added", "added"]

    log.decide("", {gone: "accepted"}, new_entities=["person 0"])  # a curator makes it anew
    assert gone in facts_of(on_a_page.current().load())


def test_the_others_keep_their_vectors_when_an_entity_is_dropped_and_made_again(models):
    FactLog(workspace_database(), "club").decide(
        "", {("person 0", "knows", "person 1"): "accepted"}, new_entities=["person 0"]
    )
    newer = table([fact for fact in club_facts() if "person 0" not in fact])
    plain, again = (predictor_of(engine.update(models["kbgat"], newer, accepted=a)) for a in (False, True))
    vectors, more = (each.learned.scorers["kbgat"].tensors["entities"] for each in (plain, again))
    assert again.graph.entities.ids == [*plain.graph.entities.ids, "person 0"]
    assert torch.equal(more[:-1], vectors)


def test_rejected_facts_are_negatives_at_the_next_training(tmp_path):
    """Some quiet people like the one song, so only the verdicts can tell that most of them do not."""
    likes = [(f"person {n}", "likes", "song 0") for n in range(96)]
    lacking = likes[::5]
    quiet = [(person, "is", "quiet") for person, _, _ in lacking + likes[1::12]]
    data = write_rows(tmp_path / "club.tsv", [*club_facts(), *quiet, *(f for f in likes if f not in lacking)])
    FactLog(workspace_database(), "club").decide("", dict.fromkeys(lacking, "rejected"))
    settings = TINY["kbgat"] | {"path_steps": 120, "planted_errors": 0}
    settings |= {"steps": 250, "learning_rate": 0.01, "validations": 1}
    plain, taught = (
        engine.train("kbgat", data, accepted=flag, settings=settings, device="cpu") for flag in (False, True)
    )

    def chance(model, ranker):
        predictor = predictor_of(model)
        heads, [relation, *_], tails = zip(*map(predictor.graph.find, lacking), strict=True)
        scores = predictor.rankers[ranker].score(predictor.view, Query(relation, heads))
        return scores.softmax(1)[range(len(tails)), tails].mean()

    for ranker in ("complex", "pathnet"):
        assert chance(taught, ranker) < 0.9 < chance(plain, ranker)
    assert "Trained with rejected facts: 20." in taught.summary.note
