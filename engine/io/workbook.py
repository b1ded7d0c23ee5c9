"""A workbook's sheet as rows of text, each cell as the spreadsheet shows it."""

import io
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ..errors import LinkLensError
from ..graph.vocabulary import did_you_mean, fold
from . import limits
from .grid import OPENING_ROWS, Row
from .inputs import File, checked_archive, opened
from .values import as_text

_SHEET_ROWS = 2**20  # Excel's own limit. A file may claim a row far beyond it.
# What openpyxl raises for a part that is missing or malformed.
_DAMAGE = (KeyError, ValueError, TypeError, IndexError, SyntaxError, OSError)
_MERGED = re.compile(rb"<(?:\w+:)?mergeCell ref=[\"']([A-Z]+)(\d+):[A-Z]+(\d+)")
# In a number format: quoted text, an escaped character, a colour or padding, or else one character.
_FORMAT_PART = re.compile(r'"([^"]*)"|\\(.)|\[[^\]]*\]|[_*].|(.)')


class Workbook:
    def __init__(self, file: File) -> None:
        import openpyxl  # slow to import

        self.file = file
        with opened(file) as content, warnings.catch_warnings(action="ignore"):
            packed = io.BytesIO(content.read(limits.FILE_BYTES))
            self._archive = checked_archive(file, packed)
            unpacked = sum(member.file_size for member in self._archive.infolist())
            limits.require_unpacked(file, unpacked)
            try:
                book = openpyxl.load_workbook(packed, read_only=True, data_only=True, keep_links=False)
            except _DAMAGE as error:
                raise self._damaged() from error
        self._sheets: dict[str, Any] = {sheet.title: sheet for sheet in book.worksheets}

    def tables(self, needed: int) -> list[str]:
        """The visible sheets that have enough columns."""
        visible = [name for name, sheet in self._sheets.items() if sheet.sheet_state == "visible"]
        openings = {name: islice(self._unmerged(name), OPENING_ROWS) for name in visible}
        return [name for name in visible if any(sum(map(bool, row)) >= needed for _, row in openings[name])]

    def find(self, name: str) -> str:
        if found := [title for title in self._sheets if fold(title) == fold(name)]:
            return found[0]
        hint = did_you_mean(name, self._sheets, otherwise=f"It has {', '.join(map(repr, self._sheets))}.")
        raise LinkLensError(f"{self.file} has no sheet called {name!r}.", hint)

    def rows(self, name: str) -> Iterator[Row]:
        """A merged cell counts for each of its rows, but for one column, or a title would fill a row."""
        from openpyxl.utils import column_index_from_string

        last_rows: dict[int, dict[int, int]] = {}  # by a merged cell's first row, and by its column
        # openpyxl tells merged cells only of a workbook that it holds whole, at fifty times its size.
        with self._archive.open(self._sheets[name]._worksheet_path) as sheet:
            tail = b""
            while block := sheet.read(limits.MEGABYTE):
                for column, first, last in _MERGED.findall(tail + block):
                    at = column_index_from_string(column.decode()) - 1
                    last_rows.setdefault(int(first), {})[at] = int(last)
                tail = block[-100:]
        carried: dict[int, tuple[str, int]] = {}
        for number, cells in self._unmerged(name):
            carried = {at: (text, last) for at, (text, last) in carried.items() if last >= number}
            for at, (text, _) in carried.items():
                cells += [""] * (at + 1 - len(cells))
                cells[at] = text
            starting = last_rows.get(number, {})
            carried |= {at: (cells[at], last) for at, last in starting.items() if at < len(cells)}
            yield number, cells

    def _unmerged(self, name: str) -> Iterator[Row]:
        sheet = self._sheets[name]
        sheet.reset_dimensions()  # some programs state them wrongly
        try:
            for number, cells in enumerate(islice(sheet.iter_rows(), _SHEET_ROWS), 1):
                if any(texts := ["" if cell.value is None else _as_shown(cell) for cell in cells]):
                    yield number, texts
        except _DAMAGE as error:
            raise self._damaged() from error

    def _damaged(self) -> LinkLensError:
        return LinkLensError(f"{self.file} is not a whole Excel workbook.", "Save it again, as xlsx or CSV.")


def _as_shown(cell: Any) -> str:
    if cell.data_type == "e":  # such as #N/A, which would become a hub
        return ""
    if type(cell.value) in (int, float) and cell.number_format != "General":
        return _formatted(cell.value, cell.number_format)
    return as_text(cell.value)


def _formatted(number: float, number_format: str) -> str:
    """Codes such as 007, P-0042 and 1.10 are stored as 7, 42 and 1.1. Nothing is rounded or grouped."""
    # Of several sections, a conditional one is for small numbers, as in a telephone's or a ZIP code's format.
    sections = number_format.split(";")
    condition = re.match(r"\[<=(\d+)\]", sections[0])
    section = sections[-1] if condition and number > int(condition[1]) else sections[0]
    found = _FORMAT_PART.findall(section)
    parts = [(quoted or escaped or plain, bool(plain)) for quoted, escaped, plain in found]
    symbols = "".join(text for text, is_plain in parts if is_plain)
    if "%" in symbols:
        return f"{as_text(number * 100.0)}%"
    whole, _, decimals = as_text(number).partition(".")
    is_code = re.search("[0#]", symbols) and not re.search(r"[,?/@Ee]", symbols)
    if not (is_code and (whole + decimals).isdecimal()):
        return as_text(number)
    if "." in symbols or decimals:
        before, _, after = symbols.partition(".")
        return f"{whole.zfill(before.count('0'))}.{decimals.ljust(after.count('0'), '0')}".removesuffix(".")
    places = [at for at, (text, is_plain) in enumerate(parts) if is_plain and text in "0#"]
    digits, shown = whole.zfill(symbols.count("0")), [text for text, _ in parts]
    for at in reversed(places):  # the first place takes all the digits that are left
        shown[at], digits = (digits, "") if at == places[0] else (digits[-1:], digits[:-1])
    return "".join(shown).strip()
