"""Identifiers as the exchange formats want them: as IRIs, and as CURIEs."""

import os
import re
from collections.abc import Iterable, Mapping
from itertools import count
from urllib.parse import quote, unquote

OBO_BASE = "http://purl.obolibrary.org/obo/"
# For a graph whose identifiers are no IRIs. The domain is reserved, so it never leads anywhere.
_MADE_UP = "https://linklens.invalid/"
_IRI = re.compile(r"[a-zA-Z][\w+.-]*://[^/?#\s]+/|urn:[\w-]+:")
# Not with a prefix that an SSSOM file has for something else.
_CURIE = re.compile(
    r"(?!(?:https?|owl|rdfs?|semapv|skos|sssom|linklens|source\d*|target\d*):)([A-Za-z_][\w.-]*):(?=[^\s/])",
    re.ASCII,
)
_NOT_IN_AN_IRI = re.compile(r'[\x00-\x20\x7f-\x9f<>"{}|^`\\\[\]]|%(?![0-9A-Fa-f]{2})')
# The reference SSSOM library drops a row whose id holds one of these, and says nothing.
_NOT_IN_A_CURIE = re.compile(r"[^\x00-\x7f]|:")


def dataset_iri(dataset: str) -> str:
    return f"{_MADE_UP}{quote(dataset, safe='')}/"


def readings(iri: str) -> list[str]:
    """The identifiers that an IRI or a CURIE may stand for, the likeliest first."""
    if own := re.fullmatch(rf"{re.escape(_MADE_UP)}[^/]*/(?:source|target|prefix/([^/]+))/(.*)", iri):
        name = f"{own[1]}:{own[2]}" if own[1] else own[2]
        return [unquote(name), name]
    # The same term is HP:0000118 in an OBO file and .../obo/HP_0000118 in an OWL file.
    if term := re.fullmatch(rf"{re.escape(OBO_BASE)}([A-Za-z]\w*?)_(\w+)", iri):
        return [iri, f"{term[1]}:{term[2]}"]
    if term := re.fullmatch(r"([A-Za-z]\w*):(\w+)", iri):
        return [iri, f"{OBO_BASE}{term[1]}_{term[2]}"]
    return [iri, unquote(iri)]


class Namespace:
    """The IRIs and CURIEs of one graph's entities. Each CURIE expands to its entity's IRI."""

    def __init__(
        self, dataset: str, side: str, ids: Iterable[str], known: Mapping[str, str] | None = None
    ) -> None:
        """`known` has what the prefixes of its ids stand for, where its file said so."""
        self.side, self._dataset, self._known, self._ids = side, dataset_iri(dataset), known or {}, set(ids)
        by_host: dict[str, list[str]] = {}
        for name in self._ids:
            if start := _IRI.match(name):
                by_host.setdefault(start[0], []).append(name)
        self._bases = {host: _shared_base(host, names) for host, names in by_host.items()}
        self.prefixes: dict[str, str] = {}  # by base: those that `curie` has used
        self.encoded: set[str] = set()  # the ids that `curie` has had to change

    def iri(self, name: str) -> str:
        _, base, local = self._parts(name)
        body, mark, fragment = _encoded(_NOT_IN_AN_IRI, base + local).partition("#")
        return body + mark + fragment.replace("#", "%23")

    def curie(self, name: str) -> str:
        prefix, base, _ = self._parts(name)
        if base not in self.prefixes:
            stem = prefix or self.side
            offers = (f"{stem}{number if number > 1 else ''}" for number in count(1))
            self.prefixes[base] = next(offer for offer in offers if offer not in self.prefixes.values())
        local = _encoded(_NOT_IN_A_CURIE, self.iri(name).removeprefix(base))
        if not name.endswith(local):
            self.encoded.add(name)
        return f"{self.prefixes[base]}:{local}"

    def _parts(self, name: str) -> tuple[str, str, str]:
        """The prefix that the id has already, if any; the base of its IRI; and the rest."""
        if start := _IRI.match(name):
            base = self._bases.get(start[0], start[0])
            return "", base, name.removeprefix(base)
        prefix = found[1] if (found := _CURIE.match(name)) else ""
        local = name[len(prefix) + 1 :] if prefix else name
        if unquote(name) != name and unquote(name) in self._ids:  # both `a b` and `a%20b` are ids
            local = local.replace("%", "%25")
        made_up = f"{self._dataset}prefix/{prefix}/" if prefix else f"{self._dataset}{self.side}/"
        return prefix, self._known.get(prefix, made_up), local


def _encoded(characters: re.Pattern[str], text: str) -> str:
    return characters.sub(lambda found: quote(found[0], safe=""), text)


def _shared_base(host: str, names: list[str]) -> str:
    shared = os.path.commonprefix([name[len(host) : -1] for name in names])  # noqa: RUF071
    return host + (re.match(r"[\w./#-]*[/#]|", shared, re.ASCII) or [""])[0]
