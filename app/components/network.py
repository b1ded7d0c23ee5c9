"""Showing a pyvis network in the page.

pyvis's own HTML fetches from a CDN and can write tooltips as markup, so only its data and script are used.
"""

from functools import cache
from importlib.resources import files
from typing import Any

import streamlit as st
from pyvis.network import Network

_CSS = """
.frame { position: relative; border: 1px solid var(--st-border-color); border-radius: var(--st-base-radius); }
.vis-network { outline: none; }
.vis-tooltip {
  position: absolute; visibility: hidden; z-index: 5; max-width: 28rem; padding: 0.4rem 0.6rem;
  pointer-events: none; white-space: pre-line; font-size: 0.85rem; border-radius: 0.4rem;
  background: var(--st-secondary-background-color); border: 1px solid var(--st-border-color);
}
"""


@cache
def _component() -> Any:
    library = (files("pyvis") / "lib/vis-9.1.2/vis-network.min.js").read_text(encoding="utf-8")
    drawing = (files(__package__) / "network.js").read_text(encoding="utf-8")
    script = f"const vis = {{}};\n(function (exports, module) {{\n{library}\n}})(vis, {{}});\n{drawing}"
    return st.components.v2.component(
        "network", html='<div class="frame" role="img"></div>', css=_CSS, js=script
    )


def show(network: Network, height: int, description: str) -> None:
    _component()(
        data={"nodes": network.nodes, "edges": network.edges, "height": height, "description": description}
    )
