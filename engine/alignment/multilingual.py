"""Name vectors from a sentence-transformers model. Each name is encoded once, and kept in the workspace."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import special_ortho_group

from ..errors import LinkLensError
from ..graph.graph import Flags, Vectors
from ..store.workspace import name_cache_path
from ..training.trainer import Trainer

INSTALL = "pip install sentence-transformers"
NAMES_PER_SAVE = 256


def is_installed() -> bool:
    return find_spec("sentence_transformers") is not None


def multilingual_vectors(
    names: Sequence[str], is_source: Flags, encoder: str, dim: int, trainer: Trainer
) -> Vectors:
    """Encode the names, and keep their `dim` principal components. An empty name gets zeros."""
    with trainer.untimed():
        vector_of = _encoded(set(names), encoder, trainer)
    vectors = np.array([vector_of[name] for name in names], np.float32)
    # What all of a language's names share says nothing about which is which.
    for side in (is_source, ~is_source):
        vectors[side] -= vectors[side].mean(axis=0)
    vectors[[not name for name in names]] = 0
    components = np.linalg.eigh(vectors.T @ vectors)[1][:, -dim:]
    # Turned at random, so that any share of the channels tells as much as another.
    turn = special_ortho_group.rvs(components.shape[1], random_state=np.random.default_rng(trainer.seed))
    return vectors @ components @ turn.astype(np.float32)


def _encoded(names: set[str], encoder: str, trainer: Trainer) -> dict[str, np.ndarray]:
    path, key = name_cache_path(), _cache_key(encoder)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as cache:
            cache.execute(
                "CREATE TABLE IF NOT EXISTS vectors (encoder, name, vector, UNIQUE (encoder, name))"
            )
            rows = cache.execute("SELECT name, vector FROM vectors WHERE encoder = ?", [key])
            stored = {name: vector for name, vector in rows if name in names}
            # By length, so that a batch is hardly padded.
            if new := sorted(names - stored.keys(), key=lambda name: (len(name), name)):
                model = _load(encoder, trainer)
                for at in trainer.track("Encoding names", range(0, len(new), NAMES_PER_SAVE)):
                    batch = new[at : at + NAMES_PER_SAVE]
                    vectors = model.encode(batch, batch_size=64, normalize_embeddings=True)
                    stored.update(zip(batch, map(bytes, vectors.astype("<f2")), strict=True))
                    with cache:
                        fresh = [(key, name, stored[name]) for name in batch]
                        cache.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", fresh)
    except (OSError, sqlite3.Error) as error:
        raise LinkLensError(
            f"Cannot keep name vectors in {path}: {error}.", "Delete it, or change LINKLENS_WORKSPACE."
        ) from error
    return {name: np.frombuffer(vector, "<f2") for name, vector in stored.items()}


def _folder(encoder: str) -> Path | None:
    return folder if (folder := Path(encoder).expanduser()).is_dir() else None


def _cache_key(encoder: str) -> str:
    """A folder's model may be trained further, and is then another model."""
    if (folder := _folder(encoder)) is None:
        return encoder
    changed = max((file.stat().st_mtime_ns for file in folder.rglob("*") if file.is_file()), default=0)
    return f"{folder.resolve()} {changed}"


def _load(encoder: str, trainer: Trainer) -> Any:
    if not is_installed():
        raise LinkLensError("names=multilingual needs the `names` extra.", f"Install it with `{INSTALL}`.")
    from sentence_transformers import SentenceTransformer

    trainer.tell(f"Loading {encoder}. A model that is not on this computer yet is downloaded, once.")
    # A model's name is no path: on Windows, its slash would become a backslash.
    place = str(_folder(encoder) or encoder)
    try:
        return SentenceTransformer(place, device=trainer.device.type)
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise LinkLensError(
            f"Cannot load the encoder {encoder!r}: {cause}.",
            "Give a sentence-transformers model's name or folder, and check the connection.",
        ) from error
