"""Reading a text table as people save it: any usual separator, with or without a header and title."""

import csv
import gzip
import io
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import LinkLensError
from .export import unguarded

# Each column's name, and the headers that people give it.
Columns = dict[str, set[str]]
_FIRST = {"head", "subject", "source", "from", "entity1", "node1", "src", "h", "s", "e1", "left"}
_LAST = {"tail", "object", "target", "to", "entity2", "node2", "dst", "t", "o", "e2", "right"}
_MIDDLE = {"relation", "predicate", "relationship", "property", "rel", "edge", "type", "label", "r", "p"}
TRIPLE_COLUMNS: Columns = {"head": _FIRST, "relation": _MIDDLE, "tail": _LAST}
LINK_COLUMNS: Columns = {"source": _FIRST, "target": _LAST}

_OPENING_LINES = 50  # how far down a header may lie, and what the separator is judged by
_NOT_TABLES = {
    ".xlsx",
    ".xls",
    ".ods",
    ".zip",
    ".ttl",
    ".nt",
    ".nq",
    ".rdf",
    ".owl",
    ".xml",
    ".json",
    ".lens",
}
_TSV_FIELD = re.compile(r'(?:^|\t)("(?:[^"]|"")*"(?=\t|$)|[^\t]*)')
_TSV_RECORD = re.compile(r'((?:[^\n"]+|(?<![^\t\n])"(?:[^"\t]|"")*"(?![^\t\n])|")*)\n?')
_SPREADSHEET_QUOTED = re.compile(r'"(?=.*(?:[,\t\n]|""))((?:[^"]|"")*)"')

_Row = tuple[int, list[str]]


@dataclass(frozen=True)
class SkippedLine:
    file: str
    line: int
    reason: str


@dataclass
class Reader:
    """Reads the files of one dataset, and remembers what it left out."""

    encoding: str | None = None
    skipped: list[SkippedLine] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def skip(self, path: Path, line: int, reason: str) -> None:
        self.skipped.append(SkippedLine(path.name, line, reason))

    def text(self, path: Path) -> str:
        opener = gzip.open if path.suffix.lower() == ".gz" else open
        wrong_encoding = LinkLensError(
            f"{path} is not text in the {self.encoding or 'UTF-8'} encoding. Save it as UTF-8, or name its "
            "encoding, such as --encoding cp1252, --encoding utf-16 or --encoding gbk."
        )
        try:
            with opener(path, "rt", encoding=self.encoding or "utf-8") as file:
                text = file.read()
        except UnicodeError as error:
            raise wrong_encoding from error
        except LookupError as error:
            raise LinkLensError(
                f"There is no encoding called {self.encoding!r}. Try cp1252 or gbk."
            ) from error
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise LinkLensError(f"Cannot read {path}: {cause}. Check the path and the file.") from error
        if "\0" in text:
            raise wrong_encoding
        return unicodedata.normalize("NFC", text.removeprefix("\ufeff"))

    def mapping(self, path: Path) -> dict[str, str]:
        """A benchmark's `key<TAB>value` file; empty if the benchmark comes without it."""
        lines = self.text(path).split("\n") if path.exists() else []
        pairs = (line.partition("\t") for line in lines if line.strip())
        return {key.strip(): value.strip() for key, _, value in pairs}

    def triples(self, path: Path) -> list[list[str]]:
        return [cells for _, cells in self.table(path, TRIPLE_COLUMNS)]

    def table(self, path: Path, columns: Columns) -> list[_Row]:
        """Each usable row's line number, and its cells in the order of `columns`."""
        return self.parse(path, self.table_text(path, ", ".join(columns)), columns)

    def rows(self, path: Path, columns: str) -> list[_Row]:
        """For a table of two or more unnamed columns: every row that is not empty, with its line number."""
        return [row for row in _rows(path, self.table_text(path, columns), 2) if any(row[1])]

    def table_text(self, path: Path, columns: str) -> str:
        if _NOT_TABLES & {suffix.lower() for suffix in Path(path.name.removesuffix(".gz")).suffixes[-1:]}:
            raise LinkLensError(f"{path} is not a text table. Save it as CSV or TSV: {columns}.")
        return self.text(path)

    def records(self, path: Path, text: str, columns: Columns) -> list[tuple[int, dict[str, str]]]:
        """Every row under the header, empty cells and all: `columns` by their names, others by `_name_of`."""
        rows = [row for row in _rows(path, text, len(columns)) if any(row[1])]
        header_line, header, positions = _find_header(path, rows, columns)
        places = {_name_of(cell): at for at, cell in enumerate(header) if at not in positions}
        places |= dict(zip(columns, positions, strict=True))
        records = []
        for line, cells in rows:
            if line > header_line and cells != header:
                if any(cells[max(places.values()) + 1 :]):
                    self.skip(path, line, "it has too many fields; quote a name with a separator")
                else:
                    records.append(
                        (line, {n: unguarded("".join(cells[at : at + 1])) for n, at in places.items()})
                    )
        return records

    def parse(self, path: Path, text: str, columns: Columns) -> list[_Row]:
        """As `table`, for text at hand. `path` only names it in messages."""
        rows = [row for row in _rows(path, text, len(columns)) if any(row[1])]
        header_line, header, positions = _find_header(path, rows, columns)
        width = max(len(header), max(positions) + 1)
        usable = []
        for line, cells in rows:
            picked = [unguarded(cells[at]) if at < len(cells) else "" for at in positions]
            if line <= header_line or cells == header:
                if line < header_line and all(picked):
                    self.skip(path, line, "it is above the header")
            elif any(cells[width:]):
                self.skip(
                    path, line, f"it has {len(cells)} fields, not {width}; quote a name with a separator"
                )
            elif not all(picked):
                missing = [name for name, cell in zip(columns, picked, strict=True) if not cell]
                self.skip(path, line, f"it has no {' and no '.join(missing)}")
            else:
                usable.append((line, picked))
        if not header and columns is TRIPLE_COLUMNS and _opens_with_a_stranger(usable):
            self.notes.append(
                f"Line {usable[0][0]} of {path.name} was read as a fact but may be a header: nothing on it "
                "occurs again. If it is one, write it as head, relation, tail."
            )
        return usable


