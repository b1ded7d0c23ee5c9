"""What the server runs: the pages, behind the gate."""

import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware

from linklens.app import access
from linklens.app.gate import Gate


@asynccontextmanager
async def opening_a_browser(_: st.App) -> AsyncIterator[dict[str, object]]:
    if not st.get_option("server.headless"):
        host = st.get_option("server.address")
        url = f"http://{f'[{host}]' if ':' in host else host}:{st.get_option('server.port')}"
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    yield {}


gate = Middleware(Gate, access.password(), access.is_read_only())
app = st.App("main.py", lifespan=opening_a_browser, middleware=[gate])
