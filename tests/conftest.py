from contextlib import closing

import pytest
import torch
from graphs import TINY, club_facts, write_rows, write_twins
from hypothesis import settings
from postgres import running_postgres

from linklens import engine
from linklens.engine.store.database import Database

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")
# The tests' tensors are tiny, and a second thread only waits for the first.
torch.set_num_threads(1)
# Slow modules that have little use for the shared server or the shared models.
APART = {"test_hosted", "test_installed", "test_own_data", "test_names"}


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch):
    monkeypatch.setenv("LINKLENS_WORKSPACE", str(tmp_path / "workspace"))
    for name in (
        "DATABASE_URL",
        *(f"LINKLENS_{key}" for key in ("DEVICE", "PASSWORD", "PUBLIC_HOST", "READ_ONLY")),
    ):
        monkeypatch.delenv(name, raising=False)
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    is_file = request.param == "sqlite"
    place = (
        tmp_path / "new folder?" / "log.sqlite"
        if is_file
        else request.getfixturevalue("postgres").new_database()
    )
    with closing(Database(place)) as opened:
        yield opened


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    club = write_rows(folder / "club.tsv", club_facts())
    return {"kbgat": club, "fsrl": club, "nmn": write_twins(folder / "twins")}


@pytest.fixture(scope="session")
def checkpoints(tmp_path_factory):
    return {name: tmp_path_factory.mktemp("checkpoints") / f"{name}.lens" for name in TINY}


@pytest.fixture(scope="session")
def models(data, checkpoints):
    """One trained model of each kind. Asking for this also writes `checkpoints`."""
    return {
        name: engine.train(name, data[name], out=checkpoints[name], settings=TINY[name], device="cpu")
        for name in TINY
    }


@pytest.fixture(scope="session")
def demo():
    return {kind: engine.load(f"demo:{kind}", device="cpu") for kind in ("kbgat", "fsrl", "nmn")}


@pytest.fixture(params=list(TINY))
def kind(request):
    return request.param


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Three workers with about equal shares. Each that needs the shared server or models makes its own."""
    for item in items:
        group = "pages" if item.get_closest_marker("browser") else "engine"
        item.add_marker(pytest.mark.xdist_group("apart" if item.path.stem in APART else group))