def _rows(path: Path, text: str, needed: int) -> Iterator[_Row]:
    lines = text.split("\n")
    opening = [line for line in lines[: _OPENING_LINES * 4] if line.strip()][:_OPENING_LINES]
    separator, width = _separator(opening, needed)
    # Some programs quote every field, and then the quotes are no part of the names.
    all_quoted = all(line.startswith('"') and '"\t"' in line and line.endswith('"') for line in opening)
    if separator == "\t" and not (all_quoted and len(opening) > 1):
        yield from _tsv_rows(text, width)
        return
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            yield number, [cell.strip() for cell in cells]
            number = reader.line_num + 1
    except csv.Error as error:
        raise LinkLensError(
            f"Line {number} of {path} has a stray or unclosed quote. Put the whole name in quotes, and "
            "double the quotes inside it."
        ) from error


def _separator(opening: list[str], needed: int) -> tuple[str, int]:
    """The separator that splits most lines into the same, sufficient number of fields, and that number."""

    def agreement(separator: str) -> tuple[int, int]:
        if separator == "\t":
            widths = [line.count("\t") + 1 for line in opening]
        else:
            short = [line[: csv.field_size_limit()] for line in opening]
            widths = [
                len(next(csv.reader([line], delimiter=separator, skipinitialspace=True))) for line in short
            ]
        width, lines = (Counter(w for w in widths if w >= needed).most_common(1) or [(0, 0)])[0]
        return lines, width

    best = max("\t;|,", key=lambda separator: agreement(separator)[0])
    if not any(mark in line for line in opening for mark in "\t;|,"):
        best = " "
    return best, agreement(best)[1]


def _tsv_rows(text: str, width: int) -> Iterator[_Row]:
    """A quoted cell may run over several lines, unless those make more than one row between them."""
    number = 1
    for record in _TSV_RECORD.findall(text):
        for line in [record] if record.count("\t") < width else record.split("\n"):
            yield number, _tsv_cells(line, width)
            number += 1 + line.count("\n")


def _tsv_cells(line: str, width: int) -> list[str]:
    """A quote is part of a name, unless a spreadsheet put it around a comma, tab, line break or quote."""
    cells = line.split("\t")
    if '"' not in line:
        return [cell.strip() for cell in cells]
    if len(cells) > width:
        cells = _TSV_FIELD.findall(line)
    quoted = [_SPREADSHEET_QUOTED.fullmatch(cell.strip()) for cell in cells]
    return [(q[1].replace('""', '"') if q else cell).strip() for q, cell in zip(quoted, cells, strict=True)]


def _find_header(path: Path, rows: list[_Row], columns: Columns) -> tuple[int, list[str], list[int]]:
    """The header's line (0 without one) and cells, and the position of each wanted column."""
    opening = rows[:_OPENING_LINES]
    for line, cells in opening:
        names = list(map(_name_of, cells))
        found = [_position(names, name, aliases) for name, aliases in columns.items()]
        named = [at for at in found if at is not None]
        # One-letter names are ordinary in small graphs, so they make a header only at the very top.
        if any(len(names[at]) == 1 for at in named) and (line != rows[0][0] or len(named) < len(columns)):
            continue
        others = [at for at, name in enumerate(names) if name and at not in named]
        if len(named) == len(columns):
            return line, cells, named
        if len(named) == 2 and len(others) == 1 and line == rows[0][0]:
            return line, cells, [others[0] if at is None else at for at in found]
    filled = Counter(at for _, cells in opening for at, cell in enumerate(cells) if cell)
    used = sorted(at for at, count in filled.items() if count * 2 > len(opening))
    if len(used) > len(columns):
        raise LinkLensError(
            f"{path} has {len(used)} columns and no header that says which to read. "
            f"Add a first line that names them, with {', '.join(columns)} among the names."
        )
    first = used[0] if used else 0
    return 0, [], used if len(used) == len(columns) else list(range(first, first + len(columns)))


def _name_of(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _position(names: list[str], name: str, aliases: set[str]) -> int | None:
    for wanted in (
        {name},
        aliases,
        {alias + end for alias in aliases for end in ("id", "name", "entity", "type")},
    ):
        for at, candidate in enumerate(names):
            if candidate in wanted:
                return at
    return None


def _opens_with_a_stranger(rows: list[_Row]) -> bool:
    if len(rows) < 5:
        return False
    first = set(rows[0][1])
    return all(first.isdisjoint(cells) for _, cells in rows[1:])
