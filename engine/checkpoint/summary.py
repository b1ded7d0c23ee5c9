"""What a checkpoint says about itself, which is read without its weights."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from ..graph.vocabulary import decoded
from ..metrics import Metrics
from .file import damaged, read_manifest
from .measurements import Evaluation, Protocol, Validation

MODELS = ("kbgat", "fsrl", "nmn")


class TrainingVerdict(NamedTuple):
    """The test that is closest to use: for matching, the one against every target."""

    protocol: Protocol
    results: dict[str, Metrics]  # by ranker; with a matcher's precision, recall and f1, if it stored them

    @property
    def metric(self) -> str:
        """The figure that decides. A matcher can rank every partner first, yet be too unsure to offer any."""
        return "f1" if "f1" in self.results["combined"] else "mrr"

    @property
    def loses(self) -> bool:
        """Whether the ranker that answers by default adds nothing to the baseline."""
        return self.results["combined"][self.metric] <= self.results["baseline"][self.metric]


@dataclass(frozen=True)
class Changes:
    """What updates have changed since the model was trained."""

    trained_entities: int
    trained_facts: int
    new_entities: int = 0
    new_facts: int = 0
    dropped_entities: int = 0
    dropped_facts: int = 0
    new_relations: list[str] = field(default_factory=list)  # by label
    training_would_pay: bool = False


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
    changes: Changes | None = None  # None unless it has been updated
    test_digest: str | None = None  # the same for two models with the same data and test; 0.1.0 stored none

    @property
    def verdict(self) -> TrainingVerdict | None:
        if self.evaluation is None:
            return None
        used = self.evaluation.open_setting or self.evaluation
        results = {name: own | used.matches.get(name, {}) for name, own in used.results.items()}
        return TrainingVerdict(used.protocol, results)


_SUMMARY = TypeAdapter(Summary)


def read_summary(path: Path) -> Summary:
    """Every page lists every checkpoint, so a summary that could not be shown is refused here."""
    try:
        summary = _SUMMARY.validate_python(read_manifest(path))
    except ValidationError as error:
        raise damaged(path) from error
    if summary.model not in MODELS or not _has_its_results(summary.evaluation, summary.model):
        raise damaged(path)
    return replace(summary, dataset=decoded(summary.dataset))  # 0.1.0 stored a file's name as it came


def _has_its_results(evaluation: Evaluation | None, model: str) -> bool:
    if evaluation is None:
        return True
    rankers = {"combined", model, "baseline", *evaluation.results}
    is_whole = all("mrr" in evaluation.results.get(ranker, {}) for ranker in rankers)
    return is_whole and _has_its_results(evaluation.open_setting, model)
