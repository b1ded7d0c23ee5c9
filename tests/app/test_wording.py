"""What the pages and the terminal say about an answer."""

from dataclasses import replace

import pytest
from graphs import BRIEF, TINY, two_shops, write_rows

from linklens import engine
from linklens.app import wording
from linklens.app.cli import output
from linklens.app.ui.figures.figure import Figure, Node
from linklens.engine.api.results import Completion

ROW = Completion("a", "r", "b", "B", 2, 1.49, 0.5, False, False, {"combined": 2, "kbgat": 24}, 3.12, "")


def test_the_first_suggestion_is_called_so_though_known_facts_stand_before_it(demo):
    model, asked = demo["kbgat"], {"head": "Peru", "relation": "borders"}
    [first] = engine.complete(model, **asked, new_only=True, top=1).completions
    suggested, known = (engine.explain(model, **asked, tail=tail, top=1) for tail in (first.tail, "Chile"))
    assert (suggested.rank, suggested.rank_among_new, known.rank_among_new) == (6, 1, None)
    assert wording.standing(suggested).startswith("Rank 6 (#1 among suggestions) by Combined")
    assert wording.before_and_after(None, suggested).startswith("rank 6 (#1 among suggestions), score")
    assert "suggestions" not in wording.standing(known)


def test_tables_of_records_are_not_said_to_have_no_facts():
    assert wording.size(engine.inspect(*two_shops(20, 10)[:2], attribute=["name", "title"])) == "40 entities"


def test_a_part_that_is_larger_than_the_score_stands_in_a_sum_with_its_sign():
    parts = {"kbgat": 3.12, "evidence": -1.63}
    assert wording.scoring_table(replace(ROW, contributions=parts))[1:] == [
        ["Combined", "2", ""],
        ["KBGAT", "24", "+3.12"],
        ["Evidence", "", "−1.63"],
    ]
    assert wording.scoring_table(ROW)[2] == ["KBGAT", "24"]
    explained = engine.Explanation(
        "combined", 1.49, 2, [], [], score_parts={"model": 3.12, "evidence": -1.63}
    )
    assert wording.standing(explained).endswith(
        "score 1.49. That is the sum of +3.12 for the paper's model and −1.63 for the evidence."
    )


def test_both_ends_have_their_labels_in_a_frame_and_at_the_terminal(tmp_path, capsys):
    facts = write_rows(tmp_path / "facts.tsv", [("Q1", "knows", "Q2"), ("Q2", "knows", "Q3")])
    labels = write_rows(tmp_path / "labels.tsv", [("Q1", "Ada"), ("Q2", "Bo"), ("Q3", "Cy")])
    model = engine.train("kbgat", facts, labels=labels, settings=TINY["kbgat"] | BRIEF | {"pathnet": False})
    for end in ({"head": "Ada"}, {"tail": "Bo"}):
        result = engine.complete(model, **end, relation="knows", top=1)
        assert result.to_frame()[["head_label", "tail_label"]].to_numpy().tolist() == [["Ada", "Bo"]]
        output.completions(result)
        [line] = [line for line in capsys.readouterr().out.splitlines() if "Q1" in line]
        assert line.split()[1:5] in (["Q1", "Ada", "Q2", "Bo"], ["Q1", "Q2", "Bo", "Ada"])


@pytest.mark.parametrize(
    ("label", "lines"),
    [
        ("Malta", ["Malta"]),
        ("Malta Airport", ["Malta", "Airport"]),
        ("Malta Airport (MLA)", ["Malta", "Airport…"]),
        ("北京首都国际", ["北京首都", "国际"]),
    ],
)
def test_a_long_name_breaks_between_words(label, lines):
    assert wording.wrapped(label, 8, 2) == lines


def test_a_figure_makes_room_for_a_name_of_two_lines():
    figure, name = Figure("Routes"), "Henri Coandă International Airport (OTP)"
    for number in range(12):
        figure.add(str(number), Node(name, 300, "#000000"))
    figure.settle()
    first, second, *_ = figure.drawing()["nodes"]
    assert first["label"] == "Henri Coandă International\nAirport (OTP)"
    assert abs(first["y"] - second["y"]) > 46
