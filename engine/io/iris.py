"""Identifiers as the exchange formats want them: as IRIs, and as CURIEs."""

import os
import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

# For a graph whose identifiers are no IRIs. The domain is reserved, so it never leads anywhere.
_MADE_UP = "https://linklens.invalid/"
_IRI = re.compile(r"[a-zA-Z][\w+.-]*://[^/?#\s]+/|urn:[\w-]+:")
_NOT_IN_AN_IRI = re.compile(r'[\x00-\x20\x7f-\x9f<>"{}|^`\\\[\]]|%(?![0-9A-Fa-f]{2})')


def dataset_iri(dataset: str) -> str:
    return f"{_MADE_UP}{quote(dataset, safe='')}/"


def readings(iri: str) -> list[str]:
    """The identifiers that it may stand for, the likeliest first."""
    own = re.fullmatch(rf"{re.escape(_MADE_UP)}[^/]*/(?:source|target)/(.*)", iri)
    return [unquote(own[1])] if own else [iri, unquote(iri)]


class Namespace:
    """One graph's."""

    def __init__(self, dataset: str, side: str, ids: Iterable[str]) -> None:
        self.side, self._made_up = side, f"{dataset_iri(dataset)}{side}/"
        by_host: dict[str, list[str]] = {}
        for name in ids:
            if start := _IRI.match(name):
                by_host.setdefault(start[0], []).append(name)
        self._bases = {host: _shared_base(host, names) for host, names in by_host.items()}
        self.prefixes: dict[str, str] = {}  # by base: those that `curie` has used

    def iri(self, name: str) -> str:
        if not _IRI.match(name):
            return self._made_up + quote(name, safe="")
        body, mark, fragment = _NOT_IN_AN_IRI.sub(lambda found: quote(found[0]), name).partition("#")
        return body + mark + fragment.replace("#", "%23")

    def curie(self, name: str) -> str:
        """Percent-encoded: the reference SSSOM library drops a row whose id holds Chinese or a colon."""
        start = _IRI.match(name)
        base = self._bases[start[0]] if start else self._made_up
        prefix = self.prefixes.setdefault(
            base, f"{self.side}{len(self.prefixes) + 1 if self.prefixes else ''}"
        )
        return f"{prefix}:{quote(name.removeprefix(base) if start else name, safe='')}"


def _shared_base(host: str, names: list[str]) -> str:
    shared = os.path.commonprefix([name[len(host) : -1] for name in names])  # noqa: RUF071
    return host + (re.match(r"[\w./#-]*[/#]|", shared, re.ASCII) or [""])[0]
