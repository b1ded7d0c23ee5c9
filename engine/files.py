"""Writing a file so that no interruption leaves half of it."""

import errno
import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from .errors import LinkLensError


def require_writable(path: Path, inputs: Sequence[Path] = ()) -> None:
    """Fail before a long training run rather than after it."""
    if path.resolve() in [source.resolve() for source in inputs if source.is_file()]:
        raise LinkLensError(f"{path} is the data itself.", "Write the checkpoint to another file.")
    if path.is_dir():
        raise LinkLensError(f"{path} is a folder.", f"Name a file, such as {path / 'model.lens'}.")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        probe = temporary_beside(path)
        probe.touch()
        probe.unlink()


def require_new(path: Path) -> None:
    if path.exists():
        raise LinkLensError(f"{path} is there already.", "Choose another name, or remove it.")
    require_writable(path)


def write_whole(path: Path, content: bytes) -> None:
    """Whatever interrupts this, the path holds either its old content or all of the new."""
    temporary = temporary_beside(path)
    try:
        with writing(path):
            with temporary.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def temporary_beside(path: Path) -> Path:
    return path.with_name(f".{uuid.uuid4().hex}.partial")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise LinkLensError(f"Cannot write {path}: the disk is full.", "Free some space.") from error
        raise LinkLensError(f"Cannot write {path}: {error.strerror}.", "Choose another place.") from error
