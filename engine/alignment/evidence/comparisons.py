"""All the respects in which two described entities are compared, and the candidates that are worth it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...graph.edges import NONE
from ...graph.graph import GraphPair, Numbers, Vectors
from ..inverted_index import sharing_terms
from ..pairs import distinct, paired, without_repeats
from .fields import Field
from .lexicon import Lexicon
from .likeness import AllText, Comparison, Documents, NameLikeness
from .names import NameIndex
from .values import NOTHING, Hidden, Values

NAMES, ALL_TEXT = "names", "all text"
SHORTLIST = 20
MAX_LEAD = 0.3


class Feature(NamedTuple):
    respect: str  # such as the names, or one field
    name: str

    def __str__(self) -> str:
        return f"{self.respect}: {self.name}"


class RunnersUp(NamedTuple):
    """In each respect, each entity's most alike candidate, and the likeness of that one and of the next."""

    best: Numbers  # [entities, respects]
    likeness: Vectors  # [entities, respects, 2]

    @classmethod
    def among(cls, pairs: Numbers, likeness: Vectors, num_entities: int) -> "RunnersUp":
        """likeness: [pairs, respects]"""
        best = np.full((likeness.shape[1], num_entities), NONE)
        top = np.zeros((likeness.shape[1], 2, num_entities), np.float32)
        given, candidates = pairs.T.ravel(), pairs.T[::-1].ravel()
        for values, own_best, (first, second) in zip(likeness.T, best, top, strict=True):
            values = np.tile(np.nan_to_num(values), 2)
            np.maximum.at(first, given, values)
            is_best = values == first[given]
            own_best[given[is_best]] = candidates[is_best]
            np.maximum.at(second, given, values * (candidates != own_best[given]))
        return cls(best.T, top.transpose(2, 0, 1))

    def leads(self, pairs: Numbers, likeness: Vectors, side: int) -> Vectors:
        """[pairs, respects]: by how much a pair is ahead of its entity's best other candidate."""
        given, is_best = pairs[:, side], self.best[pairs[:, side]] == pairs[:, 1 - side, None]
        runner_up = np.where(is_best, self.likeness[given, :, 1], self.likeness[given, :, 0])
        return (likeness - runner_up).clip(-MAX_LEAD, MAX_LEAD)


@dataclass(frozen=True, eq=False)
class Comparisons:
    """All that can be said of a pair before anything is matched. Its tables are built on first use."""

    values: Values
    names: NameIndex | None
    has_meanings: bool
    fields: Sequence[Field] = ()

    @classmethod
    def of(
        cls, pair: GraphPair, names: NameIndex | None, has_meanings: bool, fields: Sequence[Field] = ()
    ) -> "Comparisons":
        return cls(Values(pair, names.texts if names else ()), names, has_meanings, fields)

    @cached_property
    def by_respect(self) -> dict[str, Comparison]:
        found: dict[str, Comparison] = {NAMES: self._name_likeness} if self.names else {}
        if len(self.values.table):
            found[ALL_TEXT] = self._all_text
        return found | {respect_of(field): field.comparison(self.values) for field in self.fields}

    @cached_property
    def lexicon(self) -> Lexicon | None:
        return Lexicon(self.values, self.names, self._all_text.documents) if self.names else None

    @cached_property
    def defaults(self) -> dict[Feature, float]:
        return {
            Feature(respect, name): weight
            for respect, comparison in self.by_respect.items()
            for name, weight in comparison.defaults.items()
        }

    @cached_property
    def main_columns(self) -> Numbers:
        """Where each respect's main likeness stands among the features."""
        return np.cumsum([0, *(len(each.defaults) for each in self.by_respect.values())])[:-1]

    @cached_property
    def text_width(self) -> int:
        """The features of the names and of all the text, which stand before those of the fields."""
        return sum(feature.respect in (NAMES, ALL_TEXT) for feature in self.defaults)

    def features(self, pairs: Numbers, hidden: Hidden) -> Vectors:
        features = np.column_stack([each.features(pairs, hidden) for each in self.by_respect.values()])
        # One missing value is no disagreement, but a blank record is like no other.
        features[np.isnan(features).all(axis=1), : self.text_width] = 0
        return features

    def shortlists(self, given: Numbers, among: Numbers, size: int) -> Numbers:
        """[given, size]: those that share the rarest terms, of all the text and of the names by turns."""
        found = [_sharing(self._all_text.documents, given, among, size)]
        if self.names:
            owners = self.names.owners
            ours, theirs = (np.flatnonzero(np.isin(owners, entities)) for entities in (given, among))
            names, places = _sharing(self._name_likeness.documents, ours, theirs, size)
            found.append((owners[names], places))
        # Where too few share a term, any others fill the list.
        fillers = among[(given[:, None] * size + np.arange(size)) % len(among)]
        found.append((np.column_stack([given.repeat(size), fillers.ravel()]), np.full(fillers.size, size)))
        pairs, places = map(np.concatenate, zip(*found, strict=True))
        pairs = without_repeats(pairs[places.argsort(kind="stable")])
        pairs = pairs[pairs[:, 0].argsort(kind="stable")]
        return pairs[np.searchsorted(pairs[:, 0], given)[:, None] + np.arange(size), 1]

    def candidate_pairs(self, sides: Sequence[Numbers]) -> Numbers:
        lists = (
            paired(given, self.shortlists(given, among, min(SHORTLIST, len(among))))
            for given, among in (sides, sides[::-1])
        )
        return distinct(*lists)

    @cached_property
    def _all_text(self) -> AllText:
        return AllText(self.values, self.names)

    @cached_property
    def _name_likeness(self) -> NameLikeness:
        assert self.names
        return NameLikeness(self.values, self.names, self.has_meanings)


def respect_of(field: Field) -> str:
    """It is set apart from the other respects, since a column may be called "names"."""
    return f"field {field.source}"


def _sharing(documents: Documents, given: Numbers, among: Numbers, size: int) -> tuple[Numbers, Numbers]:
    """Pairs of documents that share rare terms, and each pair's place on its list."""
    ours, theirs = (
        sparse.hstack([documents.table(terms, some, NOTHING) for terms in ("spelling", "words")], "csr")
        for some in (given, among)
    )
    query, row = sharing_terms(ours, theirs, size)[0].T
    return np.column_stack([given[query], among[row]]), np.arange(len(query)) - np.searchsorted(query, query)
