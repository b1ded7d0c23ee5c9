"""Where things are kept in the user's workspace."""

import os
import re
import shutil
import time
import unicodedata
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_data_path

from ..files import writing

NAME_LENGTH = 60
SECONDS_AN_UPLOAD_LASTS = 7 * 24 * 3600


def workspace_folder() -> Path:
    if configured := os.environ.get("LINKLENS_WORKSPACE"):
        return Path(configured).expanduser().absolute()
    return user_data_path("linklens", appauthor=False)


def checkpoints_folder() -> Path:
    return workspace_folder() / "checkpoints"


def graphs_folder() -> Path:
    return workspace_folder() / "graphs"


def jobs_folder() -> Path:
    return workspace_folder() / "jobs"


def database_path() -> Path:
    return workspace_folder() / "linklens.sqlite"


def name_cache_path() -> Path:
    return workspace_folder() / "name-vectors.sqlite"


def plain_name(typed: str) -> str:
    """The text as a file's name, which cannot lead out of its folder. It may be empty."""
    name = unicodedata.normalize("NFC", typed)
    # \w lacks the vowel signs of Indic scripts, and the joiners that those and Persian are spelt with.
    marks = "".join(sign for sign in set(name) if unicodedata.category(sign).startswith("M"))
    safe = re.sub(rf"[^\w{marks}\u200c\u200d. ()-]+", "-", name)
    return safe.strip(". -")[:NAME_LENGTH].strip(". -")


class Upload:
    """An uploaded file on disk, where the readers can open it, for as long as this object lives."""

    def __init__(self, name: str, content: bytes) -> None:
        stem, suffix = re.split(r"(?=(?:\.[a-z0-9]{1,6})?(?:\.gz)?$)", name, maxsplit=1, flags=re.IGNORECASE)
        with writing(uploads := workspace_folder() / "uploads"):
            uploads.mkdir(parents=True, exist_ok=True)
            for old in uploads.iterdir():  # left by a server that was killed
                with suppress(OSError):
                    if time.time() - old.stat().st_mtime > SECONDS_AN_UPLOAD_LASTS:
                        shutil.rmtree(old)
            self._folder = TemporaryDirectory(dir=uploads, ignore_cleanup_errors=True)
            self.path = Path(self._folder.name) / f"{plain_name(stem) or 'upload'}{suffix}"
            self.path.write_bytes(content)

    def __del__(self) -> None:
        if hasattr(self, "_folder"):
            self._folder.cleanup()
