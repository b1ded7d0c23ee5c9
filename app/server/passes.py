"""A pass is a signed cookie that says who is in. It ends at Sign out, with age, or with its password."""

import hashlib
import secrets
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple
from urllib.parse import quote

import streamlit as st
from itsdangerous import BadData, URLSafeTimedSerializer
from starlette.concurrency import run_in_threadpool

from linklens.engine.api.workspace import sign_outs

DAYS_VALID = 30
SECONDS_VALID = DAYS_VALID * 24 * 3600


class Pass(NamedTuple):
    name: str
    id: str  # of this one sign-in


def base_path() -> str:
    """What all of the app's addresses start with: nothing, or such as `/links`."""
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


def cookie_name(base: str) -> str:
    """Apps under different base paths of one host each have their own."""
    return "linklens-pass" + quote(base, safe="")


def signed_pass(cookies: Mapping[str, str], password: str, base: str) -> Pass | None:
    """The pass, if it is genuine and not too old. Only `Passes` knows whether its holder has signed out."""
    try:
        return Pass(*_signer(password).loads(cookies.get(cookie_name(base), ""), max_age=SECONDS_VALID))
    except BadData:
        return None


class Passes:
    """The database is asked once about each pass, so those who are in stay in while it is down."""

    def __init__(self, password: str, base: str) -> None:
        self._password, self._base = password, base
        self._has_ended: dict[str, bool] = {}  # by id

    def issue(self, name: str) -> str:
        new = Pass(name, secrets.token_hex(16))
        self._has_ended[new.id] = False
        return _signer(self._password).dumps(new)

    async def valid(self, cookies: Mapping[str, str]) -> Pass | None:
        if (shown := signed_pass(cookies, self._password, self._base)) is None:
            return None
        if shown.id not in self._has_ended:
            self._has_ended.setdefault(shown.id, await run_in_threadpool(sign_outs.is_recorded, shown.id))
        return None if self._has_ended[shown.id] else shown

    async def end(self, cookies: Mapping[str, str]) -> None:
        shown = signed_pass(cookies, self._password, self._base)
        if shown and not self._has_ended.get(shown.id):
            self._has_ended[shown.id] = True
            await run_in_threadpool(sign_outs.record, shown.id)


@cache
def _signer(password: str) -> URLSafeTimedSerializer:
    """The key is the password alone, so a pass outlives a restart, and a new password ends them all."""
    key = hashlib.scrypt(password.encode(), salt=b"linklens-sign-in", n=2**14, r=8, p=1)
    return URLSafeTimedSerializer(key, signer_kwargs={"digest_method": hashlib.sha256})
