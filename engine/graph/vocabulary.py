"""Identifiers with their names, and finding one from what a person typed."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from urllib.parse import unquote

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from ..errors import LinkLensError
from .attributes import AUXILIARY, NAMELESS, Descriptions

TYPES_NAMED = 8
_UNDECODED = re.compile(r"[\udc80-\udcff]+")
_STROKED = {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"}


def tidy(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip()


def decoded(name: str) -> str:
    """An argument or a file's name as text. Bytes that Python's locale could not decode are read as UTF-8."""
    return _UNDECODED.sub(lambda run: run[0].encode(errors="surrogateescape").decode(errors="replace"), name)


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


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary:
    """The entities, or the relations, of one graph. A position in it is the number that tensors use."""

    kind: str
    ids: Sequence[str]
    labels: Sequence[str]
    descriptions: Descriptions = field(default_factory=Descriptions)
    prefixes: Mapping[str, str] = field(default_factory=dict)  # what the prefix of an id such as HP:1 means

    @classmethod
    def numbered(
        cls,
        kind: str,
        ids: Iterable[str],
        labels: Mapping[str, str],
        salt: str,
        descriptions: Descriptions | None = None,
    ) -> "Vocabulary":
        """Number by a hash of the identifier, with the auxiliary entities after all others.

        Benchmarks list partners on matching rows or under matching ids, so numbering by file order or by
        sorting would let a tie broken by position leak the answer. Each side of a pair has its own salt.
        """
        descriptions = descriptions or Descriptions()
        unique = pd.Index(sorted(set(ids)), dtype=object)
        hashes = pd.util.hash_array(unique.to_numpy(), hash_key=salt.ljust(16), categorize=False)
        ordered = unique[np.lexsort((hashes, unique.isin(descriptions.marked(AUXILIARY))))]
        listed = ordered.tolist()
        named = [labels.get(name) or default_label(name) for name in listed]
        return cls(kind, listed, named, descriptions.numbered(ordered.get_indexer))

    def take(self, numbers: NDArray[np.int64]) -> "Vocabulary":
        """A vocabulary of those items alone, numbered in that order."""
        ids, labels = ([column[at] for at in numbers] for column in (self.ids, self.labels))
        descriptions = self.descriptions.numbered(pd.Index(numbers).get_indexer)
        return replace(self, ids=ids, labels=labels, descriptions=descriptions)

    def extended(self, ids: Iterable[str]) -> "Vocabulary":
        """The vocabulary with those of the ids that it lacks added, and numbered last."""
        new = sorted(set(ids).difference(self.number_of))
        if not new:
            return self
        return replace(self, ids=[*self.ids, *new], labels=[*self.labels, *map(default_label, new)])

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def number_of(self) -> dict[str, int]:
        return {identifier: number for number, identifier in enumerate(self.ids)}

    @cached_property
    def matchable(self) -> "Vocabulary":
        """The entities that matching offers. They come first, so they keep their numbers."""
        auxiliary = len(self.descriptions.marked(AUXILIARY))
        return self.take(np.arange(len(self) - auxiliary)) if auxiliary else self

    @cached_property
    def telling_labels(self) -> Sequence[str]:
        """The labels as evidence: one that only repeats an id gives way to another name, or else is empty."""
        labels, others = list(self.labels), self.descriptions.names
        stand_ins = others[~others.index.duplicated()].to_dict()
        for number in self.descriptions.marked(NAMELESS):
            labels[number] = stand_ins.get(number, "")
        return labels

    @cached_property
    def type_names(self) -> list[str]:
        return sorted(self.descriptions.types.unique(), key=fold)

    def of_type(self, name: str) -> NDArray[np.bool_]:
        """Which items have the type, whatever the letter case in which it is given."""
        names = self.type_names
        wanted = [name] if name in names else [own for own in names if fold(own) == fold(name)]
        if not wanted:
            hint = f"Use {' or '.join(names[:TYPES_NAMED])}." if names else "Its entities have no types."
            raise LinkLensError(f"The graph has no type called {name!r}.", did_you_mean(name, names, hint))
        return self._having(wanted)

    def typed_like(self, seen: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Which items share a type with one of these. An item without a type may be of any."""
        types = self.descriptions.types
        if not (len(types) and len(seen)):
            return np.ones(len(self), bool)
        return self._having(types[types.index.isin(seen)].unique()) | ~self._having(self.type_names)

    def _having(self, wanted: Iterable[str]) -> NDArray[np.bool_]:
        types, having = self.descriptions.types, np.zeros(len(self), bool)
        having[types.index[types.isin(wanted).to_numpy(bool)].to_numpy(np.int64)] = True
        return having

    def matches(self, name: str) -> list[int]:
        """The one item with this identifier, else all with this label, else all with this other name."""
        name = tidy(decoded(name))
        if name in self.number_of:
            return [self.number_of[name]]
        return self._by_label.get(name) or self._by_other_name.get(name, [])

    def find(self, name: str) -> int:
        name = decoded(name)
        found = self.matches(name)
        if len(found) == 1:
            return found[0]
        if found:
            some = ", ".join(repr(self.ids[number]) for number in found[:5])
            raise LinkLensError(f"{name!r} is the label of more than one {self.kind}.", f"Use an id: {some}.")
        if holding := self._holding(name, 3):
            hint = f"Did you mean {' or '.join(repr(self.labels[number]) for number in holding)}?"
        else:
            names = dict.fromkeys([*self.labels, *self.ids])
            hint = did_you_mean(name, names, otherwise="Give an id or a label from the model's graph.")
        raise LinkLensError(f"There is no {self.kind} called {name!r}.", hint)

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
        """The items that have the text in any of their names, best first; else those spelt most like it."""
        by_id = [self.number_of[tidy(text)]] if tidy(text) in self.number_of else []
        if found := list(dict.fromkeys(by_id + self._holding(text, limit))):
            return found[:limit]
        [wanted], (folded, owners) = fold_all([text]), self._searchable
        near = process.extract(wanted, folded.tolist(), scorer=fuzz.ratio, limit=limit, score_cutoff=60)
        return list(dict.fromkeys(int(owners[row]) for _, _, row in near))

    def alphabetical(self) -> list[int]:
        return sorted(range(len(self)), key=lambda number: fold(self.labels[number]))

    def prepare_search(self) -> None:
        """Among a million labels the first search takes seconds, better spent before a user has typed."""
        _ = self._searchable, self.number_of, self._by_label

    def _holding(self, text: str, limit: int) -> list[int]:
        """The items with a name that holds each word of the text, whatever its case and accents."""
        [wanted], (folded, owners) = fold_all([text]), self._searchable
        first, *others = sorted(wanted.split(), key=len, reverse=True) or [""]
        place = np.strings.find(folded, first)
        rows = np.flatnonzero(place >= 0)
        for word in others:
            rows = rows[np.strings.find(folded[rows], word) >= 0]
        place = np.strings.find(folded[rows], wanted) if others else place[rows]
        best = pd.unique(owners[rows[np.lexsort((np.strings.str_len(folded)[rows], place > 0, place < 0))]])
        return sorted(best[:limit].tolist(), key=lambda number: self.labels[number] != tidy(text))

    @cached_property
    def _by_label(self) -> dict[str, list[int]]:
        return _by_name(enumerate(self.labels))

    @cached_property
    def _by_other_name(self) -> dict[str, list[int]]:
        names = self.descriptions.names
        return _by_name(zip(names.index.tolist(), names.tolist(), strict=True))

    @cached_property
    def _searchable(self) -> tuple[np.ndarray, NDArray[np.int64]]:
        """Every name, folded, and whose it is."""
        others = self.descriptions.names
        folded = np.array(fold_all([*self.labels, *others.tolist()]), np.dtypes.StringDType())
        return folded, np.append(np.arange(len(self)), others.index.to_numpy(np.int64))


def _by_name(named: Iterable[tuple[int, str]]) -> dict[str, list[int]]:
    numbers = defaultdict(list)
    for number, name in named:
        numbers[name].append(number)
    return dict(numbers)


def fold(text: str) -> str:
    """The text without case, accents or typographic apostrophes."""
    letters = unicodedata.normalize("NFKD", text.strip().casefold().replace("’", "'").replace("ʼ", "'"))
    return letters if letters.isascii() else "".join(c for c in letters if not unicodedata.combining(c))


def fold_all(texts: Sequence[str]) -> list[str]:
    """Fold many texts at once, and also drop the strokes that Unicode does not count as accents."""
    joined = "\n".join(text.strip().replace("\n", " ") for text in texts)
    joined = unicodedata.normalize("NFKD", joined.casefold())
    for letter in set(joined):
        if (plain := _STROKED.get(letter) or fold(f"<{letter}>")[1:-1]) != letter:
            joined = joined.replace(letter, plain)
    return joined.split("\n") if texts else []
