"""What the user has said about an uploaded table, and the controls for each of its columns' roles."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from linklens.engine.api.results import NO_COLUMN, NO_RELATION, PARTS, ColumnRole, Preview, Reading, RoleName

from ... import wording
from ..widgets import pickers, text

COLUMNS_IN_VIEW, COLUMNS_OFFERED = 8, 200
UNLABELLED = {"label_visibility": "collapsed"}
TITLES: dict[RoleName, str] = {
    "id": "Id",
    "name": "Name",
    "synonyms": "Other names",
    "type": "Type",
    "attribute": "Attribute",
    "link": "Link",
    "ignored": "Not read",
}
MEANINGS = (
    "An attribute only describes its record, as a price does. A link joins the record to a category or to "
    "each item of a list, as a town or an author does. Models learn from links, and can predict the missing "
    "ones."
)
FACTS, RECORDS = "A fact", "A record"

Titles = dict[Any, str]  # of a selectbox's options
OnChoice = Callable[[Any], None]


@dataclass
class Choices:
    """What the user has said about one upload."""

    slot: str  # which uploader's it is
    path: Path
    reading: Reading
    is_facts: bool = False  # the user has said so
    picks: list[int | None] | None = None  # the columns so far

    def change(self, name: str, value: Any) -> None:
        self.reading = replace(self.reading, **{name: value})
        if name in ("separator", "sheet"):  # the table is then another
            self.reading, self.picks = replace(self.reading, header=None, columns=(), roles={}), None

    def read_as(self, rows: str) -> None:
        self.is_facts, self.picks = rows == FACTS, None
        self.reading = replace(self.reading, records=rows == RECORDS, columns=(), roles={})

    def pick(self, header: int, picks: list[int | None], part: int, column: int) -> None:
        # Taking another part's column swaps the two.
        swapped = [picks[part] if old == column else old for old in picks]
        swapped[part] = column
        self.picks = [None if old == NO_COLUMN and at != 1 else old for at, old in enumerate(swapped)]
        numbers = [NO_RELATION if old == NO_COLUMN else str(old + 1) for old in self.picks if old is not None]
        columns = numbers if len(numbers) == len(picks) else ()
        self.reading = replace(self.reading, header=header, columns=columns)

    def give(self, column: str, role: RoleName | None) -> None:
        """A table has one id, so a new one leaves the old one to be guessed again."""
        kept = {name: old for name, old in self.reading.roles.items() if not old == role == "id"}
        kept.pop(column, None)
        self.reading = replace(self.reading, roles=kept | ({column: role} if role else {}))

    def select(self, label: str, titles: Titles, chosen: Any, on_choice: OnChoice, **appearance: Any) -> None:
        def title(option: Any) -> str:
            return titles.get(option, option) or ""

        pickers.select(label, list(titles), chosen, title, on_choice, scope=self.slot, **appearance)

    def control(self, label: str, titles: Titles, value: Any, **appearance: Any) -> None:
        """A selectbox for the part of the reading that the label names."""
        titles = titles if value in titles else {value: value} | titles  # one that the user typed
        self.select(label, titles, value, partial(self.change, label.lower()), width=150, **appearance)


def of_records(choices: Choices, found: Preview | None, columns: Sequence[ColumnRole]) -> None:
    """The examples come from `found`. If the reading failed, there are no `columns`."""
    headings = [each.column for each in columns] or (found.header.cells if found else [])
    height: Any = 420 if len(headings) > COLUMNS_IN_VIEW else "content"
    with st.container(gap="xxsmall", border=True, height=height):
        for at, heading in enumerate(headings[:COLUMNS_OFFERED]):
            # A table may repeat a heading. In GraphML, a number would also mean a column of the edges.
            name = f"#{at + 1}" if found else heading
            role = columns[at].role if columns else choices.reading.roles.get(name)
            title = f"{heading} ({columns[at].detail})" if columns and columns[at].detail else heading
            examples = found.examples(at) if found else []
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                text.entry(title, wording.shortened(" · ".join(examples), 70))
                label, give = f"Role of column {at + 1}", partial(choices.give, name)
                choices.select(label, TITLES, role, give, width=160, placeholder="Guessed", **UNLABELLED)
    text.line(MEANINGS, "note")


def of_facts(choices: Choices, columns: Sequence[ColumnRole]) -> None:
    """A column that is read beside the head, the relation and the tail can be left out."""
    for at, column in enumerate(columns):
        is_left_out = choices.reading.roles.get(column.column) == "ignored"
        if column.role in PARTS or (column.role == "ignored" and not is_left_out):
            continue
        options = ["Read" if is_left_out else wording.role(column).capitalize(), TITLES["ignored"]]
        titles = {option: option for option in options}
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.entry(column.column, "")
            label, give = f"Role of edge column {at + 1}", partial(_leave_out, choices, column.column)
            choices.select(label, titles, options[is_left_out], give, width=280, **UNLABELLED)


def _leave_out(choices: Choices, column: str, title: str) -> None:
    choices.give(column, "ignored" if title == TITLES["ignored"] else None)
