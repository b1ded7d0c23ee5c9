"""Writing tables that a spreadsheet shows as text, and that the reader reads back unchanged."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

import pandas as pd

# An apostrophe keeps a spreadsheet from running a cell. A name that already has one there gets another.
_FORMULA = re.compile(r"'*[=+\-@]")


def table_text(rows: Iterable[Sequence[object]], separator: str) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    for row in rows:
        writer.writerow(f"'{c}" if isinstance(c, str) and _FORMULA.match(c) else c for c in row)
    return text.getvalue()


def spreadsheet_text(rows: Iterable[Sequence[object]]) -> str:
    # Without the byte-order mark, Excel would not read it as UTF-8.
    return "\ufeff" + table_text(rows, ",")


def unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell, 1) else cell


def all_unguarded(cells: pd.Series) -> pd.Series:
    if not cells.str.startswith("'").any():
        return cells
    return cells.str.replace(rf"^'({_FORMULA.pattern})", r"\1", regex=True)
