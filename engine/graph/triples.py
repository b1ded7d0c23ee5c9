"""Facts by name, held compactly: each distinct name once, and three numbers a fact."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow

NAMES_PER_BLOCK = 30_000
ENDS, MIDDLE = slice(0, 3, 2), slice(1, 2)  # of a fact


class Triples:
    def __init__(self, rows: Iterable[Sequence[str]] | pd.DataFrame = ()) -> None:
        """Each row is a head, a relation and a tail. A table has those three columns."""
        if isinstance(rows, pd.DataFrame):
            columns = [pyarrow.chunked_array(pyarrow.array(rows[name], "large_string")) for name in rows]
            blocks, order = [block for column in columns for block in column.chunks], "F"
        else:
            cells = chain.from_iterable(rows)
            lists = iter(lambda: list(islice(cells, NAMES_PER_BLOCK)), [])
            blocks, order = [pyarrow.array(block, "large_string") for block in lists], "C"
        coded = pyarrow.chunked_array(blocks, "large_string").combine_chunks().dictionary_encode()
        self.names = np.array(coded.dictionary.to_pylist(), object)
        self.numbers = coded.indices.to_numpy().reshape(-1, 3, order=order)  # places in `names`

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[list[str]]:
        return iter(self.names[self.numbers].tolist())

    def used(self, columns: slice) -> np.ndarray:
        """The places of the names in those columns."""
        return np.flatnonzero(np.bincount(self.numbers[:, columns].ravel()))

    def entities(self) -> np.ndarray:
        return self.names[self.used(ENDS)]

    def relations(self) -> np.ndarray:
        return self.names[self.used(MIDDLE)]
