"""Each release's programs keep working, and what it stored opens whole."""

import json
import shutil
from importlib.metadata import version

import pytest
from releases import FOLDER, public_names, read_the_workspace

from linklens.engine.io.layouts import read_dataset
from linklens.engine.store import graphs
from linklens.engine.store.database import workspace_database
from linklens.engine.store.decision_log import DecisionLog


@pytest.fixture(params=sorted(path.parent.name for path in FOLDER.glob("*/public.txt")))
def release(request, tmp_path):
    shutil.copytree(FOLDER / request.param / "workspace", tmp_path / "workspace")
    return FOLDER / request.param


def assert_holds(now, then, where="the workspace"):
    """A later version may add keys, and put a reason in other words."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert key in now, f"{where} has lost {key}"
            assert_holds(now[key], value, f"{where}/{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for at, value in enumerate(then):
            assert_holds(now[at], value, f"{where}/{at}")
    elif where.endswith("/reason"):
        assert isinstance(now, str), where
        assert bool(now) == bool(then), where
    else:
        assert now == (pytest.approx(then, abs=1e-3) if isinstance(then, float) else then), where


def test_this_version_has_its_fixtures():
    assert (FOLDER / version("linklens") / "public.txt").exists()


def test_no_public_name_is_gone(release):
    assert set((release / "public.txt").read_text("utf-8").splitlines()) - set(public_names()) == set()


def test_its_workspace_reads_as_it_did_and_takes_new_entries(release):
    assert_holds(read_the_workspace(), json.loads((release / "read.json").read_text("utf-8")))
    kept = graphs.find("club")
    assert read_dataset(kept.sources).report.triples == kept.triples
    log = DecisionLog(workspace_database(), "twins")
    before = len(log.state().decisions)
    log.undo("first curator", 1)
    assert len(log.state().decisions) == before - 1
