"""Import and export, with identifiers that break formats."""

import csv
import io
from datetime import date
from urllib.parse import unquote
from xml.etree import ElementTree

import pyoxigraph
import pytest
import sssom_pydantic
from graphs import BRIEF, TINY, write_named_twins

from linklens import engine
from linklens.engine.api.review import _log
from linklens.engine.graph.decision import Decision

PLAIN = ["北京市", "Zürich", "a:b c", "=1+1", "007", '"so" & <b>', "100%25", "#1, a;b", "AC/DC", "last"]
IRIS = [f"http://zh.example/resource/{name}" for name in PLAIN[:8]] + [
    "urn:isbn:1",
    "https://other.example/x#y",
]
NAMES = {"plain": (PLAIN, [f"{name}'" for name in PLAIN]), "iris": (IRIS, [f"{name}_en" for name in IRIS])}
FILES = {"sssom": "d.sssom.tsv", "csv": "d.csv", "oaei": "d.rdf", "ntriples": "d.nt"}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return {
        kind: engine.train(
            "nmn", write_named_twins(tmp_path_factory.mktemp(kind), *names), settings=TINY["nmn"] | BRIEF
        )
        for kind, names in NAMES.items()
    }


@pytest.fixture
def model(trained):
    return trained["plain"]


@pytest.fixture(params=list(NAMES))
def curated(request, trained):
    model, (ours, theirs) = trained[request.param], NAMES[request.param]
    signed = {"curator": "=curator", "day": date(2026, 1, 31)}
    decisions = [
        Decision(s, t, "accepted", note='-a "note",\tà', **signed)
        for s, t in zip(ours[:7], theirs, strict=False)
    ]
    decisions += [
        Decision(ours[7], theirs[7], "accepted", "bulk", 0.9731, **signed),
        Decision(ours[8], theirs[9], "rejected", **signed),
        Decision(ours[8], None, "unsure"),
        Decision(ours[9], None, "no counterpart", **signed),
    ]
    _log(model).review("", decisions, {})
    return model, decisions


def imported(model, tmp_path, text, name="file.csv", **options):
    (tmp_path / name).write_text(text, "utf-8")
    return engine.import_decisions(model, tmp_path / name, **options)


def gists(model):
    return {(each.source, each.target, each.verdict) for each in _log(model).state().decisions}


@pytest.mark.parametrize(("form", "rows"), [("sssom", 10), ("csv", 11), ("oaei", 8), ("ntriples", 8)])
def test_export_import_and_export_again_gives_the_same_file(curated, form, rows, tmp_path, monkeypatch):
    (model, _), first, second = curated, tmp_path / FILES[form], tmp_path / "again" / FILES[form]
    assert engine.export_decisions(model, first, format=form).rows == rows
    assert engine.import_decisions(model, first).unchanged == rows
    monkeypatch.setenv("LINKLENS_WORKSPACE", str(tmp_path / "empty"))
    assert engine.import_decisions(model, first).added == rows
    engine.export_decisions(model, second, format=form)
    assert second.read_bytes() == first.read_bytes()
    manual = {each.source for each in _log(model).state().decisions if each.method == "manual"}
    assert not any("#1" in source for source in manual)  # the one accepted in bulk


def test_an_independent_sssom_reader_gets_back_every_row(curated, tmp_path):
    model, decisions = curated
    engine.export_decisions(model, tmp_path / "d.tsv")
    mappings, converter, _, errors = sssom_pydantic.read(tmp_path / "d.tsv", return_errors=True)
    assert errors == []

    def name(reference):
        iri = unquote(converter.expand(reference.curie)).replace("/prefix/a/", "/source/a:")
        return iri.rpartition("/source/")[2].rpartition("/target/")[2]

    justification = {"manual": "ManualMappingCuration", "bulk": "SemanticSimilarityThresholdMatching"}
    assert sorted(
        (name(m.subject), name(m.object), m.predicate_modifier, m.justification.identifier, m.confidence)
        for m in mappings
    ) == sorted(
        (
            unquote(d.source),
            unquote(d.target or "https://w3id.org/sssom/NoTermFound"),
            "Not" if d.verdict == "rejected" else None,
            justification[d.method],
            d.confidence,
        )
        for d in decisions
        if d.verdict != "unsure"
    )
    assert engine.export_decisions(model, tmp_path / "only.tsv", accepted_only=True).rows == 8
    assert "Not" not in (tmp_path / "only.tsv").read_text("utf-8")


def test_strict_rdf_parsers_read_the_accepted_pairs(curated, tmp_path):
    model, decisions = curated
    for form in ("ntriples", "oaei"):
        engine.export_decisions(model, tmp_path / FILES[form], format=form)
    same = list(pyoxigraph.parse(path=tmp_path / "d.nt"))
    cells = [
        t.object for t in pyoxigraph.parse(path=tmp_path / "d.rdf") if t.predicate.value.endswith("#entity1")
    ]
    assert [triple.subject for triple in same] == cells
    assert len(cells) == 8
    if decisions[0].source in IRIS:
        assert IRIS[0] in [cell.value for cell in cells]
    assert ElementTree.parse(tmp_path / "d.rdf").findtext(".//{*}type") == "??"


