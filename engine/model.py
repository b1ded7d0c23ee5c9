"""A trained model as users hold it, and its way to and from a checkpoint."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from .alignment import fit as alignment_fit
from .alignment import settings as alignment_settings
from .alignment.predictor import AlignmentPredictor
from .checkpoint.file import Checkpoint, damaged, read_checkpoint, write_checkpoint
from .checkpoint.summary import Summary, read_summary
from .checkpoint.upgrade import upgraded
from .completion import ensemble_training
from .completion.fsrl import settings as fsrl_settings
from .completion.kbgat import settings as kbgat_settings
from .completion.predictor import CompletionPredictor
from .device import choose_device
from .errors import LinkLensError, Message, memory_reported
from .graph.graph import Graph, Part
from .io.dataset import Dataset
from .predictor import Predictor
from .store.checkpoints import move_in
from .store.workspace import Upload
from .training.settings import Settings
from .training.trainer import Trainer


class ModelKind(NamedTuple):
    presets: Mapping[str, Settings]
    fit: Callable[[Dataset, Any, Trainer], Predictor[Any]]
    predictor: type[Predictor[Any]]


TASKS = {
    "fsrl": ModelKind(fsrl_settings.PRESETS, partial(ensemble_training.fit, "fsrl"), CompletionPredictor),
    "kbgat": ModelKind(kbgat_settings.PRESETS, partial(ensemble_training.fit, "kbgat"), CompletionPredictor),
    "nmn": ModelKind(alignment_settings.PRESETS, alignment_fit.fit, AlignmentPredictor),
}


@dataclass(frozen=True, eq=False)
class Model:
    """Pass it to `evaluate`, `complete`, `explain` or `align`.

    It never changes, so threads can share it, except on the device `mps`, where torch allows one thread.
    """

    summary: Summary
    path: Path | None  # of its checkpoint
    _predictor: Predictor[Any] = field(repr=False)

    @property
    def facts(self) -> pd.DataFrame:
        """A new table with a row for each fact: its ids, its labels and the part that it is in."""
        return self._table(_facts_of)

    @property
    def entities(self) -> pd.DataFrame:
        """A new table with a row for each entity: its id, label, other names, types and attributes."""
        return self._table(_entities_of)

    def _table(self, rows_of: Callable[[Graph], pd.DataFrame]) -> pd.DataFrame:
        content = self._predictor.content
        if isinstance(content, Graph):
            return rows_of(content)
        tables = {"source": rows_of(content.source), "target": rows_of(content.target)}
        return pd.concat(tables, names=["graph"]).reset_index("graph").reset_index(drop=True)


def _facts_of(graph: Graph) -> pd.DataFrame:
    kinds = {"head": graph.entities, "relation": graph.relations, "tail": graph.entities}
    ids, labels = {}, {}
    for (column, names), numbers in zip(kinds.items(), graph.facts.T, strict=True):
        ids[column] = pd.Index(names.ids).take(numbers)
        labels[f"{column}_label"] = pd.Index(names.labels).take(numbers)
    parts = pd.Index([part.name.lower() for part in Part]).take(graph.parts)
    return pd.DataFrame({**ids, **labels, "part": parts})


def _entities_of(graph: Graph) -> pd.DataFrame:
    entities, described = graph.entities, graph.entities.descriptions

    def listed(column: pd.Series) -> list[list[str]]:
        values: list[list[str]] = [[] for _ in entities.ids]
        for entity, value in zip(column.index.tolist(), column.tolist(), strict=True):
            values[entity].append(value)
        return values

    attributes: list[dict[str, list[str]]] = [{} for _ in entities.ids]
    for name, attribute in described.attributes.items():
        for entity, value in zip(attribute.values.index.tolist(), attribute.values.tolist(), strict=True):
            attributes[entity].setdefault(name, []).append(value)
    lists = {"names": listed(described.names), "types": listed(described.types), "attributes": attributes}
    return pd.DataFrame({"id": entities.ids, "label": entities.labels, **lists})


def predictor_of(model: Model) -> Predictor[Any]:
    """For LinkLens's own code. It is a function so that it is no part of `Model`, and free to change."""
    return model._predictor


def completer(model: Model) -> CompletionPredictor:
    if not isinstance(model._predictor, CompletionPredictor):
        raise LinkLensError(
            "This is an NMN model, which matches entities.",
            Message("Use align, or --source and --target.", page="Open it in Align."),
        )
    return model._predictor


def linker(model: Model, purpose: str) -> CompletionPredictor:
    if model.summary.model != "kbgat":
        raise LinkLensError(f"{purpose} needs a KBGAT model, and this is {model.summary.model.upper()}.")
    return completer(model)


def aligner(model: Model) -> AlignmentPredictor:
    if not isinstance(model._predictor, AlignmentPredictor):
        raise LinkLensError(
            f"This {model.summary.model.upper()} model completes facts.", "Matching needs an NMN model."
        )
    return model._predictor


def save_model(model: Model, path: Path) -> None:
    write_checkpoint(path, Checkpoint(asdict(model.summary), *model._predictor.contents()))


@memory_reported("Open it on a larger machine")
def load_model(path: Path, device: str) -> Model:
    chosen = choose_device(device)
    summary, checkpoint = read_summary(path), read_checkpoint(path)
    kind = TASKS[summary.model]

    @memory_reported("Open it on a larger machine")  # before a RuntimeError can pass for damage
    def restore() -> Model:
        return Model(summary, path, kind.predictor.restore(upgraded(checkpoint), chosen))

    try:
        kind.presets["default"].changed(summary.settings)
    except LinkLensError as error:
        cause = f"The checkpoint {path} does not fit this LinkLens. {error.cause}"
        raise LinkLensError(cause, "Upgrade LinkLens, or train a new one.") from error
    if checkpoint.has_checksum:  # The file is as it was written, so any error is LinkLens's own.
        return restore()
    try:
        return restore()
    except (LookupError, TypeError, ValueError, RuntimeError, AttributeError) as error:
        raise damaged(path, f"did not open ({type(error).__name__}), and may be damaged") from error


def add_to_workspace(upload: Upload) -> str:
    """Keep an uploaded checkpoint if it opens, and return its name there."""
    load_model(upload.path, "cpu")
    return move_in(upload.path, upload.path.name)
