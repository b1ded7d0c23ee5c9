import pytest

from linklens.engine import LinkLensError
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
