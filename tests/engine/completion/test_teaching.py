"""Teaching a relation by examples, through the public calls."""

import math

import pytest
from graphs import BRIEF, TINY, club_facts, trade_facts, write_rows

from linklens import engine
from linklens.engine.completion.fsrl import references
from linklens.engine.graph.graph import Part
from linklens.engine.model import predictor_of

TEAMS = [(f"person {n}", f"team {n}") for n in range(3)]


def train(path, facts, **settings):
    return engine.train(
        "fsrl", write_rows(path, facts), settings=TINY["fsrl"] | BRIEF | settings, device="cpu"
    )


def ask(model, head="person 5", **options):
    return engine.complete(model, head=head, **{"references": TEAMS, "top": 0} | options)


def ranks(result):
    return {row.tail: row.rank for row in result.completions}


@pytest.fixture
def club(models):
    return models["fsrl"]


@pytest.fixture(scope="module")
def trade(tmp_path_factory):
    return train(tmp_path_factory.mktemp("trade") / "trade.tsv", trade_facts(), evidence_episodes=60)


def test_a_relation_that_the_graph_lacks_is_answered_with_its_path(tmp_path):
    model = train(tmp_path / "club.tsv", [fact for fact in club_facts() if fact[1] != "has town"])
    result = ask(model, references=[(f"person {n}", f"town {n}") for n in range(3)])
    best = result.completions[0]
    assert (result.ranker, result.relation, best.tail, best.known) == ("combined", None, "town 5", False)
    assert best.reason in {
        f"person 5 has {kind} {kind} 5, and {kind} 5 is from town 5. Such a path joins 3 of 3 examples."
        for kind in ("team", "language", "food", "colour", "song")
    }
    assert (result.rules[0].support, result.rules[0].confidence) == (3, 0.75)


def test_each_row_has_its_rank_under_every_ranker(club):
    rows = ask(club).completions
    for ranker in ("combined", "fsrl", "evidence", "baseline"):
        assert {row.tail: row.ranks[ranker] for row in rows} == ranks(ask(club, ranker=ranker))


def test_an_examples_own_fact_is_not_its_evidence(club):
    own = "head → has team → tail"
    assert own in [rule.path for rule in ask(club).rules]
    assert own not in [rule.path for rule in ask(club, relation="has team").rules]


def test_asking_for_heads_reads_the_pairs_backwards(club):
    rows = engine.complete(club, tail="team 5", references=TEAMS, top=12).completions
    assert {row.head for row in rows} == {f"person {n}" for n in range(5, 96, 8)}
    assert rows[0].reason.startswith(f"{rows[0].head} has team team 5. ")


def test_a_wrong_example_goes_last_and_teaches_about_other_heads(club):
    mixed = [("person 0", "team 0"), ("person 1", "food 1")]
    wrong = [("person 2", "food 2"), ("person 3", "food 3")]
    before, after = (
        {row.tail: row.score for row in ask(club, references=mixed, wrong=pairs).completions}
        for pairs in ([], wrong)
    )
    assert after["team 5"] - after["food 5"] > before["team 5"] - before["food 5"] + 1
    assert ask(club, "person 2", references=mixed, wrong=wrong).completions[-1].tail == "food 2"
    assert "Only the combined ranker" in ask(club, wrong=wrong, ranker="fsrl").notes[-1]


@pytest.mark.parametrize("shots", [1, 2, 5, 20])
def test_one_checkpoint_takes_any_number_of_references(club, shots):
    pairs = [(f"person {n}", f"team {n % 8}") for n in range(8, 8 + shots)]
    assert ask(club, references=pairs).completions[0].tail == "team 5"
    asked = {"head": "person 5", "tail": "team 5", "references": pairs, "ranker": "fsrl", "top": 1}
    weights = [pair.weight for pair in engine.explain(club, **asked).references]
    assert (len(weights), sum(weights)) == (shots, pytest.approx(1))


def test_a_repeated_reference_counts_once(club):
    once, twice = ask(club), ask(club, references=TEAMS + TEAMS[:1])
    assert once.completions == twice.completions
    assert sorted(twice.notes) == sorted([*once.notes, "A repeated pair counts once."])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"references": []}, "needs examples"),
        ({"references": [("person 1", "taem 1")]}, "Did you mean 'team 1'"),
        ({"wrong": TEAMS[:1]}, "both a reference and a wrong example"),
        ({"references": [(f"person {n}", "team 1") for n in range(51)]}, "Keep the best 50"),
    ],
)
def test_bad_examples_are_refused_with_the_cause(club, options, message):
    with pytest.raises(engine.LinkLensError, match=message):
        ask(club, **options)


