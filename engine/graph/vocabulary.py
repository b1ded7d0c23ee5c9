"""Identifiers and labels, and finding one from what a person typed."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from urllib.parse import unquote

import numpy as np
import pandas as pd
from rapidfuzz import fuzz, process

from ..errors import LinkLensError

_STROKED = {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"}


def tidy(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip()


def default_label(identifier: str) -> str:
    """An IRI's decoded local name; any other identifier is its own label."""
    if not identifier.startswith(("http://", "https://")):
        return identifier
    # DBpedia's local names may hold a slash, as in resource/AC/DC.
    _, is_resource, local = identifier.partition("/resource/")
    if not is_resource:
        local = identifier.rstrip("/#").replace("#", "/").rpartition("/")[2]
    return tidy(unquote(local).replace("_", " ")) or identifier


def did_you_mean(name: str, choices: Iterable[str], otherwise: str) -> str:
    close = process.extract(name, list(choices), scorer=fuzz.ratio, processor=fold, limit=3, score_cutoff=60)
    return f"Did you mean {' or '.join(repr(choice) for choice, _, _ in close)}?" if close else otherwise


class Vocabulary:
    """The entities, or the relations, of one graph. A position in it is the number that tensors use."""

    def __init__(self, kind: str, ids: Sequence[str], labels: Sequence[str]) -> None:
        self.kind = kind
        self.ids = ids
        self.labels = labels

    @classmethod
    def numbered(cls, kind: str, ids: Iterable[str], labels: Mapping[str, str], salt: str) -> "Vocabulary":
        """Number by a hash of the identifier.

        Benchmarks list partners on matching rows or under matching ids, so numbering by file order or by
        sorting would let a tie broken by position leak the answer. Each side of a pair has its own salt.
        """
        unique = np.array(sorted(set(ids)), dtype=object)
        hashes = pd.util.hash_array(unique, hash_key=salt.ljust(16), categorize=False)
        ordered = unique[np.argsort(hashes, kind="stable")].tolist()
        return cls(kind, ordered, [labels.get(name) or default_label(name) for name in ordered])

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def number_of(self) -> dict[str, int]:
        return {identifier: number for number, identifier in enumerate(self.ids)}

    def matches(self, name: str) -> list[int]:
        """The one item with this identifier, or else all that carry it as their label."""
        name = tidy(name)
        return [self.number_of[name]] if name in self.number_of else self._by_label.get(name, [])

    def find(self, name: str) -> int:
        found = self.matches(name)
        if len(found) == 1:
            return found[0]
        if found:
            some = ", ".join(repr(self.ids[number]) for number in found[:5])
            raise LinkLensError(f"{name!r} is the label of more than one {self.kind}. Use an id: {some}.")
        names = dict.fromkeys([*self.labels, *self.ids])
        hint = did_you_mean(name, names, otherwise="Give an id or a label from the model's graph.")
        raise LinkLensError(f"There is no {self.kind} called {name!r}. {hint}")

    def identify(self, name: str) -> str:
        return self.ids[self.find(name)]

    def label_of(self, identifier: str) -> str:
        """An identifier from elsewhere, such as a stored decision's, stands for itself."""
        return self.display(self.number_of[identifier]) if identifier in self.number_of else identifier

    def display(self, number: int) -> str:
        """The label, with the identifier added where the label alone is ambiguous."""
        label = self.labels[number]
        return label if len(self._by_label[label]) == 1 else f"{label} [{self.ids[number]}]"

    def search(self, text: str, limit: int) -> list[int]:
        """Labels that hold the text, whatever its case and accents, best first; else the nearest ones."""
        [wanted], folded = fold_all([text]), self._searchable
        place = np.strings.find(folded, wanted)
        holding = np.flatnonzero(place >= 0)
        holding = holding[
            np.lexsort((np.strings.str_len(folded[holding]), place[holding] > 0))[:limit]
        ].tolist()
        holding.sort(key=lambda number: self.labels[number] != tidy(text))
        by_id = [self.number_of[tidy(text)]] if tidy(text) in self.number_of else []
        if found := list(dict.fromkeys(by_id + holding)):
            return found[:limit]
        near = process.extract(wanted, folded.tolist(), scorer=fuzz.ratio, limit=limit, score_cutoff=60)
        return [int(number) for _, _, number in near]

    def prepare_search(self) -> None:
        """Among a million labels the first search takes seconds, better spent before a user has typed."""
        _ = self._searchable, self.number_of, self._by_label

    @cached_property
    def _by_label(self) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for number, label in enumerate(self.labels):
            numbers[label].append(number)
        return dict(numbers)

    @cached_property
    def _searchable(self) -> np.ndarray:
        return np.array(fold_all(self.labels), np.dtypes.StringDType())


def fold(text: str) -> str:
    """Without case, accents or typographic apostrophes."""
    letters = unicodedata.normalize("NFKD", text.strip().casefold().replace("’", "'").replace("ʼ", "'"))
    return letters if letters.isascii() else "".join(c for c in letters if not unicodedata.combining(c))


def fold_all(texts: Sequence[str]) -> list[str]:
    """As `fold`, but many at a time, and also without the strokes that Unicode does not count as accents."""
    joined = "\n".join(text.strip().replace("\n", " ") for text in texts)
    joined = unicodedata.normalize("NFKD", joined.casefold())
    for letter in set(joined):
        if (plain := _STROKED.get(letter) or fold(f"<{letter}>")[1:-1]) != letter:
            joined = joined.replace(letter, plain)
    return joined.split("\n") if texts else []
