"""The public calls on the decisions that the workspace holds for an NMN model's dataset."""

from dataclasses import dataclass
from pathlib import Path

from .errors import LinkLensError, require_at_least
from .files import require_new, write_whole
from .fitting import retrain_model
from .io.sources import Data, Location, Reading, Source
from .model import Model, aligner
from .review import writing
from .review.history import History, history_of
from .review.importing import Imported, import_file
from .store.database import workspace_database
from .store.decision_log import DecisionLog
from .training.progress import reporter_for


@dataclass(frozen=True)
class Exported:
    rows: int
    left_out: int  # by `accepted_only`, or because the format has no place for their verdict
    encoded: int = 0  # ids that SSSOM's readers need percent-encoded


def import_decisions(
    model: Model, file: Data, *, encoding: str | None = None, overrule: bool = False
) -> Imported:
    """Add a file's decisions as one step, or none of them. Only with `overrule` may they replace others."""
    path = Source.of(file, Reading(), "the table").path
    return import_file(aligner(model).pair, _log(model), path, encoding, overrule)


def export_decisions(
    model: Model, out: Location, *, format: str = "sssom", accepted_only: bool = False
) -> Exported:
    """Write the decisions in force to a new file: "sssom", "oaei", "ntriples" or "csv"."""
    if format not in writing.FORMATS:
        raise LinkLensError(f"There is no format called {format!r}. Use {' or '.join(writing.FORMATS)}.")
    pair, ledger = aligner(model).pair, _log(model).ledger()
    require_new(Path(out))
    decisions = writing.chosen(ledger, format, accepted_only)
    content, encoded = writing.written(pair, model.summary.dataset, decisions, format)
    write_whole(Path(out), content)
    return Exported(len(decisions), len(ledger.decisions) - len(decisions), encoded)


def decision_history(model: Model, *, top: int = 20) -> History:
    """The latest steps, undone ones included. `top=0` keeps them all."""
    require_at_least("top", top, 0)
    return history_of(aligner(model).pair, _log(model).ledger(), top)


def retrain(model: Model, *, out: Location | None = None, progress: bool = False) -> Model:
    """Train NMN anew, with its own settings: accepted pairs are seeds, and rejected ones negatives."""
    return retrain_model(model, None if out is None else Path(out), False, reporter_for(progress))


def _log(model: Model) -> DecisionLog:
    return DecisionLog(workspace_database(), model.summary.dataset)
