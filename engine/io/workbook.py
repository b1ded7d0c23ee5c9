"""A workbook's sheet as rows of text, each cell as the spreadsheet shows it."""

import io
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from itertools import islice
from typing import Any

from ..errors import LinkLensError
from ..graph.vocabulary import did_you_mean, fold, tidy
from . import limits
from .header import OPENING_ROWS, Row
from .inputs import File, checked_archive, opened

SUFFIXES = (".xlsx", ".xlsm")
_SHEET_ROWS = 2**20  # Excel's own limit. A file may claim a row far beyond it.
# What openpyxl raises for a part that is missing or malformed.
_DAMAGE = (KeyError, ValueError, TypeError, IndexError, SyntaxError, OSError)


class Workbook:
    def __init__(self, file: File) -> None:
        import openpyxl  # slow to import

        self.file = file
        with opened(file) as content, warnings.catch_warnings(action="ignore"):
            packed = io.BytesIO(content.read(limits.FILE_BYTES))
            unpacked = sum(member.file_size for member in checked_archive(file, packed).infolist())
            limits.require_bytes(f"{file}, unpacked,", unpacked, limits.UNPACKED_BYTES)
            try:
                book = openpyxl.load_workbook(packed, read_only=True, data_only=True, keep_links=False)
            except _DAMAGE as error:
                raise self._damaged() from error
        self._sheets: dict[str, Any] = {sheet.title: sheet for sheet in book.worksheets}

    def tables(self, needed: int) -> list[str]:
        """The visible sheets that have enough columns."""
        return [
            name
            for name, sheet in self._sheets.items()
            if sheet.sheet_state == "visible"
            and any(sum(map(bool, cells)) >= needed for _, cells in islice(self.rows(name), OPENING_ROWS))
        ]

    def find(self, name: str) -> str:
        if found := [title for title in self._sheets if fold(title) == fold(name)]:
            return found[0]
        hint = did_you_mean(name, self._sheets, otherwise=f"It has {', '.join(map(repr, self._sheets))}.")
        raise LinkLensError(f"{self.file} has no sheet called {name!r}. {hint}")

    def rows(self, name: str) -> Iterator[Row]:
        sheet = self._sheets[name]
        sheet.reset_dimensions()  # some programs state them wrongly
        try:
            for number, cells in enumerate(islice(sheet.iter_rows(), _SHEET_ROWS), 1):
                if any(texts := ["" if cell.value is None else _as_shown(cell) for cell in cells]):
                    yield number, texts
        except _DAMAGE as error:
            raise self._damaged() from error

    def _damaged(self) -> LinkLensError:
        return LinkLensError(f"{self.file} is not a whole Excel workbook. Save it again, as xlsx or CSV.")


def _as_shown(cell: Any) -> str:
    match cell.value:
        case _ if cell.data_type == "e":  # such as #N/A, which would become a hub
            return ""
        case bool(truth):
            return str(truth).upper()
        case int(number) | float(number) if number % 1 == 0:
            # A code such as 007 is stored as 7, with the format 000.
            return str(int(number)).zfill(len(cell.number_format) * (set(cell.number_format) == {"0"}))
        case float(number):
            return f"{number:.15g}"
        case datetime() as moment if moment.time() == time():
            return moment.date().isoformat()
    return tidy(str(cell.value))
