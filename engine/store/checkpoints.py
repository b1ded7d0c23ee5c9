"""The checkpoints that the app offers: the demos, and those in the workspace."""

from importlib.resources import files
from itertools import count
from pathlib import Path

from filelock import FileLock

from ..errors import LinkLensError
from ..files import require_writable, writing
from .workspace import checkpoints_folder, plain_name

DEMOS = ("demo:kbgat", "demo:fsrl", "demo:nmn", "demo:records")


def checkpoint_path(name: str) -> Path:
    """A demo's file, or else the name as a path."""
    if not name.startswith("demo:"):
        return Path(name).expanduser()
    if name not in DEMOS:
        raise LinkLensError(f"There is no demo called {name!r}.", f"Use {' or '.join(DEMOS)}.")
    return Path(str(files("linklens.assets"))) / "checkpoints" / f"{name.removeprefix('demo:')}.lens"


def name_of(path: Path) -> str:
    """A demo's name, or else the file's."""
    return next((name for name in DEMOS if checkpoint_path(name) == path), path.name)


def list_checkpoints() -> dict[str, Path]:
    """Every checkpoint's path, by the name that the app shows and puts in URLs."""
    own = {path.stem: path for path in sorted(checkpoints_folder().glob("*.lens")) if path.stem not in DEMOS}
    return {name: checkpoint_path(name) for name in DEMOS} | own


def move_in(file: Path, name: str) -> str:
    """Move a file into the workspace and return its name, which gets a number if it is taken."""
    stem = plain_name(name.removesuffix(".lens")) or "model"
    paths = (checkpoints_folder() / (f"{stem}-{n}.lens" if n > 1 else f"{stem}.lens") for n in count(1))
    with _one_at_a_time(), writing(checkpoints_folder()):
        return file.rename(next(path for path in paths if not path.exists())).stem


def rename(old: str, new: str) -> str:
    if not (stem := plain_name(new.removesuffix(".lens"))):
        raise LinkLensError("A model's name needs a letter or a digit.")
    with _one_at_a_time(), writing(path := checkpoints_folder() / f"{stem}.lens"):
        if path.exists() and not path.samefile(_own(old)):
            raise LinkLensError(f"There is a model called {stem!r} already.", "Choose another name.")
        return _own(old).rename(path).stem


def delete(name: str, modified: int) -> None:
    """Delete the model that was written at that time, and not one that has taken its name since."""
    with _one_at_a_time(), writing(path := _own(name)):
        if path.stat().st_mtime_ns != modified:
            raise LinkLensError(f"Not deleted: another model has the name {name!r} now.", "Look at it again.")
        path.unlink()


def _own(name: str) -> Path:
    if name in DEMOS or name not in (listed := list_checkpoints()):
        raise LinkLensError(f"This workspace has no model of its own called {name!r}.", "Reload the page.")
    return listed[name]


def _one_at_a_time() -> FileLock:
    require_writable(lock := checkpoints_folder() / ".naming")
    return FileLock(lock)