def test_no_cell_runs_in_a_spreadsheet_and_no_file_is_overwritten(curated, tmp_path):
    for form, separator in (("csv", ","), ("sssom", "\t")):
        engine.export_decisions(curated[0], tmp_path / form, format=form)
        rows = csv.reader(io.StringIO((tmp_path / form).read_text("utf-8-sig")), delimiter=separator)
        assert not [cell for row in rows for cell in row if cell.startswith(("=", "+", "-", "@"))]
    with pytest.raises(engine.LinkLensError, match="there already"):
        engine.export_decisions(curated[0], tmp_path / "csv")


@pytest.mark.parametrize(
    "text",
    [
        "source,target,verdict\n007,007',accepted\nlast,Zürich',rejected\n",
        "My review\n\nNote;DECISION;Target;Source\n;Yes;007';007\n;;;\nhm;no;Zürich';last\n;;AC/DC';AC/DC\n",
        "source\ttarget\tstatus\r\n007'\t007\tAccept\r\nlast\tZürich'\tWRONG\r\n007\t007'\ttrue",
        "#curie_map:,,,\n#  a: https://linklens.invalid/old/source/,,,\n#  b: https://linklens.invalid/old/target/,,,\n"
        "Subject_ID,predicate_id,object_id,predicate_modifier\n"
        "a:007,owl:sameAs,b:007%27,\na:last,skos:exactMatch,b:Z%C3%BCrich',Not\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_decisions(model, tmp_path, text):
    assert imported(model, tmp_path, text).added == 2
    assert gists(model) == {("007", "007'", "accepted"), ("last", "Zürich'", "rejected")}


def test_two_bare_columns_are_a_persons_acceptances_and_a_scored_list_is_not(model, tmp_path):
    imported(model, tmp_path, "007\t007'\n")
    imported(model, tmp_path, 'source;target;confidence\nlast;last\';"0,9"\n')
    assert [(each.method, each.confidence) for each in _log(model).state().decisions] == [
        ("manual", None),
        ("bulk", 0.9),
    ]


def test_every_problem_is_reported_by_line_and_nothing_goes_in(model, tmp_path):
    lines = [
        "source,target,verdict,confidence,date",
        "007,007',accepted",
        "nobody,007',accepted",
        "007,last',accepted",
        "last,007',accepted",
        "007,007',rejected",
        "Zürich,Zürich',perhaps",
        "Zürich,,accepted",
        "Zürich,Zürich',accepted,97",
        "Zürich,Zürich',accepted,-1,31/01/2026",
        "007,,no counterpart",
        "AC/DC,AC/DC',accepted",
    ]
    with pytest.raises(engine.LinkLensError, match="Nothing was imported") as caught:
        imported(model, tmp_path, "\n".join(lines))
    causes = [
        "'nobody' names no entity",
        *["contradicts line 2"] * 3,
        "no verdict",
        "no target",
        "confidence",
        "confidence",
        "contradicts",
    ]
    assert [problem.line for problem in caught.value.problems] == list(range(3, 12))
    assert all(cause in problem.reason for cause, problem in zip(causes, caught.value.problems, strict=True))
    assert gists(model) == set()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "source,target,checked\n007,007',rejected\n", "Call it verdict"),
        ("a.csv", "source,target\n", "no decisions"),
        ("a.nt", "\n<urn:a:b> broken\n", "line 2: it is not an N-Triples"),
        ("a.rdf", "<Alignment>\n<Cell><relation>=</relation></Cell></Alignment>", "line 2: it has no source"),
        ("a.rdf", "<Alignment>", "not well-formed"),
    ],
)
def test_what_cannot_be_a_decision_is_named(model, tmp_path, name, text, cause):
    with pytest.raises(engine.LinkLensError, match=cause):
        imported(model, tmp_path, text, name)


def test_a_file_replaces_stored_decisions_only_when_told_and_is_one_step(model, tmp_path):
    imported(model, tmp_path, "007,007'\nAC/DC,AC/DC'\n")
    before, other = gists(model), "last,007'\nAC/DC,last'\n"
    with pytest.raises(engine.LinkLensError, match=r"line 1: the workspace has .*line 2: the workspace has"):
        imported(model, tmp_path, other)
    assert gists(model) == before
    assert imported(model, tmp_path, other, overrule=True).added == 2
    assert gists(model) == {
        ("007", "007'", "rejected"),
        ("last", "007'", "accepted"),
        ("AC/DC", "last'", "accepted"),
    }
    _log(model).undo("", 2)
    assert gists(model) == before
    assert [event.undone for event in engine.decision_history(model).events] == [False, True, False]


@pytest.mark.parametrize(("source", "target"), [("last", "Zürich'"), ("Zürich", "last'")])
def test_an_end_of_a_seed_gets_another_partner_only_when_told(model, tmp_path, source, target):
    with pytest.raises(engine.LinkLensError, match=r"line 1: the model has 'Zürich' and .* as a seed"):
        imported(model, tmp_path, f"{source},{target}\n")
    assert gists(model) == set()
    notes = ["Seeds of the model that no longer hold: 1."]
    assert imported(model, tmp_path, f"{source},{target}\n", overrule=True).notes == notes
    _log(model).undo("", 1)
    explicit = f"source,target,verdict\n{source},{target},accepted\nZürich,Zürich',rejected\n"
    assert imported(model, tmp_path, explicit).notes == notes
