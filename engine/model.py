"""A trained model as users hold it, and its way to and from a checkpoint."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from .alignment import fit as alignment_fit
from .alignment import settings as alignment_settings
from .alignment.predictor import AlignmentPredictor
from .checkpoint.file import Checkpoint, damaged, read_checkpoint, write_checkpoint
from .checkpoint.summary import Summary, read_summary
from .checkpoint.upgrade import upgraded
from .completion.fsrl import fit as fewshot_fit
from .completion.fsrl import settings as fewshot_settings
from .completion.fsrl.predictor import FewShotPredictor
from .completion.kbgat import fit as links_fit
from .completion.kbgat import settings as links_settings
from .completion.kbgat.predictor import LinkPredictor
from .completion.predictor import CompletionPredictor
from .device import choose_device
from .errors import LinkLensError, memory_reported
from .io.dataset import Dataset
from .predictor import Predictor
from .store.checkpoints import move_in
from .store.workspace import Upload
from .training.settings import Settings
from .training.trainer import Trainer


class Task(NamedTuple):
    presets: Mapping[str, Settings]
    fit: Callable[[Dataset, Any, Trainer], Predictor[Any]]
    predictor: type[Predictor[Any]]


TASKS = {
    "fsrl": Task(fewshot_settings.PRESETS, fewshot_fit.fit, FewShotPredictor),
    "kbgat": Task(links_settings.PRESETS, links_fit.fit, LinkPredictor),
    "nmn": Task(alignment_settings.PRESETS, alignment_fit.fit, AlignmentPredictor),
}


@dataclass(frozen=True, eq=False)
class Model:
    """Pass it to `evaluate`, `complete`, `explain` or `align`. It never changes, so threads can share it."""

    summary: Summary
    path: Path | None  # of its checkpoint
    _predictor: Predictor[Any] = field(repr=False)


def predictor_of(model: Model) -> Predictor[Any]:
    """For LinkLens's own code. It is a function so that it is no part of `Model`, and free to change."""
    return model._predictor


def completer(model: Model) -> CompletionPredictor:
    if not isinstance(model._predictor, CompletionPredictor):
        raise LinkLensError(
            "This is an NMN model, which matches entities. Use align, or --source and --target."
        )
    return model._predictor


def linker(model: Model, purpose: str) -> LinkPredictor:
    if not isinstance(model._predictor, LinkPredictor):
        raise LinkLensError(f"{purpose} needs a KBGAT model, and this is {model.summary.model.upper()}.")
    return model._predictor


def aligner(model: Model) -> AlignmentPredictor:
    if not isinstance(model._predictor, AlignmentPredictor):
        raise LinkLensError(
            f"This {model.summary.model.upper()} model completes facts. Matching needs an NMN model."
        )
    return model._predictor


def save_model(model: Model, path: Path) -> None:
    write_checkpoint(path, Checkpoint(asdict(model.summary), *model._predictor.contents()))


@memory_reported("Open it on a larger machine")
def load_model(path: Path, device: str) -> Model:
    chosen = choose_device(device)
    summary, checkpoint = read_summary(path), read_checkpoint(path)
    task = TASKS[summary.model]
    try:
        task.presets["default"].changed(summary.settings)
    except LinkLensError as error:
        raise damaged(path) from error
    try:
        with memory_reported("Open it on a larger machine"):
            return Model(summary, path, task.predictor.restore(upgraded(checkpoint), chosen))
    except (LookupError, TypeError, ValueError, RuntimeError, AttributeError) as error:
        raise damaged(path) from error


def add_to_workspace(upload: Upload) -> str:
    """Keep an uploaded checkpoint if it opens, and return its name there."""
    load_model(upload.path, "cpu")
    return move_in(upload.path, upload.path.name)
