"""The models that the app offers: the demos, and those in the workspace. Each loads once for all users."""

import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from ...checkpoint.summary import Summary, read_summary
from ...device import describe, device_for_threads
from ...errors import LinkLensError
from ...files import temporary_beside
from ...graph.decision import FactIds, FactVerdicts
from ...io.sources import Sources
from ...model import Model, add_to_workspace, load_model, predictor_of
from ...store import checkpoints
from ...store.workspace import NAME_LENGTH, Upload, checkpoints_folder
from ...training.progress import Notes
from ..updating import left_out, supposing, under, update_model
from . import require_permission
from .logs import fact_verdicts

LOADED_AT_ONCE, CHANGED_AT_ONCE = 5, 4
UPDATED = "-updated"
Built = TypeVar("Built")
Waiting = AbstractContextManager[object] | None  # such as a spinner; it is entered only if there is a wait


@dataclass(frozen=True)
class SavedModel:
    name: str
    path: Path
    modified: int  # part of the caches' keys, so that a retrained file is read again
    verdicts: FactVerdicts = field(default_factory=FactVerdicts)  # that it answers under
    supposed: tuple[FactIds, ...] = ()  # the facts of a what-if
    new_entities: tuple[str, ...] = ()  # that only those facts have

    @property
    def stored(self) -> "SavedModel":
        """The model as its file has it."""
        return SavedModel(self.name, self.path, self.modified)

    def current(self, supposed: Sequence[FactIds] = (), new_entities: Sequence[str] = ()) -> "SavedModel":
        """The model under the verdicts on facts that stand now."""
        if self.summary.model == "nmn":
            return self
        verdicts = fact_verdicts(self.summary.dataset)
        return replace(self, verdicts=verdicts, supposed=tuple(supposed), new_entities=tuple(new_entities))

    @property
    def is_demo(self) -> bool:
        return self.name in checkpoints.DEMOS

    @property
    def summary(self) -> Summary:
        return _summary(self.stored)

    @property
    def device(self) -> str:
        return describe(predictor_of(self.load()).device)

    @property
    def rankers(self) -> tuple[str, ...]:
        return predictor_of(self.load()).ranker_names

    @property
    def attentions(self) -> tuple[str, ...]:
        return predictor_of(self.load()).attention_names

    @property
    def notes_on_verdicts(self) -> list[str]:
        return left_out(self.stored.load(), self.verdicts)

    def ranker(self, asked: str | None) -> str:
        """The ranker that was asked for, once it is checked, or else the default."""
        return predictor_of(self.load()).ranker_name(asked)

    def load(self, waiting: Waiting = None) -> Model:
        model = built_once(self, "model", lambda: load_model(self.path, device_for_threads().type), waiting)
        return _changed(self) if self.verdicts or self.supposed else model


def listed() -> tuple[dict[str, SavedModel], list[LinkLensError]]:
    """The models that open, by name, and what is wrong with each of the others."""
    usable, problems = {}, []
    for name, path in checkpoints.list_checkpoints().items():
        saved = SavedModel(name, path, path.stat().st_mtime_ns if path.exists() else 0)
        try:
            _summary(saved)
            usable[name] = saved
        except LinkLensError as error:
            problems.append(error)
    return usable, problems


def find(name: str) -> SavedModel:
    """Only a listed name is found, so that a URL cannot make the server open a path."""
    if name not in (usable := listed()[0]):
        raise LinkLensError(f"This workspace has no model called {name!r}.", "Load it on the Models page.")
    return usable[name]


def latest(kinds: Sequence[str]) -> SavedModel | None:
    """The workspace's newest model of those kinds. A demo does not count."""
    own = (saved for saved in listed()[0].values() if not saved.is_demo and saved.summary.model in kinds)
    return max(own, key=lambda saved: saved.modified, default=None)


def device() -> str:
    """A description of the device on which the app's models answer."""
    return describe(device_for_threads())


def add(file_name: str, content: bytes) -> str:
    """Keep an uploaded checkpoint if it opens, and return its name in the workspace."""
    require_permission()
    return add_to_workspace(Upload(file_name, content))


def update(saved: SavedModel, sources: Sources, add: bool) -> tuple[str, list[str]]:
    """Keep the updated model beside the old one. Returns its name, and the notes on the reading."""
    require_permission()
    out, notes = temporary_beside(checkpoints_folder() / "updated"), Notes()
    updated = update_model(saved.stored.load(), sources, add, False, out, notes)
    stem = saved.name.removesuffix(UPDATED)[: NAME_LENGTH - len(UPDATED)]
    return checkpoints.move_in(out, stem + UPDATED), notes.lines + left_out(
        updated, saved.stored.current().verdicts
    )


def rename(old: str, new: str) -> str:
    require_permission()
    return checkpoints.rename(old, new)


def delete(saved: SavedModel) -> None:
    require_permission()
    checkpoints.delete(saved.name, saved.modified)


def built_once(saved: SavedModel, name: str, build: Callable[[], Built], waiting: Waiting) -> Built:
    """What is built from a model leaves the cache with it, or it would keep the model in memory."""
    built, lock = _cache_of(saved.stored)
    if name not in built:
        with waiting or nullcontext(), lock:
            if name not in built:
                built[name] = build()
    return built[name]


@lru_cache(LOADED_AT_ONCE)
def _cache_of(saved: SavedModel) -> tuple[dict[str, Any], AbstractContextManager[object]]:
    return {}, threading.RLock()


@lru_cache(CHANGED_AT_ONCE)
def _changed(saved: SavedModel) -> Model:
    if saved.supposed:
        current = replace(saved, supposed=(), new_entities=()).load()
        return supposing(current, saved.supposed, saved.new_entities, saved.verdicts.rejected)
    return under(saved.stored.load(), saved.verdicts)


@lru_cache(200)
def _summary(saved: SavedModel) -> Summary:
    return read_summary(saved.path)
