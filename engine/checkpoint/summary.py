"""What a checkpoint says about itself, which is read without its weights."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from .file import damaged, read_manifest
from .measurements import Evaluation, Mistake, Protocol, RelationResult, Validation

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


def read_summary(path: Path) -> Summary:
    manifest = read_manifest(path)
    try:
        stored: dict[str, Any] = {part.name: manifest[part.name] for part in fields(Summary)}
        stored["curve"] = [Validation(**point) for point in stored["curve"]]
        stored["evaluation"] = evaluation_from(stored["evaluation"])
        summary = Summary(**stored)
        _check(summary)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise damaged(path) from error
    return summary


def evaluation_from(stored: dict[str, Any] | None) -> Evaluation | None:
    if stored is None:
        return None
    return Evaluation(
        Protocol(**stored["protocol"]),
        stored["results"],
        evaluation_from(stored["open_setting"]),
        [RelationResult(**each) for each in stored["by_relation"]],
        [Mistake(**each) for each in stored["mistakes"]],
        stored["confidence"],
    )


def _check(summary: Summary) -> None:
    """Every page lists every checkpoint, so one whose summary could not be shown would break them all."""
    kinds = {str: str, int: int, float: int | float, dict[str, Any]: dict}
    for part in fields(Summary):
        if not isinstance(getattr(summary, part.name), kinds.get(part.type, object)):  # type: ignore[arg-type]
            raise TypeError(part.name)
    if summary.model not in MODELS:
        raise ValueError(summary.model)
    if summary.evaluation:
        for ranker in (summary.model, "baseline", *summary.evaluation.results):
            round(summary.evaluation.results[ranker]["mrr"], 3)
