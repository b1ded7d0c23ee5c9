"""Tables with one entity in each row."""

import csv
import io
import json
from dataclasses import asdict
from datetime import date

import pandas as pd
import pytest
from reading import entities_of, facts_of, graph_of, roles_of, workbook, written

from linklens import engine
from linklens.engine.io import limits

PAPERS = """id,title,type,authors,venue,year,aliases,abstract
p1,Sorting networks,article,"A. Lind, B. Ruiz",Letters,1999,SN; Sorters,"Short, and to the point"
p2,Hash joins,article,"B. Ruiz, C. Oda",Letters,2001,,Longer
p3,Graph cuts,thesis,C. Oda,Annals,,,
p4,Skip lists,article,"C. Oda, A. Lind, B. Ruiz",Letters,2003,,
p5,Tries,article,A. Lind,,2003,,
"""
ROLES = dict(
    zip(
        PAPERS.split()[0].split(","),
        ["id", "name", "type", "link", "link", "attribute", "synonyms", "attribute"],
        strict=True,
    )
)
ROWS = list(csv.reader(io.StringIO(PAPERS)))


@pytest.fixture
def papers(tmp_path):
    return written(tmp_path / "papers.csv", PAPERS)


@pytest.fixture
def column(tmp_path):
    """The report, and the values as read, of a table whose last column has these cells."""

    def column(cells, heading="value", **options):
        rows = [["id", "name", "size", heading], *([n, f"item {n}", n, cell] for n, cell in enumerate(cells))]
        csv.writer(text := io.StringIO()).writerows(rows)
        path = written(tmp_path / "items.csv", text.getvalue())
        found, facts = entities_of(path, **options), facts_of(path, by="labels", **options)
        values = [
            found[str(n)].get(heading) or sorted(tail for head, _, tail in facts if head == f"item {n}")
            for n in range(len(cells))
        ]
        return engine.inspect(path, **options), values

    return column


def test_a_record_table_is_recognised_and_each_column_gets_a_role(papers):
    report, found = engine.inspect(papers), entities_of(papers)
    assert (report.layout, roles_of(report), report.notes) == ("record table", ROLES, [])
    assert report.types == {"article": 4, "authors": 3, "venue": 2, "thesis": 1}
    assert report.attributes == {"year": 4, "abstract": 2}
    assert found["p1"] == {
        "label": "Sorting networks",
        "names": ["SN", "Sorters"],
        "types": ["article"],
        "year": ["1999"],
        "abstract": ["Short, and to the point"],
    }
    assert found["authors:C. Oda"] == {"label": "C. Oda", "types": ["authors"]}
    assert {fact for fact in facts_of(papers, by="labels") if fact[0] == "Hash joins"} == {
        ("Hash joins", "authors", "B. Ruiz"),
        ("Hash joins", "authors", "C. Oda"),
        ("Hash joins", "venue", "Letters"),
    }
    assert {entity.id for entity in report.sample_entities} <= {"p1", "p2", "p3", "p4", "p5"}
    assert {fact.relation for fact in report.sample_facts} == {"authors", "venue"}
    assert (
        json.loads(json.dumps(asdict(report)))["columns"][0].items()
        >= {"file": "papers.csv", "column": "id", "role": "id"}.items()
    )


def frame():
    return pd.read_csv(io.StringIO(PAPERS))  # whose years are floats, because one is missing


def parquet(path, table):
    table.to_parquet(path)
    return path


