"""Facts by name, held compactly: each distinct name once, and three numbers a fact."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np
import pyarrow

NAMES_PER_BLOCK = 30_000


class Triples:
    def __init__(self, rows: Iterable[Sequence[str]]) -> None:
        cells = chain.from_iterable(rows)
        blocks = iter(lambda: list(islice(cells, NAMES_PER_BLOCK)), [])
        column = pyarrow.chunked_array(
            [pyarrow.array(block, "large_string") for block in blocks], "large_string"
        )
        coded = column.combine_chunks().dictionary_encode()
        self.names = np.array(coded.dictionary.to_pylist(), object)
        self.numbers = coded.indices.to_numpy().reshape(-1, 3)  # places in `names`

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[list[str]]:
        return iter(self.names[self.numbers].tolist())

    def used(self, columns: slice) -> np.ndarray:
        """The places of the names in those columns."""
        return np.flatnonzero(np.bincount(self.numbers[:, columns].ravel()))

    def opens_with_a_stranger(self) -> bool:
        """Whether no name of the first fact occurs again, as is so of a header."""
        return len(self) >= 5 and not np.isin(self.numbers[1:], self.numbers[0]).any()
