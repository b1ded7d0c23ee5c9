import json
import os
import socket
import subprocess
import sys
from dataclasses import replace

import pytest
from graphs import BRIEF, TINY, twin_graphs, write_rows
from serving import COMMAND

from linklens import engine
from linklens.app import wording
from linklens.app.cli import main
from linklens.engine.model import save_model
from linklens.engine.store.database import workspace_database
from linklens.engine.store.fact_log import FactLog


@pytest.fixture
def run(capsys):
    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def answer(run):
    """The command's JSON, having checked that its form for people prints too."""

    def answer(*arguments):
        code, for_people, _ = run(*arguments)
        assert code == 0
        assert for_people.strip()
        return json.loads(run(*arguments, "--json")[1])

    return answer


def test_inspect(answer, tmp_path):
    report = answer("inspect", write_rows(tmp_path / "facts.tsv", ["arb", "cr", "brc"]))
    assert (report["entities"], report["relations"], report["triples"]) == (3, 1, 2)
    assert report["skipped"] == [{"file": "facts.tsv", "line": 2, "reason": "it has no tail"}]


def test_train_then_evaluate(run, answer, data, kind, tmp_path):
    changes = [f"--set={key}={value}" for key, value in (TINY[kind] | BRIEF).items()]
    out = tmp_path / "new" / "model.lens"
    options = ["--preset=quick", "--minutes=2", "--dataset=mine", "--json", *changes]
    summary = json.loads(run("train", kind, data[kind], "--out", out, *options)[1])
    evaluation = answer("evaluate", out)
    assert (summary["dataset"], summary["settings"]["steps"]) == ("mine", BRIEF["steps"])
    assert evaluation["results"] == summary["evaluation"]["results"]
    assert evaluation["results"].keys() - {"complex", "pathnet"} == {"combined", kind, "evidence", "baseline"}
    assert evaluation["protocol"]["queries"] > 0


def test_complete_takes_repeated_heads_and_references(answer, models, checkpoints):
    references = ["--reference", "person 1", "team 1", "--reference", "person 2", "team 2"]
    result = answer(
        "complete", checkpoints["fsrl"], "--head", "person 3", "--head", "person 4", *references, "--top", 2
    )
    assert [(row["head"], row["rank"]) for row in result["completions"]] == [
        (f"person {n}", r) for n in (3, 4) for r in (1, 2)
    ]
    assert result["completions"][0].keys() >= {"head", "tail", "label", "rank", "score", "known"}
    assert len(result["references"]) == 2


def test_explain_without_a_fact(answer, models, checkpoints):
    command = [
        "explain",
        checkpoints["kbgat"],
        "--head",
        "person 3",
        "--tail",
        "team 3",
        "--relation",
        "has team",
    ]
    before = answer(*command)
    edge = before["edges"][0]
    after = answer(*command, "--without", edge["head"], edge["relation"], edge["tail"])
    assert before["score"] - after["score"] == pytest.approx(edge["effect"], abs=1e-4)


def test_align_then_explain(answer, models, checkpoints):
    source = twin_graphs()[2][5][0]
    [best, _] = answer("align", checkpoints["nmn"], "--source", source, "--top", 2)["matches"]
    explanation = answer("explain", checkpoints["nmn"], "--source", source, "--target", best["target"])
    assert 0 <= best["confidence"] <= 1
    assert sum(explanation["score_parts"].values()) == pytest.approx(best["score"], abs=1e-4)
    assert {edge["side"] for edge in explanation["edges"]} == {"source", "target"}


def test_align_in_reverse_then_explain(answer, models, checkpoints):
    source, target = twin_graphs()[2][5]
    result = answer("align", checkpoints["nmn"], "--target", target, "--top", 3)
    assert result["reverse"]
    assert [(row["target"], row["rank"]) for row in result["matches"]] == [
        (target, rank) for rank in (1, 2, 3)
    ]
    assert result["matches"][0]["source"] == source
    third = result["matches"][2]
    explained = answer(
        "explain", checkpoints["nmn"], "--source", third["source"], "--target", target, "--reverse"
    )
    assert (explained["rank"], explained["score"]) == (3, pytest.approx(third["score"], abs=1e-4))