FORMS = {
    "semicolons under a title": lambda at: written(
        at / "p.csv", "Papers, 2024\n\n" + frame().to_csv(sep=";", index=False)
    ),
    "tabs": lambda at: written(at / "p.tsv", frame().to_csv(sep="\t", index=False)),
    "row numbers": lambda at: written(at / "p.csv", frame().to_csv()),
    "other order": lambda at: written(at / "p.csv", frame().iloc[::-1, ::-1].to_csv(index=False)),
    "workbook": lambda at: workbook(at / "p.xlsx", Papers=[["Papers"], *ROWS]),
    "Parquet": lambda at: parquet(at / "p.parquet", frame()),
    "Parquet with lists": lambda at: parquet(
        at / "p.parquet", frame().assign(authors=frame().authors.str.split(", ")).set_index("id")
    ),
    "DataFrame": lambda _: frame(),
    "DataFrame with an index": lambda _: frame().set_index("id"),
    "Python's lists": lambda at: written(
        at / "p.csv", frame().assign(authors=frame().authors.str.split(", ")).to_csv(index=False)
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_table_gives_the_same_graph(papers, tmp_path, form):
    other = FORMS[form](tmp_path)
    assert (entities_of(other), facts_of(other)) == (entities_of(papers), facts_of(papers))
    assert graph_of(other).entities.ids == graph_of(papers).entities.ids


def test_facts_come_from_a_dataframe_or_parquet_with_or_without_headings(tmp_path):
    facts = [(7, "sold", date(2024, 3, 1)), (8, "sold", date(2024, 3, 2))]
    expected = {("7", "sold", "2024-03-01"), ("8", "sold", "2024-03-02")}
    for table in (pd.DataFrame(facts), pd.DataFrame(facts, columns=["head", "relation", "tail"])):
        assert (
            facts_of(table)
            == facts_of(parquet(tmp_path / "f.parquet", table.rename(columns=str)))
            == expected
        )
    with pytest.raises(engine.LinkLensError, match="cannot read a list"):
        engine.inspect(facts)


def test_a_user_overrules_each_guess(papers):
    options = {
        "id": "Title",
        "name": 1,
        "type": "venue",
        "link": ["year"],
        "attribute": "authors",
        "ignore": "abstract",
    }
    report = engine.inspect(papers, **options)
    changed = {
        "id": "name",
        "title": "id",
        "venue": "type",
        "year": "link",
        "authors": "attribute",
        "type": "link",
    }
    assert roles_of(report) == ROLES | changed | {"abstract": "ignored"}
    assert ("Tries", "year", "year:2003") in facts_of(papers, **options)
    assert ("p1", "authors", "authors:A. Lind, B. Ruiz") in facts_of(
        papers, list_separator="none", link="authors"
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"link": "venu"}, "Did you mean 'venue'"),
        ({"link": "venue", "type": "venue"}, "two roles"),
        ({"id": ["id", "title"]}, "Choose one"),
        ({"records": True, "columns": [1, 2, 3]}, "one of the two"),
    ],
)
def test_a_choice_that_cannot_hold_says_why(papers, options, message):
    with pytest.raises(engine.LinkLensError, match=message):
        engine.inspect(papers, **options)


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        ("id,name\n1,Ada\n2,Bob", "id name"),
        (
            "Author ID,Title,Year,DOI\n57;58,Maps,2001,10.1/a\n59,Seas,2002,10.1/b",
            "attribute name attribute id",
        ),
        ("name\nAda Lind\nOda, C.\nBob\nCy Ruiz Mar", "name"),
        ("id,name,price\n1,Saw,3\n2,Axe,3", "id name attribute"),
        ("name,type,price\nSaw,tool,3\nAxe,tool,3", "name type attribute"),
        (
            "ProductID,Product Name,category_id,price\n7,Saw,1,2\n8,Axe,1,3\n9,Awl,2,4\n5,Pin,2,4",
            "id name link attribute",
        ),
        ("id,title,subject,source\n1,Maps,art,gift\n2,Seas,law,loan", "id name attribute attribute"),
        ("id,first_name,last_name,title\n1,Ada,Lind,Dr\n2,Bob,Ruiz,Mr", "id name name attribute"),
        (
            "iata,airport,city,height\nOSL,Gardermoen,Oslo,208\nZRH,Kloten,Zürich,432",
            "id name attribute attribute",
        ),
        (",name,town,age\n0,Ada,Oslo,3\n1,Bob,Rome,4", "id name attribute attribute"),
        (
            "id,name,from,to\n1,Ada,2020-01-01,2021-01-01\n2,Bob,2020-02-01,2022-01-01",
            "id name attribute attribute",
        ),
    ],
)
def test_tables_of_other_shapes_are_records_too(tmp_path, text, roles):
    report = engine.inspect(written(tmp_path / "t.csv", text))
    assert (report.layout, [column.role for column in report.columns]) == ("record table", roles.split())


