"""What the server runs: the pages, behind the gate."""

import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware

from linklens.app.server.auth import Gate, configured_password
from linklens.app.server.passes import base_path
from linklens.app.ui import main
from linklens.engine.api.workspace import is_read_only


@asynccontextmanager
async def opening_a_browser(_: st.App) -> AsyncIterator[dict[str, object]]:
    if not st.get_option("server.headless"):
        host = st.get_option("server.address")
        url = f"http://{f'[{host}]' if ':' in host else host}:{st.get_option('server.port')}{base_path()}/"
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    yield {}


gate = Middleware(Gate, configured_password(), is_read_only(), base_path())
# Given a script in place of a function, Streamlit would serve the pages/ beside it without their frame.
app = st.App(main.show, lifespan=opening_a_browser, middleware=[gate])
