"""Keeping an object's latest results."""

import weakref
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])


def cached(size: int) -> Callable[[Method], Method]:
    """As `lru_cache` for a method, but each object has a cache of its own, which is freed with it."""

    def decorate(method: Method) -> Method:
        name = f"_results_of_{method.__name__}"

        @wraps(method)
        def call(self: object, *arguments: object) -> object:
            if name not in vars(self):
                # A cycle would keep large tables alive until Python next looks for garbage.
                owner = weakref.ref(self)
                vars(self).setdefault(name, lru_cache(size)(lambda *given: method(owner(), *given)))
            return vars(self)[name](*arguments)

        return cast(Method, call)

    return decorate
