"""Finding which column of one graph holds the same thing as which column of the other."""

from itertools import islice, product
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from ...graph.attributes import AttributeKind
from ...graph.graph import Numbers
from ...graph.words import in_word_order
from .likeness import Comparison, NumberLikeness, TextLikeness
from .values import NOTHING, Values

MAX_COLUMNS = 24  # of each graph. The fullest are paired, and the rest count only within all the text.
SAMPLE = 300  # matched pairs that the values are tried on
MIN_AGREEMENT = 0.15
SAME_HEADING = 0.3  # counts as much as this agreement


class Field(NamedTuple):
    """A column of the source graph and its counterpart in the target graph."""

    source: str
    target: str
    kind: AttributeKind

    @property
    def title(self) -> str:
        return self.source if self.source == self.target else f"{self.source} / {self.target}"

    def comparison(self, values: Values, among: Numbers | None = None) -> Comparison:
        rows = np.append(values.columns[0][self.source], values.columns[1][self.target])
        if among is not None:
            rows = rows[np.isin(values.owners[rows], among)]
        return TextLikeness(values, rows) if self.kind == "text" else NumberLikeness(values, rows, self.kind)


def paired_fields(values: Values, matched: Numbers) -> list[Field]:
    """Two columns pair up if their headings are the same, or if matched entities agree in them."""
    ours, theirs = (
        {name: values.kind_of(rows) for name, rows in islice(side.items(), MAX_COLUMNS)}
        for side in values.columns
    )
    headings = dict(zip([*ours, *theirs], in_word_order([*ours, *theirs]), strict=True))
    sample = matched[:: len(matched) // SAMPLE + 1]
    fields = [
        Field(one, other, ours[one] if ours[one] == theirs[other] else "text")
        for one, other in product(ours, theirs)
    ]
    worth = [
        _agreement(values, field, sample) + SAME_HEADING * (headings[field.source] == headings[field.target])
        for field in fields
    ]
    table = np.reshape(worth, (len(ours), len(theirs)))
    cells = zip(*linear_sum_assignment(table * (table >= MIN_AGREEMENT), maximize=True), strict=True)
    return [
        fields[row * len(theirs) + column] for row, column in cells if table[row, column] >= MIN_AGREEMENT
    ]


def _agreement(values: Values, field: Field, matched: Numbers) -> float:
    """How much more alike the values of matched entities are than those of shuffled ones."""
    shuffled = np.column_stack([matched[:, 0], np.roll(matched[:, 1], 1)])
    likeness = field.comparison(values, matched).features(np.concatenate([matched, shuffled]), NOTHING)[:, 0]
    right, wrong = (half[~np.isnan(half)] for half in np.split(likeness, 2))
    if not len(right):
        return 0.0
    # Less its standard error, so that two or three lucky values pair nothing.
    return max(0.0, right.mean() - (wrong.mean() if len(wrong) else 0) - 0.5 / len(right) ** 0.5)
