"""The signed cookie that says who has signed in."""

import hashlib
from collections.abc import Mapping
from functools import cache

from itsdangerous import BadData, URLSafeTimedSerializer

COOKIE = "linklens-pass"
SECONDS_VALID = 30 * 24 * 3600


def issue(name: str, password: str) -> str:
    return _signer(password).dumps(name)


def holder(cookies: Mapping[str, str], password: str) -> str | None:
    try:
        return str(_signer(password).loads(cookies.get(COOKIE, ""), max_age=SECONDS_VALID))
    except BadData:
        return None


@cache
def _signer(password: str) -> URLSafeTimedSerializer:
    """Keyed by the password alone: a pass outlives a restart, and a new password ends all the old ones."""
    key = hashlib.scrypt(password.encode(), salt=COOKIE.encode(), n=2**14, r=8, p=1)
    return URLSafeTimedSerializer(key, signer_kwargs={"digest_method": hashlib.sha256})
