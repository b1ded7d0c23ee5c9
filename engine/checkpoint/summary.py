"""What a checkpoint says about itself, which is read without its weights."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from .file import damaged, read_manifest
from .measurements import Evaluation, Validation

MODELS = ("kbgat", "fsrl", "nmn")


@dataclass(frozen=True)
class Summary:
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
    stopped_early: bool  # by Ctrl-C, or from the app
    curve: list[Validation]
    evaluation: Evaluation | None  # None if the data was too small to hold a test part out


_SUMMARY = TypeAdapter(Summary)


def read_summary(path: Path) -> Summary:
    """Every page lists every checkpoint, so a summary that could not be shown is refused here."""
    try:
        summary = _SUMMARY.validate_python(read_manifest(path))
    except ValidationError as error:
        raise damaged(path) from error
    if summary.model not in MODELS or not _has_its_results(summary.evaluation, summary.model):
        raise damaged(path)
    return summary


def _has_its_results(evaluation: Evaluation | None, model: str) -> bool:
    if evaluation is None:
        return True
    rankers = {"combined", model, "baseline", *evaluation.results}
    is_whole = all("mrr" in evaluation.results.get(ranker, {}) for ranker in rankers)
    return is_whole and _has_its_results(evaluation.open_setting, model)