def test_training_reports_each_bad_link_by_line(run, tmp_path):
    *sides, links = twin_graphs()
    files = [write_rows(tmp_path / f"{at}.tsv", rows) for at, rows in enumerate(sides)]
    listed = write_rows(
        tmp_path / "pairs.tsv", [*links[:40], links[3], ("nobody", links[50][1]), links[60][::-1]]
    )
    changes = [f"--set={key}={value}" for key, value in (TINY["nmn"] | BRIEF).items()]
    code, _, told = run("train", "nmn", *files, "--links", listed, "--out", tmp_path / "m.lens", *changes)
    assert code == 0
    assert "pairs.tsv, line 41: it repeats line 4" in told
    assert "pairs.tsv, line 42: 'nobody' names no entity of the first graph" in told
    assert "line 43" not in told  # a pair may be written either way round


def test_names_print_as_typed(run, tmp_path):
    facts = write_rows(
        tmp_path / "odd.tsv", [("[bold]a[/bold]", "r", ":smile:"), ("\x1b[2J", "r", "[/oops]")]
    )
    run(
        "train",
        "kbgat",
        facts,
        "--out",
        tmp_path / "odd.lens",
        "--set=steps=1",
        "--set=path_steps=1",
        "--set=pretraining_steps=1",
    )
    _, output, _ = run("complete", tmp_path / "odd.lens", "--head", ":smile:", "--relation", "r")
    assert all(name in output for name in ("[bold]a[/bold]", ":smile:", "[/oops]", r"\x1b[2J"))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("complete demo:kbgat --head Peur --relation borders", "Did you mean 'Peru'"),
        ("complete demo:kbgat --head Peru --relation border", "Did you mean 'borders'"),
        ("complete demo:kbgat --head Peru --reference Peru Chile", "need an FSRL model"),
        ("complete demo:kbgat --relation borders", "Give either --head"),
        ("complete demo:kbgat --head Peru --relation borders --top -1", "--top cannot be -1"),
        (
            "complete demo:kbgat --head Peru --relation borders --ranker best",
            "Use combined or kbgat or complex",
        ),
        ("complete demo:kbgat --head Peru --tail Chile --relation borders", "with no --relation"),
        ("discover demo:fsrl --relation borders", "needs a KBGAT model"),
        ("complete demo:fsrl --head Peru", "FSRL needs examples"),
        ("complete demo:nmn --head Peru --relation borders", "Use align"),
        (
            "explain demo:kbgat --head Peru --tail Chile --relation borders --without Peru borders Japan",
            "has no fact",
        ),
        ("explain demo:nmn --source 秘鲁", "--source and --target"),
        ("align demo:nmn --source 秘鲁 --target Peru", "use explain for a pair"),
        ("align demo:nmn --out matches.xlsx", "End its name in .csv"),
        ("align demo:fsrl", "needs an NMN model"),
        ("evaluate demo:kbgat --shots 3", "FSRL alone"),
        ("evaluate absent.lens", "no checkpoint file at absent.lens"),
        ("evaluate demo:transe", "no demo called"),
        ("evaluate demo:kbgat --device tpu", "Use auto, cpu, cuda or mps"),
        ("train kbgat facts.tsv", "Missing option '--out'"),
        ("train kbgat facts.tsv --out m.lens --set dim", "KEY=VALUE"),
        ("train kbgat facts.tsv --out m.lens --minutes 0", "more than 0"),
        ("--host 0.0.0.0", "add --read-only"),
    ],
)
def test_a_mistake_gets_one_line(run, command, message):
    code, output, error = run(*command.split())
    assert code != 0
    assert output == ""
    assert error.count("\n") == 1
    assert message in error


def test_evaluate_lists_each_relation_and_the_worst_mistakes(run, models, checkpoints):
    evaluation = json.loads(run("evaluate", checkpoints["kbgat"], "--json")[1])
    _, output, _ = run("evaluate", checkpoints["kbgat"], "--by-relation")
    assert all(each["label"] in output for each in evaluation["by_relation"])
    assert evaluation["mistakes"][0]["instead_label"] in output


