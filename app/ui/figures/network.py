"""Showing a figure in the page, and hearing its clicks.

pyvis's own HTML fetches from a CDN and can write tooltips as markup, so only its data and script are used.
"""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import streamlit as st

from .figure import Click, Figure

HTML = """
<figure>
  <div class="scroller"><div class="frame" role="img"></div></div>
  <figcaption><div class="legend"></div><div class="caption"></div><button>Save image</button></figcaption>
</figure>"""


@cache
def style() -> str:
    return (files(__package__) / "network.css").read_text(encoding="utf-8")


@cache
def script() -> str:
    """A module that defines and exports `drawFigure`."""
    library = (files("pyvis") / "lib/vis-9.1.2/vis-network.min.js").read_text(encoding="utf-8")
    drawing = (files(__package__) / "network.js").read_text(encoding="utf-8")
    return f"const vis = {{}};\n(function (exports, module) {{\n{library}\n}})(vis, {{}});\n{drawing}"


def show(figure: Figure, key: str, on_click: Callable[[Click], None] = lambda click: None) -> None:
    _component()(
        data=figure.drawing(), key=key, on_clicked_change=lambda: on_click(st.session_state[key]["clicked"])
    )


@cache
def _component() -> Any:
    return st.components.v2.component("network", html=HTML, css=style(), js=script())
