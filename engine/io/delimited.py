"""Splitting a text table into rows, by the separator that it turns out to have."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice

from ..errors import LinkLensError
from .grid import OPENING_ROWS, Row
from .headings import NAME_HEADINGS, key_of
from .inputs import lines_of

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
_TSV_FIELD = re.compile(r'(?:^|\t)("(?:[^"]|"")*"(?=\t|$)|[^\t]*)')
_TSV_RECORD = re.compile(r'((?:[^\n"]+|(?<![^\t\n])"(?:[^"\t]|"")*"(?![^\t\n])|")*)\n?')
_SPREADSHEET_QUOTED = re.compile(r'"(?=.*(?:[,\t\n]|""))((?:[^"]|"")*)"')


def _separator_named(name: str) -> str:
    separator = "\t" if name == "\\t" else SEPARATORS.get(name.lower(), name)
    if len(separator) != 1 or separator in '"\r\n':
        raise LinkLensError(
            f"The separator cannot be {name!r}.", f"Give {', '.join(SEPARATORS)} or one character."
        )
    return separator


def list_separator_named(name: str | None) -> str | None:
    """Any text, such as " and ". "none" gives "", which splits nothing; None leaves it to a guess."""
    return {"none": "", **SEPARATORS}.get(name.lower(), name) if name else None


def split(file: object, text: str, needed: int, chosen: str | None) -> tuple[str, Iterator[Row]]:
    """The separator, guessed unless one is chosen, and the rows. needed: the fewest columns that will do."""
    filled = (line.rstrip("\n") for line in lines_of(file, text) if line.strip())
    opening = list(islice(filled, OPENING_ROWS))
    separator = _separator_named(chosen) if chosen else _guess_separator(opening, needed)
    width = _agreement(opening, separator, needed)[1]
    if separator == "\t" and not _quotes_all_text(opening):
        return separator, _tsv_rows(file, text, width)
    return separator, _csv_rows(file, text, separator, width)


def _guess_separator(opening: list[str], needed: int) -> str:
    is_table = any(_agreement(opening, mark, 2)[0] * 3 > len(opening) * 2 - 2 for mark in "\t;|,")
    if not is_table and opening and opening[0].isalpha() and key_of(opening[0]) in NAME_HEADINGS:
        return "\t"  # a list of names, whose commas and spaces separate nothing
    if not any(mark in line for line in opening for mark in "\t;|,"):
        return " "
    return max("\t;|,", key=lambda mark: [_agreement(opening, mark, least)[0] for least in (needed, 2)])


def _quotes_all_text(opening: list[str]) -> bool:
    """Some programs quote every field that is no number, and then the quotes are no part of the names."""
    rows = [_TSV_FIELD.findall(line) for line in opening if "\t" in line.strip("\t")]
    is_bare_value = re.compile(r"[\d.eE+-]*|NA|TRUE|FALSE").fullmatch
    quoted = [[cell[:1] == cell[-1:] == '"' for cell in row if not is_bare_value(cell)] for row in rows]
    return len(rows) > 1 and len(quoted[0]) > 1 and all(map(all, quoted))


def _agreement(opening: list[str], separator: str, needed: int) -> tuple[int, int]:
    """How many lines it splits into the same, sufficient number of fields, and that number."""
    if separator == "\t":
        widths = [line.count("\t") + 1 for line in opening]
    else:
        rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in opening)
        widths = list(map(len, rows))
    width, lines = (Counter(w for w in widths if w >= needed).most_common(1) or [(0, 0)])[0]
    return lines, width


def _csv_rows(file: object, text: str, separator: str, width: int) -> Iterator[Row]:
    reader = csv.reader(lines_of(file, text), delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            if reader.line_num > number and _swallowed_rows(cells, separator, width):
                raise csv.Error
            yield number, list(map(str.strip, cells))
            number = reader.line_num + 1
    except csv.Error as error:
        raise LinkLensError(
            f"Line {number} of {file} has a stray or unclosed quote.",
            "Put the whole name in quotes, and double the quotes inside it.",
        ) from error


def _swallowed_rows(cells: list[str], separator: str, width: int) -> bool:
    """Whether a cell of several lines is really whole rows, between two quotes that were meant as text."""
    lines = [line for line in separator.join(cells).split("\n") if line.strip()]
    is_prose = any(f"{separator} " in cell for cell in cells if "\n" in cell)
    return len(lines) > 1 and not is_prose and all(line.count(separator) + 1 == width for line in lines)


def _tsv_rows(file: object, text: str, width: int) -> Iterator[Row]:
    """A quoted cell may run over several lines, unless those make more than one row between them."""
    deque(lines_of(file, text), 0)  # which refuses a line that is too long, before a pattern has to match it
    number = 1
    for found in _TSV_RECORD.finditer(text):
        record = found[1]
        for line in [record] if record.count("\t") < width else record.split("\n"):
            yield number, _tsv_cells(line, width)
            number += 1 + line.count("\n")


def _tsv_cells(line: str, width: int) -> list[str]:
    """A quote is part of a name, unless a spreadsheet put it around a comma, tab, line break or quote."""
    cells = line.split("\t")
    if '"' not in line:
        return list(map(str.strip, cells))
    if len(cells) > width:
        cells = _TSV_FIELD.findall(line)
    quoted = [_SPREADSHEET_QUOTED.fullmatch(cell.strip()) for cell in cells]
    return [(q[1].replace('""', '"') if q else cell).strip() for q, cell in zip(quoted, cells, strict=True)]