def test_a_port_in_use_gets_one_line(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, error = run("serve", "--port", taken.getsockname()[1])
    assert code == 1
    assert "Choose another --host or --port" in error


def test_help_imports_neither_torch_nor_streamlit():
    script = "import sys; from linklens.app.cli import main; main(['--help']); "
    script += "sys.exit(bool({'torch', 'streamlit'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=False).returncode == 0


def test_explain_tests_attention_and_looks_for_decisive_facts(run, answer, models, checkpoints):
    command = ["explain", checkpoints["kbgat"], "--head=person 3", "--tail=team 3", "--relation=has team"]
    result = answer(*command, "--test", "--decisive", "--around=person 4")
    assert result["test"]["verdict"] in run(*command, "--test")[1]
    without = [word for f in result["decisive"]["facts"] for word in ("--without", *list(f.values())[:3])]
    assert answer(*command, *without)["rank"] == result["decisive"]["rank"]
    assert [opened["entity"] for opened in result["opened"]] == ["person 4"]
    quick = answer(*command, "--attention-only")
    assert (quick["rank"], quick["edges"][0]["effect"], quick["score"]) == (None, None, result["score"])


def test_evaluate_measures_explanations(answer, models, checkpoints, kind):
    figures = answer("evaluate", checkpoints[kind], "--explanations", "--queries=2")["explanations"]
    assert figures.keys() == {kind, "combined", *(["pathnet"] if kind == "kbgat" else [])}
    assert figures[kind]["queries"] == 2
    assert figures[kind].keys() >= {"mrr", "fall_by_attention", "fall_by_effect", "fall_at_random"}


def test_decisions_go_in_and_out_and_teach_a_new_model(run, answer, models, checkpoints, tmp_path):
    model, pairs = checkpoints["nmn"], twin_graphs()[2][:3]
    code, _, error = run(
        "decisions", "import", model, write_rows(tmp_path / "bad.tsv", [*pairs, ("no", "one")])
    )
    assert (code, error.count("\n"), "line 4" in error) == (1, 1, True)
    assert answer("decisions", "import", model, write_rows(tmp_path / "good.tsv", pairs)) == {
        "added": 0,
        "unchanged": 3,
        "passed_over": 0,
        "notes": [],
    }
    assert run("decisions", "export", model, "--format", "ntriples", "--out", tmp_path / "same.nt")[0] == 0
    assert (tmp_path / "same.nt").read_text().count("sameAs") == 3
    assert [event["summary"] for event in answer("decisions", "history", model)["events"]] == [
        "import of 3 decisions"
    ]
    assert (
        "3 accepted"
        in json.loads(run("decisions", "retrain", model, "--out", tmp_path / "n.lens", "--json")[1])["note"]
    )
    assert "NMN model" in run("decisions", "import", checkpoints["kbgat"], checkpoints["kbgat"])[2]


def test_the_verdict_judges_the_ranker_that_answers_by_default():
    summary = engine.load("demo:fsrl").summary
    results = {"combined": {"mrr": 0.6}, "fsrl": {"mrr": 0.2}, "baseline": {"mrr": 0.4}}
    said = wording.verdict(replace(summary, evaluation=replace(summary.evaluation, results=results)))
    assert said.startswith("Combined beats the baseline")
    assert "MRR 0.600 against 0.400. FSRL alone has 0.200." in said


def test_evaluate_names_the_relations_that_it_could_not_measure(run):
    assert "Not measured, because no test fact has them: " in run("evaluate", "demo:kbgat")[1]


def test_names_and_columns_are_read_as_utf_8_under_an_ascii_locale(tmp_path):
    path = write_rows(tmp_path / "图谱.tsv", [("注", "头", "关系", "尾"), ("一", "秘鲁", "邻国", "智利")])
    command = [COMMAND, "inspect", path, "--header=1", "--columns", "头", "关系", "尾"]
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}
    printed = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout.decode()
    assert printed.startswith("图谱 (")
    assert "秘鲁" in printed


def test_a_name_that_python_could_not_decode_is_found_and_its_dataset_has_a_log(run, models, tmp_path):
    def undecoded(name):
        return name.encode().decode("ascii", "surrogateescape")

    assert engine.align(engine.load("demo:nmn"), source=undecoded("秘鲁")).matches[0].target_label == "Peru"
    with pytest.raises(engine.LinkLensError, match="no entity called"):
        engine.show(models["kbgat"], "Zo\udceb")  # in Latin-1
    summary = replace(models["kbgat"].summary, dataset=undecoded("图谱"))  # as 0.1.0 stored it
    save_model(replace(models["kbgat"], summary=summary), path := tmp_path / "old.lens")
    FactLog(workspace_database(), "图谱").decide("", {("person 1", "knows", "person 2"): "accepted"})
    assert (
        "Wrote 1 decision" in run("decisions", "export", path, "--format=csv", "--out", tmp_path / "o.csv")[1]
    )
