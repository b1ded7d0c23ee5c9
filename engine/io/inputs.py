"""A user's file as text, be it plain, gzipped or inside a zip. An archive is never unpacked to disk."""

import gzip
import io
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from ..errors import LinkLensError, flagged
from . import limits

_BLOCK = 2**20


@dataclass(frozen=True, eq=False)
class InMemory:
    """A DataFrame or a networkx graph, where a file would be."""

    name: str
    content: Any

    def __str__(self) -> str:
        return self.name


Stored = Path | zipfile.Path
File = Stored | InMemory


def kind_of(file: File) -> str:
    """The file's suffix, such as ".csv", whether or not it is gzipped."""
    return PurePosixPath(file.name.lower().removesuffix(".gz")).suffix


def stem_of(path: Path | InMemory) -> str:
    if isinstance(path, InMemory):
        return path.name
    if path.is_dir():
        return path.resolve().name
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def folder_of(file: File) -> Stored | None:
    """The same thing, if it is a folder."""
    return None if isinstance(file, InMemory) or not file.is_dir() else file


def contents(folder: Stored) -> list[Stored]:
    """A folder's contents, without the files that operating systems add."""
    listed = (file for file in folder.iterdir() if not file.name.startswith((".", "__MACOSX", "~$")))
    return sorted(listed, key=lambda file: file.name)


@contextmanager
def entered(path: Path | InMemory) -> Iterator[File]:
    """The path itself or, for a zip, the one folder or file that it holds."""
    if isinstance(path, Path) and not path.exists():
        raise LinkLensError(f"There is no file or folder at {path}.", "Check the path.")
    if isinstance(path, InMemory) or path.is_dir() or path.suffix.lower() != ".zip":
        yield path
        return
    with opened(path) as content, checked_archive(path, content) as archive:
        inside: Stored = zipfile.Path(archive)
        while inside.is_dir() and len(listed := contents(inside)) == 1:
            inside = listed[0]
        yield inside


def checked_archive(file: File, content: IO[bytes]) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(content)
    limits.require_count(file, len(archive.infolist()), limits.ARCHIVE_FILES, "files")
    for member in archive.infolist():
        if {"", ".."} & set(member.filename.removesuffix("/").split("/")):
            raise LinkLensError(f"{file} names {member.filename!r}, a place outside itself.", "Zip it anew.")
        # The other methods unpack a block whole, however large it turns out.
        if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise LinkLensError(
                f"{file} has a password or an unusual compression.", "Make a plain zip of it."
            )
    return archive


@contextmanager
def opened(file: File) -> Iterator[IO[bytes]]:
    assert not isinstance(file, InMemory)
    try:
        if isinstance(file, Path):
            limits.require_bytes(file, file.stat().st_size, limits.FILE_BYTES)
        elif file.exists():
            limits.require_unpacked(file, file.root.getinfo(file.at).file_size)
        with ExitStack() as stack:
            content = stack.enter_context(file.open("rb"))
            if file.name.lower().endswith(".gz"):
                content = cast(IO[bytes], stack.enter_context(gzip.open(content)))
            yield content
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or error
        raise LinkLensError(f"Cannot read {file}: {cause}.", "Check the path and the file.") from error


def read_text(file: File, encoding: str | None, opening: int | None = None, by_line: bool = False) -> str:
    """The file's text, with its line ends and its Unicode form made uniform.

    opening: only about so many characters. by_line: its format has a record on each line.
    """
    wrong_encoding = LinkLensError(
        f"{file} is not text in the {encoding or 'UTF-8'} encoding.",
        flagged("Save it as UTF-8, or name its encoding", "--encoding") + ", such as cp1252, utf-16 or gbk.",
    )
    if opening is None:
        _require_within_limits(file, by_line)
    try:
        with opened(file) as content, io.TextIOWrapper(content, encoding or "utf-8") as decoded:
            text = decoded.read(opening) + decoded.readline(limits.LINE_LENGTH)
    except UnicodeError as error:
        raise wrong_encoding from error
    except LookupError as error:
        raise LinkLensError(f"There is no encoding called {encoding!r}.", "Try cp1252 or gbk.") from error
    if "\0" in text:
        raise wrong_encoding
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff"))


def lines_of(file: object, text: str) -> Iterator[str]:
    """The lines with their ends, split a block at a time, since a list of all would double the memory."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        lines = io.StringIO(text[start:end]).readlines()
        if len(longest := max(lines, key=len)) > limits.LINE_LENGTH:
            raise limits.line_too_long(file, text.count("\n", 0, start) + lines.index(longest) + 1)
        yield from lines
        start = end


def _require_within_limits(file: File, by_line: bool) -> None:
    """A first pass that keeps nothing, so that a small file that unpacks to a huge one costs no memory."""
    size = lines = 0
    with opened(file) as content:
        while block := content.read(_BLOCK):
            ends = block.count(b"\n") or block.count(b"\r")
            if by_line and not ends and len(block) == _BLOCK:
                raise limits.line_too_long(file, lines + 1)
            size, lines = size + len(block), lines + ends
            limits.require_unpacked(file, size)
            limits.require_count(file, lines, limits.LINES, "lines")
