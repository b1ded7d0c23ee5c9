import pytest

from linklens.engine import LinkLensError
from linklens.engine.graph.vocabulary import Vocabulary
from linklens.engine.io.reader import Reader
from linklens.engine.io.vectors import read_vector_table

SIDES = [Vocabulary("entity", ["a", "=b"], ["São Paulo", "Bee"]), Vocabulary("entity", ["007"], ["Bond"])]


def read(tmp_path, text):
    (tmp_path / "vectors.txt").write_bytes(text.encode())
    return read_vector_table(Reader(), tmp_path / "vectors.txt", SIDES).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "a\t0.5 1\n=b\t-2 0\n007\t3 4.25\n",
        "a\t0.5\t1\r\n=b\t-2\t0\r\n\r\n007\t3\t4.25\r\n",
        "\ufeffMy vectors,,\n,,\nID,0,1\na,0.5,1\n'=b,-2,0\n007,3,4.25\nunused,1,1\n",
        "id;x;y\na;0,5;1\n=b;-2;0\n007;3;4,25\n",
        "3 2\na 0.5 1 \n=b -2 0 \n007 3 4.25 \n",
        "São Paulo,0.5,1\nBee,-2,0\nBond,3,425e-2\nBond,3,4.25\n",
        'id,vector\na,"[0.5, 1]"\n=b,"[-2, 0]"\n007,"[3, 4.25]"\n',
        "a\t0.5,1\n=b\t-2,0\n007\t3,4.25\n",
    ],
)
def test_vectors_are_read_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == [[0.5, 1], [-2, 0], [3, 4.25]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\t1 2\n=b\t1 2\n", "no vector for 1 of the entities, such as '007'"),
        ("a\t1 2\n=b\t1 2 3\n007\t1 2\n", "Line 2 .* has 3 numbers, not 2"),
        ("a,1,2,3\n=b,1,,3\n007,1,2,3\n", "Line 2 .* has 2 numbers, not 3"),
        ("a\t1 2\n=b\t1 two\n007\t1 2\n", "Line 2 .* other than numbers"),
        ("a\t1 2\n=b\t1 2\n007\t1 2\na\t2 1\n", "Line 4 .* a second vector"),
        ("a\t1 nan\n=b\t1 2\n007\t1 2\n", "NaN"),
    ],
)
def test_a_faulty_vector_file_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(LinkLensError, match=message):
        read(tmp_path, text)
