"""What the app keeps for its users, and whether they may change it.

Every call that writes to the workspace for a page checks `require_permission` first. The calls in
`engine.__all__` are for programs and commands, which act for the workspace's owner, so they do not check.
"""

import os

from ...errors import LinkLensError

READ_ONLY = "LINKLENS_READ_ONLY"


def is_read_only() -> bool:
    return os.environ.get(READ_ONLY) == "1"


def require_permission() -> None:
    """A disabled button is no guard, because a browser can send its click all the same."""
    if is_read_only():
        raise LinkLensError("This app is read-only, so it stores nothing.")
