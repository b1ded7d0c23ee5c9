import ast
import pickle
import re
from pathlib import Path

import pytest

from linklens import engine
from linklens.engine.api import for_page
from linklens.engine.errors import LinkLensError, Message, flagged

ROOT = Path(__file__).parents[2]
FOR_A_TERMINAL = re.compile(r"(?<![\w-])--[a-z]|Ctrl-C")


def page_texts(node):
    """Every string in the code, but for docstrings and what is marked as the command line's wording."""
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    elif isinstance(node, ast.Call):
        position = {"Message": 0, "UsageError": 0, "flagged": 1}.get(ast.unparse(node.func))
        children = [child for child in children if position is None or child is not node.args[position]]
    for child in children:
        yield from page_texts(child)


def test_no_text_that_can_reach_a_page_names_a_flag():
    sources = [*ROOT.glob("engine/**/*.py"), *ROOT.glob("app/ui/**/*.py"), ROOT / "app" / "wording.py"]
    found = [
        f"{path.relative_to(ROOT)}:{text.lineno}"
        for path in sources
        for text in page_texts(ast.parse(path.read_text("utf-8")))
        if FOR_A_TERMINAL.search(text.value)
    ]
    assert len(sources) > 100
    assert found == []


def test_an_error_has_both_wordings_also_in_another_process():
    remedy = flagged("Choose one", "--id") + ", or " + Message("press Ctrl-C.", page="cancel.")
    error = pickle.loads(pickle.dumps(LinkLensError("There are two ids.", remedy)))
    assert str(error) == "There are two ids. Choose one (--id), or press Ctrl-C."
    assert for_page(error) == "There are two ids. Choose one, or cancel."
    assert str(LinkLensError("One line.")) == for_page(LinkLensError("One line.")) == "One line."


@pytest.mark.parametrize(
    "content",
    [
        "a,b\nc,d\n",
        "source,target\na,b\n",
        "head,relation,tail,negated\na,r,b,yes\n",
        "head,relation,tail,negated\na,r,b,yes\nb,r,c,no\n",
        "id,name\n1,Ada\n1,Bob\n2,Cy\n",
        "a\udcff,r,b\n",
    ],
)
def test_the_readers_name_flags_to_the_command_line_and_not_to_a_page(content, tmp_path):
    (path := tmp_path / "table.csv").write_bytes(content.encode(errors="surrogateescape"))
    try:
        report = engine.inspect(path)
        said = [*report.notes, *(each.reason for each in [*report.skipped, *report.suits])]
    except LinkLensError as error:
        said = [error]
    assert FOR_A_TERMINAL.search(" ".join(map(str, said)))
    assert not FOR_A_TERMINAL.search(" ".join(map(for_page, said)))


def test_a_name_that_looks_like_a_flag_stays_on_the_page(models):
    with pytest.raises(LinkLensError) as refusal:
        engine.complete(models["kbgat"], head="ls (--all)", relation="knows")
    assert "'ls (--all)'" in for_page(refusal.value)
