import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linklens.engine import LinkLensError
from linklens.engine.graph.vocabulary import tidy
from linklens.engine.io.graph_files import read_graph
from linklens.engine.io.reader import Reader
from linklens.engine.io.sources import Reading

FACTS = [["Oslo", "in", "Norway"], ["Tromsø", "in", "Norway"], ["Norway", "near", "Sweden"]]
CLEAN = "Oslo,in,Norway\nTromsø,in,Norway\nNorway,near,Sweden\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="facts.csv", encoding=None, **reading):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        read.reader = Reader(Reading(encoding, **reading))
        return list(read_graph(read.reader, tmp_path / name).facts)

    return read


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.replace(",", separator) for separator in (",", ";", "\t", "|", " ", " , ")),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        "".join(f",{line}\n" for line in CLEAN.split()),
        "\ufeff" + CLEAN,
        "HEAD,Relation, tail \n" + CLEAN,
        "Nordic places, 2024\n\nSubject;Predicate;Object\n" + CLEAN.replace(",", ";"),
        "source_id,connection,target_id\n" + CLEAN,
        "h,r,t\n" + CLEAN + "h,r,t\n",
        ",tail,head,relation,weight\n0,Norway,Oslo,in,1\n1,Norway,Tromsø,in,\n2,Sweden,Norway,near,1\n",
        "".join("\t".join(f'"{cell}"' for cell in fact) + "\n" for fact in FACTS),
    ],
)
def test_a_table_as_people_save_it_reads_as_a_clean_one(read, content):
    assert read(content) == FACTS
    assert read.reader.skipped == []


def test_gzip(read):
    assert read(gzip.compress(CLEAN.encode()), "facts.csv.gz") == FACTS


def test_names_that_look_like_values_stay_as_typed(read):
    names = ["NA", "nan", "null", "None", "007", "7", "7.0", "1e3", "TRUE"]
    assert [head for head, _, _ in read("".join(f"{name}\tis\tcode\n" for name in names))] == names


def test_one_name_in_two_unicode_forms_is_one_name(read):
    assert read("Zu\u0308rich,near,Z\u00fcrich\n") == [["Zürich", "near", "Zürich"]]


def test_in_a_tsv_a_quote_is_part_of_the_name_unless_a_spreadsheet_put_it_there(read):
    content = '"Help!"\tis\t7" disc\n"Open\tis\tx\n"Cash, J."\tis\t"a ""b"""\n"c\td"\tis\te\n'
    expected = [['"Help!"', '7" disc'], ['"Open', "x"], ["Cash, J.", 'a "b"'], ["c\td", "e"]]
    assert [fact[::2] for fact in read(content)] == expected


def test_bad_lines_are_reported_by_number(read):
    assert read("a,r,b\nc,r,\n\nd,r\ne,r,f\ng,r,Smith, J\ni,r,j\n") == [list("arb"), list("erf"), list("irj")]
    assert [(line.line, line.reason[:15]) for line in read.reader.skipped] == [
        (2, "it has no tail"),
        (4, "it has no tail"),
        (6, "it has 4 fields"),
    ]


def test_a_first_line_that_may_be_an_unknown_header_is_pointed_out(read):
    read("Ort,Bezug,Land\n" + CLEAN * 2)
    assert "Ort, Bezug, Land, may be a header" in read.reader.notes[0]
    assert read("Ort,Bezug,Land\n" + CLEAN, header=1) == FACTS


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_as_the_cause_and_can_be_given(read, encoding):
    with pytest.raises(LinkLensError, match="--encoding"):
        read(CLEAN.encode(encoding))
    assert read(CLEAN.encode(encoding), encoding=encoding) == FACTS


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("a,b\nb,c\n", "facts.csv", "two columns, and a fact needs three"),
        ("1,a,r,b\n2,c,r,d\n", "facts.csv", "4 columns and no header"),
        ('a,r,b\n"c,r,d\ne,r,f\n', "facts.csv", "Line 2 .* unclosed quote"),
        ('a,r,"b\nc,r,d\ne,r,7"\nf,r,g\n', "facts.csv", "Line 1 .* stray"),
        ("a,r,b\n" + "x" * 100_001, "facts.tsv", "Line 2 .* longer than the limit"),
        (b"not gzip", "facts.csv.gz", "Cannot read"),
    ],
)
def test_what_cannot_be_read_safely_is_refused(read, content, name, message):
    with pytest.raises(LinkLensError, match=message):
        read(content, name)


NAMES = st.text("ab 7,;|\"'=北é", min_size=1, max_size=6).map(tidy).filter(bool)


@given(st.lists(st.lists(NAMES, min_size=3, max_size=3), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_comes_back(tmp_path_factory, facts, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["head", "relation", "tail"], *facts])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(text.getvalue().encode())
    assert list(read_graph(Reader(), path).facts) == facts


def test_a_tsv_cell_may_hold_a_line_break_but_two_rows_with_stray_quotes_stay_two(read):
    rows = read('a\tr\t"two\nlines"\n"x\n\ny"\tr\tb\nc\tr\t"open\nshut"\tr\td\nlost\tr\n', "facts.tsv")
    assert rows == [["a", "r", "two\nlines"], ["x\n\ny", "r", "b"], ["c", "r", '"open'], ['shut"', "r", "d"]]
    assert [line.line for line in read.reader.skipped] == [8]


WIDE = "Export\nWhen#Country#Town#How\n" + "".join(
    f"2024#{tail}#{head}#{link}\n" for head, link, tail in FACTS
)


@pytest.mark.parametrize(
    "reading", [{"columns": ["town", "HOW", "Country"]}, {"columns": ["3", "4", "2"], "header": 2}]
)
def test_a_user_may_give_the_separator_the_header_and_the_columns(read, reading):
    assert read(WIDE, separator="#", **reading) == FACTS
    assert read.reader.skipped == []


def test_a_first_fact_that_looks_like_a_header_is_kept_on_request(read):
    assert read("source,type,target\n" + CLEAN, header=0) == [["source", "type", "target"], *FACTS]


@pytest.mark.parametrize(
    ("reading", "message"),
    [
        ({"columns": ["Town", "How", "Land"]}, "no header with"),
        ({"columns": ["1", "2", "9"]}, "no column 9"),
        ({"columns": ["1", "2", "2"]}, "chosen twice"),
        ({"header": 40}, "Line 40 .* is empty"),
        ({"separator": "##"}, "one character"),
    ],
)
def test_a_choice_that_does_not_fit_the_file_says_why(read, reading, message):
    with pytest.raises(LinkLensError, match=message):
        read(WIDE, **{"separator": "#"} | reading)


@pytest.mark.parametrize("name", ["facts.csv.gz", "facts.nt.gz"])
def test_an_endless_line_is_refused_before_the_rest_is_unpacked(read, name):
    cut_short = gzip.compress(b"\n" + b"x" * 8_000_000)[:-100]
    with pytest.raises(LinkLensError, match=r"Line 2 .* longer than the limit"):
        read(cut_short, name)
