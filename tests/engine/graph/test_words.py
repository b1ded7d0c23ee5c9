import pytest

from linklens.engine.graph.words import Bags, in_word_order


@pytest.mark.parametrize(
    "names",
    [
        ["heart apex", "Apex_of_the_Heart", "HeartApex", "APEX, HEART"],
        ["parse xml file", "parseXMLFile", "File-Parse (XML)"],
        ["McDonald farm", "MCDONALD FARM", "Farm Mcdonald"],
        ["Côte d’Ivoire", "cote d'ivoire"],
    ],
)
def test_order_case_and_punctuation_do_not_change_a_names_words(names):
    assert len(set(in_word_order(names))) == 1


def test_what_tells_names_apart_is_kept():
    names = ["C", "C++", "C#", "v 1.5", "v 5.1", "The The", "???", "中国", "国中"]
    assert len(set(in_word_order(names))) == len(names)


def test_numbers_and_chinese_signs_are_words_of_their_own():
    words = Bags(["30GB 中国", "30.0 gb 国 中"]).words.toarray()
    assert words.tolist() == [[1] * 4] * 2


def test_a_model_number_is_one_code_however_it_is_punctuated():
    codes = Bags(["Phone KX-TS3282W", "kxts3282w", "phone 1999"]).codes.toarray()
    assert codes.tolist() == [[1], [1], [0]]
