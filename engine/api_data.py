"""The public call that only reads data, and so need not wait for torch."""

from typing import Unpack

from .errors import memory_reported
from .io.dataset import Report
from .io.layouts import read_dataset
from .io.profile import surveyed
from .io.sources import Location, ReadingOptions, Sources


@memory_reported("Use a part of the data")
def inspect(*data: Location, **reading: Unpack[ReadingOptions]) -> Report:
    """Read the data as `train` would. Say what was read and skipped, and which models it suits.

    `links` has known pairs between two graphs. `labels` is a table of id and label, and `language` that of
    RDF labels; two graphs may have one each. The `separator`, the `header`'s line (0 for none), the `columns`
    (by heading, or by number from 1) and the `sheet` are guessed unless given.
    """
    return surveyed(read_dataset(Sources.of(data, **reading)))
