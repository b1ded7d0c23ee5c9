"""Harder copies of a DBP15K folder."""

import shutil
from pathlib import Path

import numpy as np

from linklens.engine.graph.graph import GraphPair, Part
from linklens.engine.graph.splits import split_links
from linklens.engine.io.layouts import read_dataset
from linklens.engine.io.sources import Sources


def with_fewer_triples(data: Path, copy: Path, dropped: float) -> Path:
    """Of the first graph."""
    _copy(data, copy)
    triples = _lines(copy / "triples_1")
    kept = np.random.default_rng(0).permutation(len(triples))[round(dropped * len(triples)) :]
    _write(copy / "triples_1", [triples[at] for at in kept])
    return copy


def without_some_targets(data: Path, copy: Path, removed: float) -> set[str]:
    """Takes that share of the test links' targets out of the second graph, with their triples.

    The seeds are those that training would draw from the whole. Returns the sources of all test links.
    """
    _copy(data, copy)
    pair = read_dataset(Sources.of([data])).content
    assert isinstance(pair, GraphPair)
    pair = split_links(pair, 0)
    ours, theirs = pair.source.entities.ids, pair.target.entities.ids
    test = np.random.default_rng(0).permutation(pair.part(Part.TEST))
    cut = round(removed * len(test))
    for file, links in {"sup_ent_ids": pair.part(Part.TRAIN, Part.VALID), "ref_ent_ids": test[cut:]}.items():
        _write(copy / file, [[ours[source], theirs[target]] for source, target in links])
    gone, entities = {theirs[target] for target in test[:cut, 1]}, _lines(copy / "ent_ids_2")
    keys = {key for key, iri in entities if iri in gone}
    assert len(keys) == cut
    _write(copy / "ent_ids_2", [row for row in entities if row[0] not in keys])
    _write(copy / "triples_2", [row for row in _lines(copy / "triples_2") if keys.isdisjoint(row[::2])])
    return {ours[source] for source in test[:, 0]}


def _lines(file: Path) -> list[list[str]]:
    return [line.split("\t") for line in file.read_text("utf-8").split("\n") if line]


def _write(file: Path, rows: list[list[str]]) -> None:
    file.write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")


def _copy(data: Path, copy: Path) -> None:
    """Without the permissions, since the original may be read-only."""
    copy.mkdir()
    for file in data.iterdir():
        shutil.copyfile(file, copy / file.name)
