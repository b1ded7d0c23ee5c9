import csv
import json
from itertools import pairwise

import pytest
from graphs import BRIEF, TINY, club_facts, write_rows

from linklens import engine
from linklens.app.cli import main
from linklens.engine.api.downloads import triples_tsv
from linklens.engine.io.layouts import read_dataset
from linklens.engine.io.sources import Sources
from linklens.engine.store.database import Database
from linklens.engine.store.fact_log import FactLog
from linklens.engine.store.relation_log import RelationLog, SavedRelation
from linklens.engine.store.workspace import database_path


@pytest.fixture
def run_saved(models, checkpoints):
    saved = SavedRelation(None, [(f"person {n}", f"team {n}") for n in range(3)], [("person 4", "team 4")])
    RelationLog(Database(database_path())).save("club", "=plays for", saved)
    return lambda *more: main(
        ["complete", str(checkpoints["fsrl"]), "--saved", "=plays for", *map(str, more)]
    )


def test_a_saved_relation_runs_from_the_command_line_with_further_examples(run_saved, capsys):
    heads = ["--head", "person 4", "--head", "person 5", "--head", "person 6"]
    assert run_saved(*heads, "--wrong", "person 6", "team 6", "--top", 0, "--json") == 0
    rank = {
        (row["head"], row["tail"]): row["rank"] for row in json.loads(capsys.readouterr().out)["completions"]
    }
    assert [rank[f"person {n}", f"team {n}"] for n in (4, 5, 6)] == [144, 1, 144]


def test_answers_are_written_as_a_table_or_as_triples_and_nothing_is_overwritten(run_saved, tmp_path, capsys):
    table, triples = tmp_path / "answers.CSV", tmp_path / "answers.tsv"
    for out in (table, triples):
        assert run_saved("--head", "person 5", "--top", 1, "--out", out) == 0
    [row] = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert (row["head"], row["relation"], row["tail"], row["rank"]) == (
        "person 5",
        "'=plays for",
        "team 5",
        "1",
    )
    assert run_saved("--likely-heads", 2, "--out", triples) == 1
    assert "is there already" in capsys.readouterr().err
    assert triples.read_text() == "person 5\t'=plays for\tteam 5\n"


def test_triples_leave_out_what_the_data_holds(models, checkpoints, tmp_path):
    out = tmp_path / "new.tsv"
    main(
        [
            "complete",
            str(checkpoints["kbgat"]),
            "--head",
            "person 5",
            "--relation",
            "knows",
            "--top",
            "0",
            "--out",
            str(out),
        ]
    )
    written = {tuple(line.split("\t")) for line in out.read_text().splitlines()}
    assert len(written) == 143
    assert written.isdisjoint(club_facts())


@pytest.mark.parametrize(
    "asked",
    [("discover", "--relation", "knows"), ("complete", "--head", "person 5", "--tail", "team 5")],
)
def test_lists_that_span_questions_are_written_with_each_rows_own_fact(
    models, checkpoints, tmp_path, asked, capsys
):
    for out in (table := tmp_path / "new.csv", triples := tmp_path / "new.tsv"):
        capsys.readouterr()
        assert main([asked[0], str(checkpoints["kbgat"]), *asked[1:], "--out", str(out), "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)["completions"]
    new = [row for row in rows if not row["known"]]
    assert triples.read_text().splitlines() == [f"{r['head']}\t{r['relation']}\t{r['tail']}" for r in new]
    written = [row for row in csv.DictReader(table.read_text("utf-8-sig").splitlines()) if row["confidence"]]
    assert [(row["relation"], float(row["confidence"])) for row in written] == [
        (row["relation"], round(row["confidence"], 4)) for row in new
    ]
    assert len(new) >= 7


def test_no_cell_is_a_formula_and_every_name_reads_back_unchanged(tmp_path):
    names = [
        "=1+1",
        "+44",
        "-5",
        "@sum",
        "'=quoted",
        "'tis",
        '"Weird Al"',
        'a "b"',
        "a,b",
        "a\tb",
        "two\nlines",
        "007",
    ]
    facts = [("start", "=is", name) for name in names]
    (path := tmp_path / "facts.tsv").write_bytes(triples_tsv(facts))
    with path.open(newline="") as file:
        assert not [cell for row in csv.reader(file, delimiter="\t") for cell in row if cell[0] in "=+-@"]
    graph = read_dataset(Sources.of([path])).graph_for("kbgat")
    assert set(graph.entities.ids) == {"start", *names}
    assert list(graph.relations.ids) == ["=is"]


def test_matches_go_out_as_a_table_whose_names_do_not_run(tmp_path, capsys):
    rows = [
        (f"={word}", "near", f"+{other}")
        for word, other in pairwise(["alpha", "beta", "gamma", "delta", "omega"])
    ]
    files = [str(write_rows(tmp_path / f"{side}.tsv", rows)) for side in ("left", "right")]
    checkpoint, out = tmp_path / "m.lens", tmp_path / "matches.csv"
    links = write_rows(tmp_path / "links.tsv", [(row[0], row[0]) for row in rows[:3]])
    model = engine.train("nmn", *files, links=links, out=checkpoint, settings=TINY["nmn"] | BRIEF)
    assert main(["align", str(checkpoint), "--out", str(out)]) == 0
    assert f"Wrote {out}." in capsys.readouterr().out
    with out.open(encoding="utf-8-sig") as file:
        written = list(csv.DictReader(file))
    assert [(row["source"], row["target"], float(row["confidence"])) for row in written] == [
        (f"'{match.source}", f"'{match.target}", round(match.confidence, 4))
        for match in engine.align(model).matches
    ]
    assert {row["checkpoint"] for row in written} == {"m.lens"}
    assert main(["align", str(checkpoint), "--out", str(out)]) == 1


def test_a_wrong_example_is_in_no_file_and_an_invented_relation_is_never_known(models, checkpoints, tmp_path):
    pairs = [(f"person {n}", f"team {n}") for n in range(3)]
    database = Database(database_path())
    RelationLog(database).save(
        "club", "cheers for", SavedRelation("has team", pairs, [("person 4", "team 5")])
    )
    FactLog(database, "club").decide("", {("person 4", "cheers for", "team 6"): "accepted"})
    asked = ["--saved", "cheers for", "--head", "person 4", "--top", "0", "--ranker", "fsrl"]
    for out in (table := tmp_path / "all.csv", triples := tmp_path / "all.tsv"):
        assert main(["complete", str(checkpoints["fsrl"]), *asked, "--out", str(out)]) == 0
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    assert triples.read_text().splitlines() == [f"person 4\tcheers for\t{row['tail']}" for row in rows]
    assert (len(rows), "team 5" in [row["tail"] for row in rows]) == (143, False)
    assert {row["known"] for row in rows} == {"False"}
    assert [row["tail"] for row in rows if row["accepted"] == "True"] == ["team 6"]
