"""What each column of an uploaded table became, as controls that change it."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from linklens.engine.api.results import PARTS, ColumnRole, Preview, Reading, RoleName

from ... import wording
from ..widgets import pickers, text

COLUMNS_IN_VIEW, COLUMNS_OFFERED = 8, 200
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

Give = Callable[[str, RoleName | None], None]  # a column, and its role or None to have it guessed


def of_records(
    slot: str, found: Preview | None, columns: Sequence[ColumnRole], reading: Reading, give: Give
) -> None:
    """found: the table's start, for examples. columns: empty if the reading failed."""
    headings = [each.column for each in columns] or (found.header.cells if found else [])
    with st.container(
        gap="xxsmall", border=True, height=420 if len(headings) > COLUMNS_IN_VIEW else "content"
    ):
        for at, heading in enumerate(headings[:COLUMNS_OFFERED]):
            # A table may repeat a heading. In GraphML, a number would also mean a column of the edges.
            name = f"#{at + 1}" if found else heading
            role, detail = (
                (columns[at].role, columns[at].detail) if columns else (reading.roles.get(name), "")
            )
            examples = found.examples(at) if found else []
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                text.entry(
                    f"{heading} ({detail})" if detail else heading,
                    wording.shortened(" · ".join(examples), 70),
                )
                pickers.select(
                    f"Role of column {at + 1}",
                    list(TITLES),
                    role,
                    TITLES.__getitem__,
                    partial(give, name),
                    scope=slot,
                    width=160,
                    label_visibility="collapsed",
                    placeholder="Guessed",
                )
    text.line(MEANINGS, "note")


def of_facts(slot: str, columns: Sequence[ColumnRole], reading: Reading, give: Give) -> None:
    """A column that is read beside the head, the relation and the tail can be left out."""
    for at, column in enumerate(columns):
        is_left_out = reading.roles.get(column.column) == "ignored"
        if column.role in PARTS or (column.role == "ignored" and not is_left_out):
            continue
        options = ["Read" if is_left_out else wording.role(column).capitalize(), TITLES["ignored"]]
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.entry(column.column, "")
            pickers.select(
                f"Role of edge column {at + 1}",
                options,
                options[is_left_out],
                str,
                partial(_leave_out, give, column.column),
                scope=slot,
                width=280,
                label_visibility="collapsed",
            )


def _leave_out(give: Give, column: str, title: str) -> None:
    give(column, "ignored" if title == TITLES["ignored"] else None)
