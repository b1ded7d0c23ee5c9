"""Choosing and making the name vectors that entities start from, the source's and then the target's."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import LinkLensError
from ..graph.graph import GraphPair, Vectors
from ..io.dataset import NameSources
from ..io.reader import Reader
from ..io.sources import Reading
from ..io.vectors import read_vector_list, read_vector_table
from ..training.loop import Trainer
from . import multilingual
from .settings import LABSE, AlignmentSettings
from .spelling import differing_scripts, gram_table


class Names(NamedTuple):
    vectors: Vectors  # [entities, dim], of unit length
    translations: list[str]  # of the source's labels; empty where none are read


def resolved(settings: AlignmentSettings, sources: NameSources) -> AlignmentSettings:
    """With `auto` replaced by what it stands for."""
    names = settings.names
    if names.lower() in ("auto", "chars", "multilingual", "none"):
        names = names.lower()
    elif not Path(names).expanduser().is_file():
        raise LinkLensError(
            f"The setting names cannot be {names!r}. Give chars, multilingual, none, or a vector file's path."
        )
    if names == "auto":
        names = "multilingual" if settings.encoder != LABSE else str(sources.vector_file or "chars")
    if names != "multilingual" and settings.encoder != LABSE:
        raise LinkLensError("The setting encoder goes with names=multilingual. Leave one of the two out.")
    return replace(settings, names=names)


def shareable(settings: AlignmentSettings) -> AlignmentSettings:
    """A checkpoint is for sharing, so it keeps a file's or a folder's name and not where it lay."""
    folder = Path(settings.encoder).expanduser()
    encoder = folder.resolve().name if folder.is_dir() else settings.encoder
    return replace(settings, names=Path(settings.names).name, encoder=encoder)


def read_names(
    pair: GraphPair, sources: NameSources, settings: AlignmentSettings, trainer: Trainer
) -> Names | None:
    source, target = pair.source.entities, pair.target.entities
    path, translations = Path(settings.names).expanduser(), []
    if settings.names == "none":
        return None
    if settings.names == "chars":
        if sources.translations:
            translated = map(sources.translations.get, source.ids)
            translations = [new or old for new, old in zip(translated, source.labels, strict=True)]
        grams = gram_table([*source.labels, *target.labels, *translations])
        # A random projection roughly keeps the cosines.
        random = np.random.default_rng(trainer.seed)
        projected = grams @ random.standard_normal((grams.shape[1], settings.dim), dtype=np.float32)
        # A translation adds to the name as written, which it may have spoilt: "Orange" is also a town.
        vectors = projected[: pair.num_entities]
        vectors[: len(translations)] += projected[pair.num_entities :]
    elif settings.names == "multilingual":
        labels = (source.labels, target.labels)
        vectors = multilingual.multilingual_vectors(labels, settings.encoder, settings.dim, trainer)
    elif path == sources.vector_file:
        vectors = read_vector_list(path.parent, sources.vector_rows)
    else:
        vectors = read_vector_table(Reader(Reading(sources.encoding)), path, (source, target))
    return Names(as_stored(vectors), translations)


def script_advice(pair: GraphPair, names: Names | None, settings: AlignmentSettings) -> list[str]:
    if names is None or settings.names != "chars":
        return []
    scripts = differing_scripts(
        names.translations or pair.source.entities.labels, pair.target.entities.labels
    )
    if scripts is None:
        return []
    remedy = (
        "Train"
        if multilingual.is_installed()
        else f"Install the `names` extra (`{multilingual.INSTALL}`), then train"
    )
    return [
        f"The first graph's names are mostly in {scripts[0]} script and the second's in {scripts[1]}, "
        f"so their characters say little. {remedy} with --set names=multilingual."
    ]


def unit_length(vectors: Vectors) -> Vectors:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)


def as_stored(vectors: Vectors) -> Vectors:
    """Rounded now as the checkpoint will round them, so that a reloaded model gives the same scores."""
    return unit_length(vectors).astype(np.float16).astype(np.float32)