@pytest.mark.parametrize(
    "text",
    [
        "Supplier,Tie,Partner\na,sells,b\nb,sells,c\na,buys,c",
        "id,property,value\na,size,3\nb,size,4",
        "Title,is,word\nName,is,noun\nAge,is,number",
        "person_id,role,film_id\np1,stars,f1\np2,directs,f1",
        "a,age,36\nb,age,41\nc,age,5",
    ],
)
def test_three_columns_that_could_be_facts_stay_facts_unless_told(tmp_path, text):
    path = written(tmp_path / "t.csv", text)
    assert engine.inspect(path).layout == "triple file"
    assert engine.inspect(path, records=True).layout == "record table"


def test_a_guess_that_could_be_wrong_names_its_option(tmp_path):
    notes = engine.inspect(
        written(tmp_path / "t.csv", "Who,How,Whom,When\nAda,knows,Bob,May\nCy,pays,Di,June")
    ).notes
    assert ["(--columns)" in notes[0], "(--name)" in notes[1]] == [True, True]


def test_without_an_id_a_row_keeps_its_number_whatever_is_skipped(tmp_path):
    path = written(
        tmp_path / "t.csv",
        "Staff\n\nname,town,age,room\nAda,Oslo,3,1\n\nRuiz, B,Rome,4,2\nCy,Bern,5,3\nEnd of list",
    )
    assert {key: each["label"] for key, each in entities_of(path).items()} == {"1": "Ada", "3": "Cy"}
    assert [line.line for line in engine.inspect(path).skipped] == [6, 8]


def test_a_row_of_totals_is_no_record(tmp_path):
    text = "name,town,staff,sales\nAcme,Oslo,3,1\nZeta,Rome,4,2\nTotal,{},7,3"
    assert [
        engine.inspect(written(tmp_path / "t.csv", text.format(town))).entities for town in ("", "Paris")
    ] == [2, 3]


def test_wide_facts_whose_first_rows_all_differ_are_not_taken_for_records(tmp_path):
    rows = "".join(f"May,p{n % 60},likes {n // 60},p{n * 7 % 60}\n" for n in range(300))
    with pytest.raises(engine.LinkLensError, match="4 columns"):
        engine.inspect(written(tmp_path / "t.csv", f"When,Who,How,Whom\n{rows}"))


def test_rows_that_share_an_id_are_one_entity_and_a_row_without_one_is_reported(tmp_path):
    path = written(tmp_path / "t.csv", "id,name,age,room\n1,Zoe,3,1\n1,Ada,4,1\n,Bob,5,2\n2,Cy,6,2")
    assert entities_of(path)["1"] == {"label": "Ada", "names": ["Zoe"], "age": ["3", "4"], "room": ["1"]}
    report = engine.inspect(path)
    assert ("(--id)" in report.notes[0], [line.line for line in report.skipped]) == (True, [4])


@pytest.mark.parametrize(
    "managers", [("", "1", "2"), ("", "1.0", "2.0"), ("0", "1", "2"), ("NA", "Ada", "Bob")]
)
def test_a_column_of_other_rows_ids_or_names_links_the_records(tmp_path, managers):
    path = written(
        tmp_path / "t.csv", "id,name,manager,floor\n1,Ada,{},1\n2,Bob,{},2\n3,Cy,{},3".format(*managers)
    )
    assert facts_of(path) == {("2", "manager", "1"), ("3", "manager", "2")}


