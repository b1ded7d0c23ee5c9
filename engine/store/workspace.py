"""Where things are kept: the user's workspace, and the demo that ships with the package."""

import os
import re
from importlib.resources import files
from itertools import count
from pathlib import Path

from platformdirs import user_data_path

from ..errors import LinkLensError

DEMOS = ("demo:kbgat", "demo:fsrl", "demo:nmn")


def workspace_folder() -> Path:
    configured = os.environ.get("LINKLENS_WORKSPACE")
    return Path(configured).expanduser() if configured else user_data_path("linklens", appauthor=False)


def checkpoints_folder() -> Path:
    return workspace_folder() / "checkpoints"


def jobs_folder() -> Path:
    return workspace_folder() / "jobs"


def checkpoint_path(name: str) -> Path:
    """A demo's file, or else the name as a path."""
    if not name.startswith("demo:"):
        return Path(name).expanduser()
    if name not in DEMOS:
        raise LinkLensError(f"There is no demo called {name!r}. Use {' or '.join(DEMOS)}.")
    return Path(str(files("linklens.assets"))) / "checkpoints" / f"{name.removeprefix('demo:')}.lens"


def free_checkpoint_path(name: str) -> Path:
    """An unused path in the workspace, named after an upload's name but never leaving the folder."""
    stem = re.sub(r"[^\w.-]+", "-", name.removesuffix(".lens")).strip(".-")[:60] or "model"
    paths = (checkpoints_folder() / f"{stem}{f'-{copy}' * (copy > 1)}.lens" for copy in count(1))
    return next(path for path in paths if not path.exists())


def list_checkpoints() -> dict[str, Path]:
    """The demos and the workspace's checkpoints, by the names that the app shows and puts in links."""
    own = {path.stem: path for path in sorted(checkpoints_folder().glob("*.lens"))}
    return {name: checkpoint_path(name) for name in DEMOS} | {
        name: own[name] for name in own if name not in DEMOS
    }


def database_path() -> Path:
    return workspace_folder() / "linklens.sqlite"


def name_cache_path() -> Path:
    return workspace_folder() / "name-vectors.sqlite"
