"""Showing users' text as text. Most Streamlit elements read Markdown, so names go through here instead."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Literal, NamedTuple

import streamlit as st

from linklens.engine import LinkLensError
from linklens.engine.api import for_page

from ... import wording

if TYPE_CHECKING:
    from linklens.engine.api.results import Summary

Tone = Literal["plain", "good", "bad"]


class Link(NamedTuple):
    label: str
    address: str  # relative, and made by the app


Name = str | Link | list[str | Link]


def _html(name: Name) -> str:
    if isinstance(name, Link):
        return f'<a class="ll-entity" href="{escape(name.address)}" target="_self">{escape(name.label)}</a>'
    return escape(name) if isinstance(name, str) else "".join(map(_html, name))


def title(heading: str, how_to_read: str) -> None:
    with st.container(gap=None):
        st.title(heading, anchor=False)
        line(how_to_read, "lead")


def line(
    content: str, style: Literal["text", "title", "lead", "headline", "heading", "note", "notice"] = "text"
) -> None:
    st.html(f'<p class="ll-{style}">{escape(content)}</p>')


def notices(notes: Iterable[str]) -> None:
    for note in notes:
        line(for_page(note), "notice")


def problem(message: str | LinkLensError) -> None:
    st.html(f'<p class="ll-problem" role="alert">{escape(for_page(message))}</p>')


def verdict(summary: "Summary") -> None:
    if summary.verdict and summary.verdict.loses:
        st.html(f'<p class="ll-warning" role="status">{escape(wording.verdict(summary))}</p>')
    else:
        line(wording.verdict(summary), "lead")


def headline(first: Name, link: str, second: Name) -> None:
    """Two entities, underlined in the colours that the figures give them."""
    parts = {"first": first, "link": link, "second": second}
    spans = " ".join(f'<bdi class="ll-{part}">{_html(content)}</bdi>' for part, content in parts.items())
    st.html(f'<p class="ll-headline">{spans}</p>')


def outcomes(by_name: Mapping[str, str], remark: str) -> None:
    parts = "".join(
        f'<span><bdi class="ll-name">{escape(name)}</bdi> {escape(outcome)}</span>'
        for name, outcome in by_name.items()
    )
    st.html(
        f'<div class="ll-outcomes" role="status">{parts}<span class="ll-detail">{escape(remark)}</span></div>'
    )


def ranked_row(
    rank: int,
    name: Name,
    badges: dict[str, Tone],
    fill: float,
    value: str,
    muted: bool = False,
    details: Sequence[str] = (),
) -> None:
    marks = "".join(
        f'<span class="ll-badge ll-{tone}">{escape(badge)}</span>' for badge, tone in badges.items() if badge
    )
    below = "".join(f'<span class="ll-detail">{escape(detail)}</span>' for detail in details if detail)
    st.html(
        f'<div class="ll-row{" ll-muted" if muted else ""}"><span class="ll-rank">{rank}</span>'
        f'<span><bdi class="ll-name">{_html(name)}</bdi>{marks}</span>'
        f'<div class="{"ll-bar" if value else ""}"><div style="width: {fill:.0%}"></div></div>'
        f'<span class="ll-value">{escape(value)}</span>{below}</div>'
    )


def entry(name: Name, detail: str) -> None:
    st.html(
        f'<div class="ll-entry"><bdi class="ll-name">{_html(name)}</bdi>'
        f'<div class="ll-detail">{escape(detail)}</div></div>'
    )


def example(pair: Name, fit: str, wrong: bool = False, odd: bool = False) -> str:
    """An example pair as HTML, for a place that is filled later."""
    mark = '<span class="ll-badge ll-bad">odd one out</span>' if odd else ""
    return (
        f'<div><bdi class="ll-{"wrong" if wrong else "reference"}">{_html(pair)}</bdi>{mark}'
        f'<div class="ll-detail">{escape(fit)}</div></div>'
    )


def definitions(rows: Mapping[str, Name]) -> None:
    items = "".join(
        f"<dt><bdi>{escape(term)}</bdi></dt><dd>{_html(value)}</dd>" for term, value in rows.items()
    )
    st.html(f'<dl class="ll-definitions">{items}</dl>')
