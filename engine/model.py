"""A trained model as users hold it, and its way to and from a checkpoint."""

import os
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple

from .alignment import fit as alignment_fit
from .alignment import settings as alignment_settings
from .alignment.predictor import AlignmentPredictor
from .checkpoint import (
    Checkpoint,
    damaged,
    read_checkpoint,
    read_manifest,
    require_writable,
    write_checkpoint,
    write_whole,
)
from .device import choose_device
from .errors import LinkLensError
from .fewshot import fit as fewshot_fit
from .fewshot import settings as fewshot_settings
from .fewshot.predictor import FewShotPredictor
from .graph.dataset import Dataset
from .links import fit as links_fit
from .links import settings as links_settings
from .links.predictor import LinkPredictor
from .ranking.predictor import Predictor
from .ranking.results import Evaluation
from .store.workspace import free_checkpoint_path
from .training.loop import Trainer, Validation
from .training.settings import Settings

Location = str | os.PathLike[str]
STORED_MAX_CANDIDATES = 1000  # a few-shot checkpoint's own metrics; full lists can take longer than training


class Task(NamedTuple):
    presets: Mapping[str, Settings]
    fit: Callable[[Dataset, Any, Trainer], Predictor[Any]]
    predictor: type[Predictor[Any]]


TASKS = {
    "fsrl": Task(fewshot_settings.PRESETS, fewshot_fit.fit, FewShotPredictor),
    "kbgat": Task(links_settings.PRESETS, links_fit.fit, LinkPredictor),
    "nmn": Task(alignment_settings.PRESETS, alignment_fit.fit, AlignmentPredictor),
}


@dataclass(frozen=True)
class Summary:
    """What a checkpoint says about itself."""

    model: str
    dataset: str
    note: str
    entities: int
    relations: int
    triples: int
    preset: str
    seed: int
    settings: dict[str, Any]
    trained_on: str
    training_seconds: float
    curve: list[Validation]
    evaluation: Evaluation | None  # None if the data was too small to hold a test part out


@dataclass(frozen=True, eq=False)
class Model:
    """Pass it to `evaluate`, `complete`, `explain` or `align`. It never changes, so threads can share it."""

    summary: Summary
    predictor: Predictor[Any] = field(repr=False)  # internal: no part of the public API


def training_record(predictor: Predictor[Any], trainer: Trainer) -> dict[str, Any]:
    """The fields of a summary that a finished training settles. The clock stops before the test."""
    seconds = round(trainer.seconds, 1)
    trainer.tell("Measuring on the test part.")
    return {
        "settings": asdict(predictor.settings),
        "trained_on": trainer.device.type,
        "training_seconds": seconds,
        "curve": trainer.curve,
        "evaluation": predictor.evaluate(None, STORED_MAX_CANDIDATES),
    }


def aligner(model: Model) -> AlignmentPredictor:
    if not isinstance(model.predictor, AlignmentPredictor):
        raise LinkLensError(
            f"This {model.summary.model.upper()} model completes facts. Matching needs an NMN model."
        )
    return model.predictor


def save_model(model: Model, path: Path) -> None:
    write_checkpoint(path, Checkpoint(asdict(model.summary), *model.predictor.contents()))


def load_model(path: Path, device: str) -> Model:
    chosen = choose_device(device)
    summary, checkpoint = read_summary(path), read_checkpoint(path)
    try:
        return Model(summary, TASKS[summary.model].predictor.restore(checkpoint, chosen))
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise damaged(path) from error


def add_to_workspace(name: str, content: bytes) -> str:
    """Keep an uploaded checkpoint if it opens, and return its name there. Nothing is overwritten."""
    path = free_checkpoint_path(name)
    require_writable(path)
    with tempfile.TemporaryDirectory() as folder:
        trial = Path(folder) / path.name
        write_whole(trial, content)
        try:
            load_model(trial, "cpu")
        except LinkLensError as error:
            raise LinkLensError(str(error).replace(str(trial), name)) from error
    write_whole(path, content)
    return path.stem


def read_summary(path: Path) -> Summary:
    """Without loading the weights."""
    manifest = read_manifest(path)
    try:
        stored = {part.name: manifest[part.name] for part in fields(Summary)}
        stored["curve"] = [Validation(**point) for point in stored["curve"]]
        stored["evaluation"] = Evaluation.from_json(stored["evaluation"])
    except (KeyError, TypeError) as error:
        raise damaged(path) from error
    if stored["model"] not in TASKS:
        raise damaged(path)
    return Summary(**stored)
