"""The one exception that stands for a user's mistake, and the commonest checks for one."""

from collections.abc import Iterator
from contextlib import contextmanager


class LinkLensError(Exception):
    """Something the user can put right. The message is one line: the cause, then the remedy."""


def require_at_least(name: str, value: int | None, least: int) -> None:
    if value is not None and value < least:
        raise LinkLensError(f"--{name} cannot be {value}. Give {least} or more.")


@contextmanager
def memory_reported(remedy: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # torch raises a plain RuntimeError, in words that depend on the device.
        signs = ("can't allocate memory", "out of memory", "not enough memory", "bad_alloc")
        if isinstance(error, MemoryError) or any(sign in str(error) for sign in signs):
            raise LinkLensError(f"There is too little memory. {remedy}, or close other programs.") from error
        raise
