import pytest

from linklens.engine import LinkLensError
from linklens.engine.graph.attributes import Descriptions, texts
from linklens.engine.graph.vocabulary import Vocabulary

NAMES = Vocabulary("entity", ["q1", "q2", "q3", "q4"], ["Peru", "Peruvian sol", "Côte dʼIvoire", "q1"])


def test_an_id_wins_over_a_label():
    assert (NAMES.find(" Peru "), NAMES.find("q1")) == (0, 0)


@pytest.mark.parametrize("typed", ["Peur", "peru", "PERU"])
def test_an_unknown_name_gets_a_suggestion(typed):
    with pytest.raises(LinkLensError, match="Did you mean 'Peru'"):
        NAMES.find(typed)


def test_search_forgives_case_accents_apostrophes_and_slips():
    assert NAMES.search("peru", 5) == [0, 1]
    assert NAMES.search("cote d'iv", 5) == [2]
    assert NAMES.search("Preuvian sol", 1) == [1]


def test_search_puts_an_id_then_the_exact_label_first_and_forgives_strokes():
    names = Vocabulary("entity", ["a", "b", "c", "Łódź"], ["lodz", "Łódź", "Near Łódź", "Straße\nTromsø"])
    assert names.search("Łódź", 5) == [3, 1, 0, 2]
    assert names.search("STRASSE tromso", 5) == [3]


def test_search_finds_any_name_and_any_part_of_one():
    synonyms = Descriptions(texts(["London Heathrow Airport", "LHR"], ["a", "a"]))
    names = Vocabulary.numbered("entity", "abc", {"a": "Main hub", "b": "London City"}, "graph", synonyms)
    for typed in ("heathrow", "airport london", "LHR", "hub"):
        assert [names.ids[number] for number in names.search(typed, 5)] == ["a"]
    assert names.identify("LHR") == "a"
    with pytest.raises(LinkLensError, match="Did you mean 'Main hub'"):
        names.find("Heathrow")