def test_authors_may_be_listed_as_bibtex_does(column):
    assert column(["Lind, A. and Oda, C.", "Oda, C."], "authors")[1][0] == ["Lind, A.", "Oda, C."]


@pytest.mark.parametrize(
    ("cells", "detail", "values"),
    [
        (["1,234.50", "7", "-0.5", "NA"], "numbers", ["1234.5", "7", "-0.5", None]),
        (["1.234,50", "7,0", "12"], "numbers", ["1234.5", "7", "12"]),
        (["$399.00", "$1,049.99"], "numbers", ["399", "1049.99"]),
        (["1.234", "2.125"], "numbers", ["1.234", "2.125"]),
        (["3/1/2024", "3/15/2024"], "dates", ["2024-03-01", "2024-03-15"]),
        (["3/1/2024", "15/3/2024"], "dates", ["2024-01-03", "2024-03-15"]),
        (["1.3.2024", "2 Mar 2024", "March 3, 2024"], "dates", ["2024-03-01", "2024-03-02", "2024-03-03"]),
        (["2024-03-01T00:00:00", "2024/03/02 14:30"], "dates", ["2024-03-01", "2024-03-02 14:30"]),
        (["02134", "10115"], "text", ["02134", "10115"]),
        (["$5", "€6"], "text", ["$5", "€6"]),
        (["'=1+1", "n/a", "NA"], "text", ["=1+1", None, None]),
        (["NO", "NA"], "text", ["NO", "NA"]),
    ],
)
def test_numbers_and_dates_read_alike_however_they_are_spelt(column, cells, detail, values):
    report, found = column(cells)
    assert (report.columns[-1].detail, report.notes) == (detail, [])
    assert found == [[value] if value else [] for value in values]


@pytest.mark.parametrize("cells", [["1,234", "12,500"], ["1.234", "12.500"], ["3/1/2024", "4/2/2024"]])
def test_a_column_with_two_readings_stays_text_and_says_why(column, cells):
    report, found = column(cells)
    assert (report.columns[-1].detail, found, cells[0] in report.notes[0]) == (
        "text",
        [[cell] for cell in cells],
        True,
    )


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["red|blue", "red", "blue|green", "green"], ["blue", "red"]),
        (["Jos&#233;; Al", "Al", "Al; Bo", "Bo"], ["Al", "Jos&#233;"]),
        (["red, blue", "blue, green", "green", "red"], ["blue", "red"]),
        (["Paris, France", "Lyon, France"] * 3, ["Paris, France"]),
        (["Data &mdash; Bases", "Letters"] * 3, ["Data &mdash; Bases"]),
    ],
)
def test_a_list_is_split_and_a_name_with_a_comma_is_not(column, cells, first):
    report, found = column(cells)
    assert (report.columns[-1].role, found[0]) == ("link", first)


def test_numbers_with_a_few_words_among_them_are_no_categories(column):
    assert column(["9.99"] * 5 + ["19.99"] * 5 + ["12 gbp"])[0].columns[-1].role == "attribute"


@pytest.mark.parametrize(("limit", "value"), [("LINES", 999), ("UNPACKED_BYTES", 100_000), ("ENTITIES", 999)])
def test_the_limits_hold_for_parquet_however_well_it_packs(tmp_path, monkeypatch, limit, value):
    path = parquet(tmp_path / "t.parquet", pd.DataFrame({"id": range(1000), "name": "x" * 1000}))
    assert engine.inspect(path).entities == 1000
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(engine.LinkLensError, match="than the limit"):
        engine.inspect(path)


def test_a_damaged_parquet_file_is_refused(tmp_path):
    with pytest.raises(engine.LinkLensError, match="not a whole Parquet file"):
        engine.inspect(written(tmp_path / "t.parquet", PAPERS))
