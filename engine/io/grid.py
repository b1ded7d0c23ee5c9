"""A table as rows of text, and where its header is."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..errors import LinkLensError, flagged

Row = tuple[int, list[str]]  # with its line's number
OPENING_ROWS = 50  # how far down a header is looked for, and what the separator is judged by


class Header(NamedTuple):
    line: int  # 0 for a table that has none
    cells: list[str]
    positions: list[int]  # of the wanted columns
    is_named: bool = True  # by the header or by the user; otherwise they are only taken in order

    def heading(self, at: int) -> str:
        return "".join(self.cells[at : at + 1]) or f"column {at + 1}"


class Grid(NamedTuple):
    """A table's rows that are not empty."""

    opening: list[Row]
    rest: Iterator[Row]
    header_line: int | None  # if the user or the format gives it; 0 for none
    separator: str | None  # None unless it is text
    sheets: list[str]  # a workbook's that could be read, the one that is read first

    def header_rows(self, file: object) -> list[Row]:
        """The rows that may be the header."""
        rows = [row for row in self.opening if self.header_line in (None, row[0])]
        if self.header_line and not rows:
            remedy = flagged("Give the header's line.", "--header")
            raise LinkLensError(f"Line {self.header_line} of {file} is empty.", remedy)
        return rows

    def first_full_row(self) -> Row:
        """The first row under any title, where a header would be. Row numbers may lack a heading."""
        opening, used = self.opening, self.used_columns()

        def is_full(cells: list[str]) -> bool:
            lacking = [at for at in used if not "".join(cells[at : at + 1])]
            return not lacking or (len(lacking) == 1 and len(used) > 2 and len(cells) > used[-1] > lacking[0])

        return next((row for row in opening if is_full(row[1])), opening[0] if opening else (0, []))

    def likeliest_header(self) -> Row:
        """The row at `header_line` if that is given, and an empty one for 0; else the first full row."""
        line = self.header_line
        return self.first_full_row() if line is None else (line, dict(self.opening).get(line, []))

    def used_columns(self) -> list[int]:
        """The positions of the columns that most rows fill."""
        filled = Counter(at for _, cells in self.opening for at, cell in enumerate(cells) if cell)
        return sorted(at for at, count in filled.items() if count * 2 > len(self.opening))

    def in_order(self, count: int) -> list[int] | None:
        """The columns of a table whose header does not name them; None if it has more than `count`."""
        used = self.used_columns()
        if len(used) > count:
            return None
        first = used[0] if used else 0
        return used if len(used) == count else list(range(first, first + count))

    def width(self, header: Header) -> int:
        return max(len(header.cells), max([0, *header.positions, *self.used_columns()]) + 1)


def cells_under(opening: Sequence[Row], line: int, at: int) -> list[str]:
    """The first few filled cells of a column."""
    return [cells[at] for number, cells in opening if number > line and "".join(cells[at : at + 1])]
