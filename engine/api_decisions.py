"""The public calls on the decisions that the workspace holds for an NMN model's dataset."""

from dataclasses import dataclass, replace
from pathlib import Path

from .alignment.fit import refit
from .checkpoint import require_new, require_writable, write_whole
from .curation import writing
from .curation.decided import Decided
from .curation.history import History, history_of
from .curation.importing import Imported, import_file
from .curation.retraining import taught
from .errors import LinkLensError, require_at_least
from .model import Location, Model, aligner, save_model, training_record
from .store.database import Database
from .store.decisions import DecisionLog
from .store.workspace import database_path
from .training.loop import Trainer


@dataclass(frozen=True)
class Exported:
    rows: int
    left_out: int  # by `accepted_only`, or because the format has no place for their verdict


def import_decisions(
    model: Model, file: Location, *, encoding: str | None = None, overrule: bool = False
) -> Imported:
    """Add a file's decisions as one step, or none of them. Only with `overrule` may they replace others."""
    return import_file(aligner(model).pair, _log(model), Path(file), encoding, overrule)


def export_decisions(
    model: Model, out: Location, *, format: str = "sssom", accepted_only: bool = False
) -> Exported:
    """Write the decisions in force to a new file: "sssom", "oaei", "ntriples" or "csv"."""
    if format not in writing.FORMATS:
        raise LinkLensError(f"There is no format called {format!r}. Use {' or '.join(writing.FORMATS)}.")
    pair, ledger = aligner(model).pair, _log(model).ledger()
    require_new(Path(out))
    decisions = writing.chosen(ledger, format, accepted_only)
    write_whole(Path(out), writing.written(pair, model.summary.dataset, decisions, format))
    return Exported(len(decisions), len(ledger.decisions) - len(decisions))


def decision_history(model: Model, *, top: int = 20) -> History:
    """The latest steps, undone ones included. `top=0` keeps them all."""
    require_at_least("top", top, 0)
    return history_of(aligner(model).pair, _log(model).ledger(), top)


def retrain(model: Model, *, out: Location | None = None, progress: bool = False) -> Model:
    """Train NMN anew, with its own settings: accepted pairs are seeds, and rejected ones negatives."""
    old, summary = aligner(model), model.summary
    decided = Decided.of(old.pair, _log(model).ledger())
    pair, negatives = taught(old.pair, decided)
    counts = len(decided.accepted), len(negatives.pairs), len(negatives.sources)
    if not any(counts):
        raise LinkLensError(
            f"The dataset {summary.dataset!r} has no decisions to learn from. Make or import some."
        )
    if out is not None:
        require_writable(Path(out))
    trainer = Trainer(old.settings, old.device, summary.seed, None, progress)
    with trainer.seeded():
        predictor = refit(old, pair, negatives, trainer)
    lead = "Retrained with decisions:"
    note = "{} {:,} accepted, {:,} rejected and {:,} without a counterpart.".format(lead, *counts)
    note = f"{summary.note.partition(lead)[0].strip()} {note}".strip()
    trained = Model(replace(summary, note=note, **training_record(predictor, trainer)), predictor)
    if out is not None:
        save_model(trained, Path(out))
    return trained


def _log(model: Model) -> DecisionLog:
    return DecisionLog(Database(database_path()), model.summary.dataset)
