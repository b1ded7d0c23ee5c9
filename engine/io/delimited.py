"""Splitting a text table into rows, by the separator that it turns out to have."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice

from ..errors import LinkLensError
from .header import OPENING_ROWS, Row
from .inputs import lines_of

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
_TSV_FIELD = re.compile(r'(?:^|\t)("(?:[^"]|"")*"(?=\t|$)|[^\t]*)')
_TSV_RECORD = re.compile(r'((?:[^\n"]+|(?<![^\t\n])"(?:[^"\t]|"")*"(?![^\t\n])|")*)\n?')
_SPREADSHEET_QUOTED = re.compile(r'"(?=.*(?:[,\t\n]|""))((?:[^"]|"")*)"')


def separator_named(name: str) -> str:
    separator = "\t" if name == "\\t" else SEPARATORS.get(name.lower(), name)
    if len(separator) != 1 or separator in '"\r\n':
        raise LinkLensError(
            f"The separator cannot be {name!r}. Give {', '.join(SEPARATORS)} or one character."
        )
    return separator


def split(file: object, text: str, needed: int, separator: str | None) -> tuple[str, Iterator[Row]]:
    """The separator, guessed unless it is given, and the rows. needed: the fewest columns that will do."""
    filled = (line.rstrip("\n") for line in lines_of(file, text) if line.strip())
    opening = list(islice(filled, OPENING_ROWS))
    if separator is None:
        separator = max(
            "\t;|,", key=lambda mark: [_agreement(opening, mark, least)[0] for least in (needed, 2)]
        )
        separator = separator if any(mark in line for line in opening for mark in "\t;|,") else " "
    # Some programs quote every field, and then the quotes are no part of the names.
    all_quoted = all(line.startswith('"') and '"\t"' in line and line.endswith('"') for line in opening)
    if separator == "\t" and not (all_quoted and len(opening) > 1):
        return separator, _tsv_rows(file, text, _agreement(opening, separator, needed)[1])
    return separator, _csv_rows(file, text, separator)


def _agreement(opening: list[str], separator: str, needed: int) -> tuple[int, int]:
    """How many lines it splits into the same, sufficient number of fields, and that number."""
    if separator == "\t":
        widths = [line.count("\t") + 1 for line in opening]
    else:
        widths = [
            len(next(csv.reader([line], delimiter=separator, skipinitialspace=True))) for line in opening
        ]
    width, lines = (Counter(w for w in widths if w >= needed).most_common(1) or [(0, 0)])[0]
    return lines, width


def _csv_rows(file: object, text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(lines_of(file, text), delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            yield number, list(map(str.strip, cells))
            number = reader.line_num + 1
    except csv.Error as error:
        raise LinkLensError(
            f"Line {number} of {file} has a stray or unclosed quote. Put the whole name in quotes, and "
            "double the quotes inside it."
        ) from error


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
