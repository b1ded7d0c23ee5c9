"""What the path network knows of an entity: its types, its numbers and dates, and its relations."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from ...graph.attributes import Attribute
from ...graph.edges import inverse
from ...graph.graph import Numbers, Vectors
from ...graph.vocabulary import Vocabulary

TYPE, NUMBER = "type: ", "number: "
MAX_TYPES, MAX_NUMBERS = 100, 20  # the most common ones
MIN_ENTITIES = 5  # that have it. A rarer one would only tell those entities apart.
KNOTS = 12


@dataclass(frozen=True)
class Traits:
    """A type is one column. A number has a column for each knot, and is shared between the two nearest."""

    names: Sequence[str]  # the types, then the numbers
    knots: Vectors  # [numbers, KNOTS]: quantiles of the training graph's values
    table: sparse.csr_array  # [entities, columns]

    @classmethod
    def learn(cls, entities: Vocabulary) -> Self:
        described = entities.descriptions
        numbers = {name: _numbers(own) for name, own in described.attributes.items() if own.kind != "text"}
        types = _common(Counter(described.types), MAX_TYPES)
        measured = _common({name: len(values) for name, values in numbers.items()}, MAX_NUMBERS)
        knots = [np.quantile(numbers[name], np.linspace(0, 1, KNOTS)) for name in measured]
        names = [*(TYPE + name for name in types), *(NUMBER + name for name in measured)]
        return cls.of(entities, names, np.array(knots, np.float32).reshape(-1, KNOTS))

    @classmethod
    def of(cls, entities: Vocabulary, names: Sequence[str], knots: Vectors) -> Self:
        described, num_types = entities.descriptions, len(names) - len(knots)
        place_of = {name: at for at, name in enumerate(names)}
        column = (TYPE + described.types).map(place_of).fillna(-1).to_numpy(np.int64)
        cells = [(np.ones((column >= 0).sum()), described.types.index[column >= 0], column[column >= 0])]
        for at, (name, own) in enumerate(zip(names[num_types:], knots, strict=True)):
            values = _numbers(described.attributes[name.removeprefix(NUMBER)])
            place = np.interp(values.astype(np.float32), own, np.arange(KNOTS))
            lower = place.astype(np.int64).clip(max=KNOTS - 2)
            column, share = num_types + at * KNOTS + lower, place - lower
            cells += [(1 - share, values.index, column), (share, values.index, column + 1)]
        weights, owners, columns = map(np.concatenate, zip(*cells, strict=True))
        shape = len(entities), num_types + knots.size
        return cls(names, knots, sparse.csr_array((weights, (owners.astype(np.int64), columns)), shape))

    def likeness(self, first: Numbers, second: Numbers) -> Vectors:
        """Of each pair: -2 if they have nothing in common, and more for a shared type or a close number."""
        if not self.names:
            return np.zeros(len(first), np.float32)
        shared = (self.table[first] * self.table[second]).sum(axis=1)
        return (4 * shared / np.sqrt(max(len(self.knots), 1)) - 2).astype(np.float32)


def num_features(traits: Traits, num_relations: int) -> int:
    return traits.table.shape[1] + 1 + num_relations


def features_of(counts: sparse.csr_array, traits: sparse.csr_array) -> sparse.csr_array:
    """counts: [entities, relations]. The relations come last, since a later graph may have more of them."""
    degree = sparse.csr_array(np.log1p(counts.sum(axis=1))[:, None] / 5)
    return sparse.hstack([_shortened(traits), degree, _shortened(counts.log1p())], "csr", np.float32)


def times_an_answer(counts: sparse.csr_array, asked: Numbers) -> Vectors:
    """[questions, entities], logged."""
    return counts[:, inverse(asked)].T.log1p().toarray(order="C")


def _shortened(table: sparse.csr_array) -> sparse.csr_array:
    """No row is left longer than one, so an entity with many features does not outweigh the rest."""
    scale = 1 / np.sqrt(table.power(2).sum(axis=1) + 1)
    values = table.data * scale.repeat(np.diff(table.indptr))
    return sparse.csr_array((values, table.indices, table.indptr), table.shape)


def _numbers(attribute: Attribute) -> pd.Series:
    """By entity, the mean of its values. A date counts in days."""
    if attribute.kind == "text":  # as a column of numbers may have become since training
        return attribute.values[:0].astype(float)
    if attribute.kind == "date":
        days = attribute.values.str[:10].to_numpy("datetime64[D]").astype(float)
        return pd.Series(days, attribute.values.index).groupby(level=0).mean()
    largest = float(np.finfo(np.float32).max)
    return attribute.values.astype(float).clip(-largest, largest).groupby(level=0).mean()


def _common(counts: dict[str, int], most: int) -> list[str]:
    names = sorted(counts, key=lambda name: (-counts[name], name))
    return [name for name in names[:most] if counts[name] >= MIN_ENTITIES]
