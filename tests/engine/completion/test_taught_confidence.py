"""How sure a taught relation's answers are, and which pair the teacher is asked about."""

import pytest

from linklens import engine
from linklens.engine.api import completion
from linklens.engine.api.results import SavedRelation

LANGUAGES = [("Japan", "Japanese"), ("Germany", "German"), ("Italy", "Italian")]
UNRELATED = [("Japan", "Kenyan Shilling"), ("Quechua", "Iceland"), ("Euro", "Zulu")]


@pytest.fixture
def model(demo):
    return demo["fsrl"]


def test_a_far_fetched_answer_has_a_low_confidence_and_an_example_has_none(model):
    in_capitals = [("Tokyo", "Japanese"), ("Berlin", "German"), ("Rome", "Italian")]
    result = engine.complete(model, head="Lima", references=in_capitals, top=0)
    confidence = {row.label: row.confidence for row in result.completions}
    assert confidence["Spanish"] > 0.25 > 0.02 > confidence["Korean"]
    assert list(confidence.values()) == sorted(confidence.values(), reverse=True)
    assert not any("Nothing convincing" in note for note in result.notes)
    assert engine.complete(model, head="Rome", references=in_capitals).completions[0].confidence is None


def test_examples_that_do_not_predict_each_other_give_nothing_convincing(model):
    assert "Nothing convincing" in engine.complete(model, head="Peru", references=UNRELATED).notes[-1]


@pytest.mark.parametrize("for_heads", [False, True])
def test_the_pair_to_judge_is_new_at_both_ends_and_a_skipped_one_does_not_return(model, for_heads):
    taught, entities = SavedRelation(None, LANGUAGES, []), completion.vocabularies(model)[0]
    first = completion.next_pair(model, taught, for_heads)
    assert not set(first) & {entities.identify(name) for pair in LANGUAGES for name in pair}
    spoken = engine.complete(model, head=first[0], references=LANGUAGES, top=5).completions
    assert first[1] in [row.tail for row in spoken]
    assert completion.next_pair(model, taught, for_heads, [first])[for_heads] != first[for_heads]


def test_no_pair_is_offered_once_every_likely_head_is_judged(models):
    teams = [(f"team {n}", f"town {n}") for n in range(8)]
    taught = SavedRelation(None, teams, [])
    others = [(head, "town 0") for head in completion.likely_subjects(models["fsrl"], taught, False)]
    assert completion.next_pair(models["fsrl"], taught, False, others) is None
