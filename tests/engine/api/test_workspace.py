import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from linklens import engine
from linklens.engine.api.auditing import Auditor
from linklens.engine.api.results import Order, SavedRelation, Sources
from linklens.engine.api.review import Review
from linklens.engine.api.workspace import READ_ONLY, graphs, jobs, logs
from linklens.engine.api.workspace import models as saved_models

TAUGHT = SavedRelation(None, [("person 1", "team 1")], [])


@pytest.fixture
def saved(models, checkpoints):
    return saved_models.find(saved_models.add("twins.lens", checkpoints["nmn"].read_bytes()))


def review_of(saved):
    return Review(saved, "combined", lambda: "curator")


def test_a_read_only_app_writes_nothing_whatever_a_page_calls(saved, data, tmp_path, monkeypatch):
    sources, report = Sources.of([data["kbgat"]]), engine.inspect(data["kbgat"])
    graphs.keep("club", sources, report)
    logs.save_relation("club", "", "plays for", TAUGHT)
    first, second = review_of(saved).queue("wrong")[:2]
    review_of(saved).decide(first, None, "unsure", "", {first: 0})
    review, auditor = review_of(saved), Auditor(saved, "combined", str)
    auditor.begin(0.5, 0)
    (pairs := tmp_path / "pairs.csv").write_text(f"{second},{review.card(second).candidates[0].target}")

    def stored():
        return {path: path.read_bytes() for path in (tmp_path / "workspace").rglob("*") if path.is_file()}

    before = stored()
    monkeypatch.setenv(READ_ONLY, "1")
    for write, *arguments in [
        (saved_models.add, "again.lens", saved.path.read_bytes()),
        (saved_models.rename, "twins", "other"),
        (saved_models.delete, saved),
        (graphs.upload, "facts.csv", b"a,b,c"),
        (graphs.keep, "other", sources, report),
        (graphs.delete, graphs.find("club")),
        (jobs.start, Order("model", "club", {"model": "none"})),
        (jobs.control, "1", "resume"),
        (logs.decide_facts, "club", "", {("person 1", "knows", "person 2"): "accepted"}),
        (saved_models.update, saved, sources, True),
        (logs.save_relation, "club", "", "other", TAUGHT),
        (logs.delete_relation, "club", "", "plays for"),
        (review.decide, second, None, "unsure", "", {second: 0}),
        (review.undo, 1),
        (auditor.begin, 0.5, 10, auditor.under_way()),
        (auditor.accept_rest, auditor.under_way()),
        (review.import_file, pairs, False),
    ]:
        with pytest.raises(engine.LinkLensError, match="read-only"):
            write(*arguments)
    assert stored() == before
    assert engine.import_decisions(saved.load(), pairs).added == 1  # a program acts for the owner


def test_visitors_who_come_together_share_one_copy_of_a_model(saved, monkeypatch):
    monkeypatch.setattr(saved_models, "load_model", lambda *_: time.sleep(0.1) or object())
    with ThreadPoolExecutor(4) as visitors:
        loaded = list(visitors.map(lambda _: saved_models.find("twins").load(), range(4)))
    assert len(set(loaded)) == 1


def test_the_first_page_and_inspect_import_no_torch(data):
    script = (
        "import sys; from linklens.app.ui import main, tour; from linklens.app.cli import main; "
        "sys.exit(main(['inspect', sys.argv[1]]) or 'torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, data["kbgat"]], check=True, stdout=subprocess.DEVNULL)
