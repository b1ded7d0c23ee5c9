"""The one check in front of the whole server: pages, their sockets, uploads and downloads."""

import asyncio
import hmac
import os
import time
import unicodedata
from html import escape
from importlib.resources import files
from string import Template
from urllib.parse import parse_qs, quote

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from linklens.engine import LinkLensError
from linklens.engine.api import for_page

from .passes import DAYS_VALID, SECONDS_VALID, Passes, cookie_name

PASSWORD = "LINKLENS_PASSWORD"
SIGN_OUT, PASS_ID, HEALTH = "/sign-out", "/pass-id", "/_stcore/health"  # under the base path
NAME_LENGTH, FORM_BYTES = 60, 4096
FIRST_DELAY, LONGEST_DELAY, SECONDS_TO_FORGET, MOST_WAITING = 0.5, 8.0, 120, 10
SIGNED_OUT = (
    f"You are signed out. A sign-in ends at Sign out in any tab, after {DAYS_VALID} days, "
    "or when the password is changed."
)


def configured_password() -> str:
    return os.environ.get(PASSWORD, "")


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
    def __init__(self, app: ASGIApp, password: str, read_only: bool, base: str = "") -> None:
        self.app, self.password, self.read_only, self.base = app, password, read_only, base
        self.guesses, self.passes = Guesses(password), Passes(password, base)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def uncached(message: Message) -> None:
            """Otherwise the Back button, after signing out, would show a page that cannot connect."""
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html"):
                    headers["cache-control"] = "no-store"
            await send(message)

        answer = await self._answer(scope, receive)
        await answer(scope, receive, uncached if self.password else send)

    async def _answer(self, scope: Scope, receive: Receive) -> ASGIApp:
        if scope["type"] == "lifespan" or scope["path"] == self.base + HEALTH:
            return self.app
        if scope["type"] == "websocket":
            return self._guarded_socket if self.password else self.app
        if not f"{scope['path']}/".startswith(f"{self.base}/"):
            return PlainTextResponse(f"LinkLens is at {self.base}/", 404)
        if self.password:
            request = Request(scope, receive)
            if scope["path"] == self.base + SIGN_OUT:
                return await self._sign_out(request)
            try:
                shown = await self.passes.valid(request.cookies)
            except LinkLensError as error:
                return PlainTextResponse(f"Your sign-in cannot be checked. {for_page(error)}", 503)
            if shown is None:
                return await self._sign_in(request)
            if scope["path"] == self.base + PASS_ID:
                return PlainTextResponse(shown.id)
        if self.read_only and scope["method"] == "PUT":
            return PlainTextResponse("This app is read-only, so it takes no uploads.", 403)
        return self.app

    async def _guarded_socket(self, scope: Scope, receive: Receive, send: Send) -> None:
        """A tab keeps its socket for days, so the pass is checked again before each click that it sends."""
        cookies, is_refused = HTTPConnection(scope).cookies, False

        async def guarded() -> Message:
            nonlocal is_refused
            message = await receive()
            if message["type"] == "websocket.receive" and not await self.passes.valid(cookies):
                is_refused = True
                return {"type": "websocket.disconnect", "code": WS_1008_POLICY_VIOLATION}
            return message

        try:
            is_refused = not await self.passes.valid(cookies)
        except LinkLensError:
            is_refused = True
        if not is_refused:
            await self.app(scope, guarded, send)
        if is_refused:
            await WebSocketClose(WS_1008_POLICY_VIOLATION)(scope, receive, send)

    async def _sign_out(self, request: Request) -> Response:
        response: Response = RedirectResponse(f"{self.base}/", 303)
        try:
            await self.passes.end(request.cookies)
        except LinkLensError as error:
            warning = "You are signed out, but a copy of your cookie would work again after a restart."
            response = PlainTextResponse(f"{warning} {for_page(error)}", 503)
        self._set_cookie(request, response, "ended")  # and not deleted, so that the form can say so
        return response

    async def _sign_in(self, request: Request) -> Response:
        """The form stands at the address that was asked for, so a deep link goes on to its view."""
        if request.method != "POST":
            return self._form(notice=SIGNED_OUT if cookie_name(self.base) in request.cookies else "")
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
        self._set_cookie(request, response, self.passes.issue(name), SECONDS_VALID)
        return response

    def _set_cookie(
        self, request: Request, response: Response, value: str, seconds: int | None = None
    ) -> None:
        is_https = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
        name, path = cookie_name(self.base), quote(self.base) or "/"
        response.set_cookie(name, value, seconds, path=path, secure=is_https, httponly=True)

    def _form(self, problem: str = "", name: str = "", status: int = 401, notice: str = "") -> Response:
        page = Template((files(__package__) / "sign-in.html").read_text("utf-8")).substitute(
            problem=escape(problem),
            notice=notice,
            name=escape(name),
            naming="hidden disabled" if self.read_only else "",
        )
        return HTMLResponse(page, status, {"X-Frame-Options": "DENY"})


def _comparable(password: str) -> bytes:
    return unicodedata.normalize("NFC", password).encode(errors="replace")
