"""Two entities side by side, field by field: their differences marked, and each field's share."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from linklens.engine.api.explanation import differences
from linklens.engine.api.results import ComparedField

from ... import wording
from . import text

SIDES = ("source", "target")
FULL_BAR = 4.0  # in log-odds, unless a share is larger


def table(fields: Sequence[ComparedField], with_shares: bool = True) -> None:
    with_shares = with_shares and any(field.share is not None for field in fields)
    fields = [field for field in fields if with_shares or field.source or field.target]
    largest = max(FULL_BAR, *(abs(field.share or 0) for field in fields))
    headings = ['<span class="ll-first">Source</span>', '<span class="ll-second">Target</span>']
    headings += ["Adds to the score"] if with_shares else []
    naming, rows = [field for field in fields if not field.is_attribute], []
    for field in fields:
        # A word of a name is not missing if the other entity has it in any of its names.
        group = [field] if field.is_attribute else naming
        ours, theirs = ([value for each in group for value in getattr(each, side)] for side in SIDES)
        cells = [_values(field.source, theirs), _values(field.target, ours)]
        if not (field.source or field.target):
            cells = ['<td colspan="2" class="ll-detail">The names and values above, read as one text</td>']
        cells += [_share(field, largest)] if with_shares else []
        rows.append(f'<tr><th scope="row"><bdi>{escape(field.name)}</bdi></th>{"".join(cells)}</tr>')
    head = "".join(f"<th>{heading}</th>" for heading in ["", *headings])
    with st.container(gap="xxsmall"):
        st.html(
            f'<table class="ll-fields"><thead><tr>{head}</tr></thead><tbody>{"".join(rows)}</tbody></table>'
        )
        text.line(
            "Marked words are missing on the other side." + (f" {wording.SHARES}" if with_shares else ""),
            "note",
        )


def _values(ours: Sequence[str], theirs: Sequence[str]) -> str:
    values = (
        "".join(f"<mark>{escape(piece)}</mark>" if differs else escape(piece) for piece, differs in value)
        for value in differences(ours, theirs)
    )
    listed = (
        " · ".join(f"<bdi>{value}</bdi>" for value in values) or '<span class="ll-detail">not given</span>'
    )
    return f"<td><div>{listed}</div></td>"


def _share(field: ComparedField, largest: float) -> str:
    if field.share is None:
        counted = "with all the text" if field.is_attribute else "with the name"
        return f'<td class="ll-share ll-detail">{counted}</td>'
    width = 50 * abs(field.share) / largest
    tone, left = ("ll-for", 50.0) if field.share > 0 else ("ll-against", 50 - width)
    fill = f'<span class="{tone}" style="left: {left:.0f}%; width: {width:.0f}%"></span>'
    bar = f'<span class="ll-bar">{fill}</span>'
    return f'<td class="ll-share">{bar}<span class="ll-value">{wording.signed(field.share)}</span></td>'
