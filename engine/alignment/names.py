"""Choosing and making the name vectors that entities start from, the source's and then the target's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import LinkLensError
from ..graph.graph import GraphPair, Numbers, Vectors, unit_length
from ..graph.ngrams import gram_table, script_of
from ..graph.vocabulary import fold
from ..graph.words import in_word_order
from ..io.dataset import NameSources
from ..io.reader import Reader
from ..io.sources import Reading
from ..io.vectors import read_vector_list, read_vector_table
from ..training.trainer import Trainer
from . import multilingual
from .settings import LABSE, AlignmentSettings

MAX_OTHER_NAMES = 30  # of one entity. Comparing two costs the product of their counts.
NAMES_JUDGED = 2000  # of each graph, to tell its script
SHARED_SCRIPT = 0.5


class NameVectors(NamedTuple):
    vectors: Vectors  # [entities, dim], of unit length
    other_vectors: Vectors  # of their other names, in the order of `all_names`
    translations: list[str]  # of the source's labels; empty where none are read
    sorts_words: bool = True  # 0.1.0 compared the spelling of names as they were written


def resolved(settings: AlignmentSettings, sources: NameSources) -> AlignmentSettings:
    """The settings with `names=auto` replaced by what it stands for."""
    names = settings.names
    if names.lower() in ("auto", "chars", "multilingual", "none"):
        names = names.lower()
    elif not Path(names).expanduser().is_file():
        raise LinkLensError(
            f"The setting names cannot be {names!r}.",
            "Give chars, multilingual, none, or a vector file's path.",
        )
    if names == "auto":
        names = "multilingual" if settings.encoder != LABSE else str(sources.vector_file or "chars")
    if names != "multilingual" and settings.encoder != LABSE:
        raise LinkLensError("The setting encoder goes with names=multilingual.", "Leave one of the two out.")
    return replace(settings, names=names)


def shareable(settings: AlignmentSettings) -> AlignmentSettings:
    """A checkpoint is for sharing, so it keeps a file's or a folder's name and not where it lay."""
    folder = Path(settings.encoder).expanduser()
    encoder = folder.resolve().name if folder.is_dir() else settings.encoder
    return replace(settings, names=Path(settings.names).name, encoder=encoder)


def all_names(pair: GraphPair) -> tuple[list[str], Numbers]:
    """A name for each entity, which may be empty, and then all their other names; and whose each is."""
    texts = [*pair.source.entities.telling_labels, *pair.target.entities.telling_labels]
    owners = [np.arange(pair.num_entities)]
    for start, graph in ((0, pair.source), (pair.offset, pair.target)):
        others = graph.entities.descriptions.names.groupby(level=0).head(MAX_OTHER_NAMES)
        texts += others.tolist()
        owners.append(start + others.index.to_numpy(np.int64))
    return texts, np.concatenate(owners)


def read_names(
    pair: GraphPair, sources: NameSources, settings: AlignmentSettings, trainer: Trainer
) -> NameVectors | None:
    if settings.names == "none":
        return None
    source, path, translations = pair.source.entities, Path(settings.names).expanduser(), []
    (texts, owners), count = all_names(pair), pair.num_entities
    if settings.names == "chars":
        if sources.translations:
            translated = map(sources.translations.get, source.ids)
            translations = [new or old for new, old in zip(translated, source.labels, strict=True)]
        grams = gram_table(in_word_order([*texts, *translations]))
        # A random projection roughly keeps the cosines.
        random = np.random.default_rng(trainer.seed)
        projected = grams @ random.standard_normal((grams.shape[1], settings.dim), dtype=np.float32)
        # A translation adds to the name as written, which it may have spoilt: "Orange" is also a town.
        vectors = projected[: len(texts)]
        vectors[: len(translations)] += projected[len(texts) :]
    elif settings.names == "multilingual":
        vectors = multilingual.multilingual_vectors(
            texts, owners < pair.offset, settings.encoder, settings.dim, trainer
        )
    else:
        if path == sources.vector_file:
            given = read_vector_list(path.parent, sources.vector_rows)
        else:
            given = read_vector_table(Reader(Reading(sources.encoding)), path, (source, pair.target.entities))
        vectors = given[owners]  # they are the entities' vectors, whatever their names
    vectors = as_stored(vectors)
    return NameVectors(vectors[:count], vectors[count:], translations)


def script_advice(pair: GraphPair, names: NameVectors | None, settings: AlignmentSettings) -> list[str]:
    if names is None or settings.names != "chars":
        return []
    scripts = differing_scripts(
        names.translations or pair.sources.telling_labels, pair.targets.telling_labels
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
        f"so their characters say little. {remedy} with the setting names=multilingual."
    ]


def differing_scripts(ours: Sequence[str], theirs: Sequence[str]) -> tuple[str, str] | None:
    """Each side's main script, if most names of one side are in a script that the other's are not."""
    first, second = _script_shares(ours), _script_shares(theirs)
    if not first or not second or sum(min(first[s], second.get(s, 0)) for s in first) >= SHARED_SCRIPT:
        return None
    return max(first, key=first.__getitem__), max(second, key=second.__getitem__)


def _script_shares(names: Sequence[str]) -> dict[str, float]:
    scripts = (
        Counter(script_of(mark) for mark in fold(name) if mark.isalpha()) for name in names[:NAMES_JUDGED]
    )
    main = Counter(letters.most_common(1)[0][0] for letters in scripts if letters)
    return {script: count / main.total() for script, count in main.items()}


def as_stored(vectors: Vectors) -> Vectors:
    """Round the vectors as the checkpoint will, so that a reloaded model gives the same scores."""
    return unit_length(vectors).astype(np.float16).astype(np.float32)
