"""Keeping an object's latest results."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar
from weakref import WeakMethod

Result = TypeVar("Result")


def cached(method: Callable[..., Result], size: int) -> Callable[..., Result]:
    """As `lru_cache`, for an object that keeps the cache of its own method.

    The method is held weakly. A cycle would keep large tables alive until Python next looks for garbage.
    """
    weak: Callable[[], Any] = WeakMethod(method)
    return lru_cache(size)(lambda *arguments: weak()(*arguments))
