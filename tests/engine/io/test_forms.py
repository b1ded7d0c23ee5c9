"""Workbooks, RDF, archives and second tables, through the public call."""

import csv
import gzip
import io
import zipfile
from datetime import date

import openpyxl
import pytest
from graphs import write_rows
from hypothesis import given
from hypothesis import strategies as st
from reading import facts_of, workbook, written

from linklens import engine
from linklens.engine.graph.vocabulary import tidy
from linklens.engine.io import limits
from linklens.engine.io.export import spreadsheet_text
from linklens.engine.io.iris import Namespace, readings
from linklens.engine.io.layouts import read_dataset
from linklens.engine.io.preview import preview
from linklens.engine.io.sources import Source, Sources

TURTLE = """@prefix : <http://towns.example/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:no :capital :osl ; :near :Sverige_%28land%29 ; :founded 872 ;
  rdfs:label "Norge"@nb, "Norway"@en-GB, "挪威"@zh
. :osl rdfs:label "Oslo"@nb . :capital rdfs:label "has capital" .
"""


def zipped(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def test_a_workbooks_cells_are_read_as_they_show(tmp_path):
    rows = [
        ["Stock list"],
        [],
        [None, "Head", "Relation", "Tail"],
        [None, 1028.0, "fits", 7, None, "a remark"],
        [None, 0.1 + 0.2, "sold", date(2024, 3, 1)],
        [None, " bolt ", "is stocked", True],
        [None, "nut", "fits", "#N/A"],
    ]
    path = workbook(tmp_path / "stock.xlsx", About=[["Only a remark"]], Stock=rows)
    book = openpyxl.load_workbook(path)
    book["Stock"]["D4"].number_format = "000"
    book.save(path)
    assert facts_of(path) == {
        ("1028", "fits", "007"),
        ("0.3", "sold", "2024-03-01"),
        ("bolt", "is stocked", "TRUE"),
    }
    assert [(line.line, line.reason) for line in engine.inspect(path).skipped] == [(7, "it has no tail")]


def test_other_sheets_are_pointed_out_and_can_be_chosen(tmp_path):
    path = workbook(tmp_path / "two.xlsx", Old=[list("axb")], New=[list("cyd")])
    assert "and not 'New'" in engine.inspect(path).notes[0]
    assert facts_of(path, sheet="new") == {tuple("cyd")}
    with pytest.raises(engine.LinkLensError, match="Did you mean 'New'"):
        engine.inspect(path, sheet="Neew")


@pytest.mark.parametrize(
    ("language", "name"), [((), "Norway"), ("zh", "挪威"), ("NB", "Norge"), ("fr", "Norway")]
)
def test_rdf_labels_come_in_the_chosen_language_else_english_else_any(tmp_path, language, name):
    path = written(tmp_path / "towns.ttl.gz", gzip.compress(TURTLE.encode()))
    expected = {(name, "has capital", "Oslo"), (name, "near", "Sverige (land)")}
    assert facts_of(path, by="labels", language=language) == expected
    notes = engine.inspect(path, language=language).notes
    assert ["no label in the language 'fr'" in note for note in notes] == [True] * (language == "fr")


def test_a_broken_n_triples_line_costs_only_itself_and_blank_nodes_keep_their_names(tmp_path):
    lines = ['<urn:a> <urn:r> "open .', "# a remark", "<urn:a> <urn:r> _:x .", "_:x <urn:r> <urn:b> ."]
    path = written(tmp_path / "facts.nt", "\r\n".join(lines))
    assert facts_of(path) == {("urn:a", "urn:r", "_:b1"), ("_:b1", "urn:r", "urn:b")}
    assert [line.line for line in engine.inspect(path).skipped] == [1]
    with pytest.raises(engine.LinkLensError, match=r"not valid Turtle.*line 5"):
        engine.inspect(written(tmp_path / "broken.ttl", TURTLE + "nowhere:a :b :c ."))


def test_labels_come_from_a_second_table(tmp_path):
    facts = write_rows(tmp_path / "facts.tsv", [("01", "p1", "02"), ("02", "p1", "03")])
    table = "Name;Size;ID\nOne;5;01\nnear;;p1\nTwo;;02\nDeux;;02\nNine;;09\n"
    labels = written(tmp_path / "labels.csv", table)
    assert facts_of(facts, by="labels", labels=labels) == {("One", "near", "02"), ("02", "near", "03")}
    report = engine.inspect(facts, labels=labels)
    assert ([line.line for line in report.skipped], "such as '09'" in report.notes[0]) == ([5], True)
    with pytest.raises(engine.LinkLensError, match="the id and then the label"):
        engine.inspect(facts, labels=written(labels, "One,01\nTwo,02\n"))


SAME_AS = "<http://r.example/x> <http://www.w3.org/2002/07/owl#sameAs> <http://l.example/a> ."
SSSOM = """#curie_map:
#  l: http://l.example/
#  r: http://r.example/
subject_id\tpredicate_id\tpredicate_modifier\tobject_id
l:a\tskos:exactMatch\t\tr:x
l:b\tskos:exactMatch\tNot\tr:y
"""


@pytest.mark.parametrize("name", ["links.nt", "links.ttl", "links.sssom.tsv", "links.xlsx"])
def test_links_come_in_every_form_and_a_rejection_is_none(tmp_path, name):
    left = write_rows(tmp_path / "l.tsv", [("http://l.example/a", "near", "http://l.example/b")])
    right = written(tmp_path / "r.ttl", "@prefix : <http://r.example/> . :x :near :y .")
    if name.endswith("xlsx"):
        workbook(tmp_path / name, Links=[["Source", "Target"], ["a", "x"]])
    else:
        written(tmp_path / name, SSSOM if "sssom" in name else SAME_AS)
    pair = read_dataset(Sources.of([left, right], tmp_path / name)).content
    assert [(pair.source.entities.labels[s], pair.target.entities.labels[t]) for s, t in pair.links] == [
        ("a", "x")
    ]


@pytest.mark.parametrize("folder", ["", "bench/", "outer/bench/"])
def test_a_zip_reads_as_its_folder(tmp_path, folder):
    files = {f"{folder}train.txt": "a\tr\tb", f"{folder}test.txt": "b\tr\tc", "__MACOSX/._train.txt": "\0"}
    report = engine.inspect(zipped(tmp_path / "mine.zip", files))
    assert (report.name, report.layout, report.triples) == ("mine", "link benchmark", 2)
    assert facts_of(zipped(tmp_path / "one.zip", {f"{folder}facts.csv": "a,x,b"})) == {tuple("axb")}


@pytest.mark.parametrize(
    ("files", "method", "message"),
    [
        ({"../train.txt": "a\tr\tb"}, zipfile.ZIP_STORED, "a place outside itself"),
        ({"/tmp/train.txt": "a\tr\tb"}, zipfile.ZIP_STORED, "a place outside itself"),
        ({"train.txt": "a\tr\tb"}, zipfile.ZIP_BZIP2, "unusual compression"),
        ({"a.csv": "", "b.csv": ""}, zipfile.ZIP_STORED, "holds no train"),
        ({"path_graph": "a\tr\tb", "other": ""}, zipfile.ZIP_STORED, "Cannot read .*train_tasks.json"),
    ],
)
def test_a_zip_that_is_no_benchmark_is_refused_and_nothing_is_written(tmp_path, files, method, message):
    (tmp_path / "in").mkdir()
    path = zipped(tmp_path / "in" / "bad.zip", files, method)
    with pytest.raises(engine.LinkLensError, match=message):
        engine.inspect(path)
    assert set(tmp_path.rglob("*")) == {path.parent, path}


@pytest.mark.parametrize("name", ["cut.zip", "cut.xlsx", "other.xlsx"])
def test_a_damaged_archive_is_refused(tmp_path, name):
    whole = zipped(tmp_path / "whole.zip", {"train.txt": "a\tr\tb"}).read_bytes()
    with pytest.raises(engine.LinkLensError, match=r"Cannot read|not a whole Excel"):
        engine.inspect(written(tmp_path / name, whole[:40] if "cut" in name else whole))


@pytest.mark.parametrize(
    ("limit", "value", "name", "message"),
    [
        ("FILE_BYTES", 2000, "facts.csv", "facts.csv is larger than the limit"),
        ("UNPACKED_BYTES", 2000, "facts.csv.gz", "unpacked, is larger"),
        ("UNPACKED_BYTES", 2000, "facts.zip", "unpacked, is larger"),
        ("UNPACKED_BYTES", 2000, "facts.xlsx", "unpacked, is larger"),
        ("ARCHIVE_FILES", 0, "facts.zip", "more files than"),
        ("LINES", 499, "facts.csv.gz", "more lines than the limit of 499"),
        ("ENTITIES", 500, "facts.csv", "more entities than the limit of 500"),
    ],
)
def test_past_a_limit_reading_is_refused(tmp_path, monkeypatch, limit, value, name, message):
    rows = [[f"e{n}", "near", "hub"] for n in range(500)]
    text = "".join(f"{','.join(row)}\n" for row in rows)
    written(tmp_path / "facts.csv", text), written(tmp_path / "facts.csv.gz", gzip.compress(text.encode()))
    zipped(tmp_path / "facts.zip", {"facts.csv": text}), workbook(tmp_path / "facts.xlsx", Facts=rows)
    assert engine.inspect(tmp_path / name).triples == 500
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(engine.LinkLensError, match=message):
        engine.inspect(tmp_path / name)


def test_the_report_finds_near_duplicates_counts_degrees_and_judges_the_models(tmp_path, data):
    names = ["Zürich", "zurich", "New York", "new_york", "007", "7", "7.0", "7.5", "75", "-7", "C", "C++"]
    report = engine.inspect(write_rows(tmp_path / "f.tsv", [(name, "in", "list") for name in names]))
    assert report.near_duplicates == [["007", "7", "7.0"], ["New York", "new_york"], ["Zürich", "zurich"]]
    assert [(band.least, band.most, band.entities) for band in report.degrees] == [
        (1, 1, 12),
        (2, 3, 0),
        (4, 7, 0),
        (8, 15, 1),
    ]
    assert [found.suits for found in report.suits] == ["poorly", "poorly", "no"]
    for model in ("kbgat", "nmn"):
        suited = {found.model for found in engine.inspect(data[model]).suits if found.suits == "well"}
        assert suited == ({"nmn"} if model == "nmn" else {"kbgat", "fsrl"})


def test_records_suit_matching_without_any_known_pair_and_bare_graphs_do_not(data, tmp_path):
    rows = [
        ("id", "name", "price", "weight"),
        *((f"p{n}", f"thing {n}", f"{n}.5", f"{n}.25") for n in range(30)),
    ]
    tables = [write_rows(tmp_path / name, rows) for name in ("ours.tsv", "theirs.tsv")]
    assert engine.inspect(*tables).suits[0].suits == "well"
    assert engine.inspect(data["kbgat"], data["kbgat"]).suits[0].suits == "poorly"


def test_a_preview_shows_the_guesses_even_when_the_columns_are_unclear(tmp_path):
    found = preview(Source(written(tmp_path / "a.csv", "Title\n\nTail;Head;Relation\nb;a;x\n")), "edges")
    assert (found.separator, found.header.line, found.header.positions) == (";", 3, [1, 2, 0])
    found = preview(Source(written(tmp_path / "b.csv", "Title\nWho|What|Whom|When\na|x|b|1\n")), "edges")
    assert (found.separator, found.header.line, found.header.positions) == ("|", 2, [])


NAMES = st.text("ab 07.,;\"'=@<%#北é\n", min_size=1, max_size=6).map(tidy).filter(bool)
FACTS = st.sets(st.tuples(NAMES, NAMES, NAMES), min_size=1, max_size=6)


@given(
    FACTS, st.sampled_from(["csv", "csv.gz", "zip", "xlsx"]), st.sampled_from(["utf-8", "utf-16", "gb18030"])
)
def test_downloaded_facts_come_back_however_they_are_packed(tmp_path_factory, facts, form, encoding):
    path, rows = tmp_path_factory.getbasetemp() / f"back.{form}", [("head", "relation", "tail"), *facts]
    content = spreadsheet_text(rows).removeprefix("\ufeff").encode(encoding)
    if form == "xlsx":
        workbook(path, Facts=csv.reader(io.StringIO(content.decode(encoding))))
    elif form == "zip":
        zipped(path, {"facts.csv": content})
    else:
        written(path, gzip.compress(content) if form.endswith("gz") else content)
    assert facts_of(path, encoding=encoding) == facts


@given(FACTS, st.sampled_from(["nt", "ttl"]))
def test_facts_written_as_rdf_come_back(tmp_path_factory, facts, form):
    iri = Namespace("any", "source", [name for fact in facts for name in fact]).iri
    lines = "".join(" ".join(f"<{iri(name)}>" for name in fact) + " .\n" for fact in facts)
    found = facts_of(written(tmp_path_factory.getbasetemp() / f"back.{form}", lines))
    assert len(found) == len(facts)
    assert all(
        any(all(n in readings(i) for n, i in zip(fact, each, strict=True)) for each in found)
        for fact in facts
    )


@given(
    st.text('ab,;\t "\n\r<>.\0', max_size=40),
    st.sampled_from(["csv", "tsv", "nt", "ttl", "xlsx", "zip", "gz"]),
)
def test_any_content_is_read_or_refused_in_one_line(tmp_path_factory, content, form):
    try:
        assert engine.inspect(written(tmp_path_factory.getbasetemp() / f"any.{form}", content)).triples > 0
    except engine.LinkLensError as error:
        assert "\n" not in str(error)