def test_an_entity_with_no_neighbours_gets_answers_of_the_right_kind_and_a_note(tmp_path):
    facts = club_facts()
    for name, rows in {
        "train": facts[8:],
        "valid": facts[:8],
        "test": [("hermit", "knows", "nomad")],
    }.items():
        write_rows(tmp_path / f"{name}.txt", rows)
    model = engine.train("fsrl", tmp_path, settings=TINY["fsrl"] | BRIEF, device="cpu")
    result = ask(model, "hermit", references=TEAMS[1:])
    assert result.completions[0].tail.startswith("team")
    assert "The model reads no fact about hermit, so it has little to go on." in result.notes
    taught_by_strangers = ask(model, references=[("hermit", "nomad")])
    assert taught_by_strangers.rules == []
    assert all(math.isfinite(row.score) for row in taught_by_strangers.completions)


def test_too_few_relations_get_the_default_weights_and_are_told(club, trade):
    assert "default weights" in club.summary.note
    assert "default weights" in ask(club).notes[0]
    assert not predictor_of(club).evidence.weigher.correction.any()
    assert trade.summary.note == ""
    assert predictor_of(trade).evidence.weigher.correction.any()


def test_the_evidence_beats_the_baseline_on_relations_never_trained_on(trade):
    assert Part.TEST in predictor_of(trade).graph.parts
    results = trade.summary.evaluation.results
    assert min(results["combined"]["mrr"], results["evidence"]["mrr"]) > results["baseline"]["mrr"] + 0.2


@pytest.mark.parametrize("read_names", [True, False])
def test_spelling_counts_unless_it_is_switched_off(tmp_path, read_names):
    facts = [(name, "is", "word") for name in ("marble", "marbles", "quartz", "tin", "zinc")]
    model = train(tmp_path / "words.tsv", facts, read_names=read_names)
    rows = ask(model, "marble", references=[("tin", "zinc")]).completions
    evidence = {row.tail: row.contributions["evidence"] for row in rows}
    assert (evidence["marbles"] > evidence["quartz"] + 1e-3) == read_names


def test_likely_heads_are_of_the_references_kind(club):
    rows = engine.complete(club, references=TEAMS, likely_heads=0, top=1).completions
    assert {(row.head, row.tail) for row in rows} == {(f"person {n}", f"team {n % 8}") for n in range(96)}


def test_an_odd_reference_ranks_low_when_held_out(club):
    query = predictor_of(club).query(None, [*TEAMS, ("person 4", "song 7")])
    *fitting, odd = (references.held_out_rank(predictor_of(club), query, at, "combined") for at in range(4))
    assert fitting == [1, 1, 1]
    assert odd > 10


def test_the_map_puts_pairs_of_one_relation_together(club):
    towns = [(f"team {n}", f"town {n}") for n in range(3)]
    across = [x for x, _ in references.pair_map(predictor_of(club), TEAMS + towns, False)]
    assert min(across[:3]) > max(across[3:])


def test_a_namesakes_facts_and_the_answers_type_are_evidence(tmp_path):
    facts = [("Acme", "is", "firm"), ("Acme Group", "sells", "anvils"), ("Bolt", "sells", "nuts")]
    nodes = [("id", "type"), ("anvils", "good"), ("nuts", "good"), ("firm", "kind")]
    path, described = write_rows(tmp_path / "firms.tsv", facts), write_rows(tmp_path / "nodes.tsv", nodes)
    predictor = predictor_of(engine.train("fsrl", path, nodes=described, settings=TINY["fsrl"] | BRIEF))
    find, query = predictor.graph.entities.find, predictor.query(None, [("Bolt", "nuts")])
    [table] = predictor.evidence.evidence(predictor.view, query).features(query.about(find("Acme")).entities)
    features = dict(zip(predictor.evidence.features, table, strict=True))

    def having(feature):
        return {predictor.graph.entities.ids[number] for number in features[feature].nonzero()[0]}

    assert having("1 step from a namesake") == {"anvils"}
    assert having("has the tails' type") == {"anvils", "nuts"}
