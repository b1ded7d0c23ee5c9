import pytest

from linklens.engine import LinkLensError
from linklens.engine.api.data import pasted_entities, pasted_pairs
from linklens.engine.graph.vocabulary import Vocabulary

NAMES = Vocabulary.numbered(
    "entity", ["Q1", "Quechua", "Korea, South", "Korean", "New Zealand", "Maori"], {"Q1": "Peru"}, ""
)


@pytest.mark.parametrize(
    "text",
    [
        "Peru → Quechua\nKorea, South → Korean",
        "Peru->Quechua\r\n\r\n  Korea, South -> Korean  \r\n",
        "Peru - Quechua\nKorea, South – Korean",
        "Q1\tQuechua\nKorea, South\tKorean\n",
        'Peru,Quechua\n"Korea, South",Korean',
        "Peru; Quechua\nKorea, South; Korean",
        "Languages\n\nTAIL\tHead\nQuechua\tPeru\n\t\nKorean\tKorea, South",
    ],
)
def test_pairs_as_people_paste_them(text):
    assert pasted_pairs(text, NAMES) == [("Q1", "Quechua"), ("Korea, South", "Korean")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "no pair to add"),
        ("Peru", "Line 1 is no pair"),
        ("Peru - Qechua", "Line 1: .*Did you mean 'Quechua'"),
        ("Peru → Quechua\nKorean", "Line 2 is no pair"),
        ("Peru → Quechua\n\nNew Zeeland → Maori", "Line 3: .*Did you mean 'New Zealand'"),
    ],
)
def test_one_bad_line_refuses_all_and_is_named(text, message):
    with pytest.raises(LinkLensError, match=message):
        pasted_pairs(text, NAMES)


def test_entities_come_one_on_a_line_and_an_unknown_one_is_left_out():
    found, [problem] = pasted_entities(" Peru\n\nKorea, South\r\nMaoir\nQ1", NAMES)
    assert (found, problem.startswith("Line 4"), "'Maori'" in problem) == (["Q1", "Korea, South"], True, True)
