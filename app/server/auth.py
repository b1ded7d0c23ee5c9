"""The one check in front of the whole server: pages, their sockets, uploads and downloads."""

import asyncio
import hashlib
import hmac
import os
import time
import unicodedata
from collections.abc import Mapping
from functools import cache
from html import escape
from importlib.resources import files
from string import Template
from urllib.parse import parse_qs, quote

from itsdangerous import BadData, URLSafeTimedSerializer
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

PASSWORD = "LINKLENS_PASSWORD"
COOKIE, SECONDS_VALID = "linklens-pass", 30 * 24 * 3600  # a pass is signed, and says who has signed in
NAME_LENGTH, FORM_BYTES = 60, 4096
FIRST_DELAY, LONGEST_DELAY, SECONDS_TO_FORGET, MOST_WAITING = 0.5, 8.0, 120, 10


def configured_password() -> str:
    return os.environ.get(PASSWORD, "")


def issue_pass(name: str, password: str) -> str:
    return _signer(password).dumps(name)


def pass_holder(cookies: Mapping[str, str], password: str) -> str | None:
    try:
        return str(_signer(password).loads(cookies.get(COOKIE, ""), max_age=SECONDS_VALID))
    except BadData:
        return None


@cache
def _signer(password: str) -> URLSafeTimedSerializer:
    """The key is the password alone, so a pass outlives a restart, and a new password ends them all."""
    key = hashlib.scrypt(password.encode(), salt=COOKIE.encode(), n=2**14, r=8, p=1)
    return URLSafeTimedSerializer(key, signer_kwargs={"digest_method": hashlib.sha256})


class Guesses:
    """Guesses at the password take turns, and each wrong one doubles the wait before the next.

    This holds for all visitors together: behind a proxy, an address tells nothing and is easily made up.
    """

    def __init__(self, password: str) -> None:
        self._password, self._turn = _comparable(password), asyncio.Lock()
        self._waiting, self._delay, self._last_wrong = 0, 0.0, 0.0

    @property
    def is_crowded(self) -> bool:
        return self._waiting >= MOST_WAITING

    async def is_right(self, guess: str) -> bool:
        self._waiting += 1
        try:
            async with self._turn:
                since = time.monotonic() - self._last_wrong
                await asyncio.sleep(max(0, self._delay - since))
                if hmac.compare_digest(_comparable(guess), self._password):
                    return True
                doubled = 2 * self._delay if since < SECONDS_TO_FORGET else 0
                self._delay = min(max(doubled, FIRST_DELAY), LONGEST_DELAY)
                self._last_wrong = time.monotonic()
                return False
        finally:
            self._waiting -= 1


class Gate:
    def __init__(self, app: ASGIApp, password: str, read_only: bool) -> None:
        self.app, self.password, self.read_only = app, password, read_only
        self.guesses = Guesses(password)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp = self.app
        if scope["type"] != "lifespan" and scope["path"] != "/_stcore/health":
            if self.password and pass_holder(HTTPConnection(scope).cookies, self.password) is None:
                is_page = scope["type"] == "http"
                answer = await self._sign_in(Request(scope, receive)) if is_page else WebSocketClose()
            elif self.password and scope["type"] == "http" and scope["path"] == "/sign-out":
                answer = RedirectResponse("/", 303)
                answer.delete_cookie(COOKIE)
            elif self.read_only and scope.get("method") == "PUT":
                answer = PlainTextResponse("This app is read-only, so it takes no uploads.", 403)

        async def uncached(message: Message) -> None:
            """Otherwise the Back button, after signing out, would show a page that cannot connect."""
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html"):
                    headers["cache-control"] = "no-store"
            await send(message)

        await answer(scope, receive, uncached if self.password else send)

    async def _sign_in(self, request: Request) -> Response:
        """The form stands at the address that was asked for, so a deep link goes on to its view."""
        if request.method != "POST":
            return self._form()
        body = b""
        async for block in request.stream():
            if len(body := body + block) > FORM_BYTES:
                return self._form("That is too long.", status=413)
        fields = {key: values[0] for key, values in parse_qs(body.decode(errors="replace")).items()}
        printable = filter(str.isprintable, unicodedata.normalize("NFC", fields.get("name", "")))
        name = " ".join("".join(printable).split())[:NAME_LENGTH]
        if not (name or self.read_only):
            return self._form("Give your name. Your decisions will carry it.")
        if self.guesses.is_crowded:
            return self._form("Too many passwords are being tried. Try again in a minute.", name, 429)
        if not await self.guesses.is_right(fields.get("password", "")):
            return self._form("That is not the password.", name)
        # With two slashes in front, it would be another site's address.
        path, query = "/" + quote(request.scope["path"].lstrip("/")), request.url.query
        response = RedirectResponse(f"{path}?{query}" if query else path, 303)
        is_https = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
        token = issue_pass(name, self.password)
        response.set_cookie(COOKIE, token, SECONDS_VALID, secure=is_https, httponly=True)
        return response

    def _form(self, problem: str = "", name: str = "", status: int = 401) -> Response:
        page = Template((files(__package__) / "sign-in.html").read_text("utf-8")).substitute(
            problem=escape(problem), name=escape(name), naming="hidden disabled" if self.read_only else ""
        )
        return HTMLResponse(page, status, {"X-Frame-Options": "DENY"})


def _comparable(password: str) -> bytes:
    return unicodedata.normalize("NFC", password).encode(errors="replace")
