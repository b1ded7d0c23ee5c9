"""Training a model from files or from decisions, loading one, and measuring it."""

import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from ..alignment import multilingual
from ..alignment.fit import refit
from ..alignment.gold import against_gold
from ..checkpoint.measurements import Evaluation
from ..checkpoint.packing import digest_of, digest_of_test
from ..checkpoint.summary import Summary, read_summary
from ..completion.updating import against_facts
from ..device import available_devices, choose_device, describe
from ..errors import LinkLensError, Message, UsageError, flagged, memory_reported, require_at_least
from ..explanation.explain import measure_explanations
from ..files import require_writable
from ..graph.changes import notes_on_unusable, usable_facts
from ..graph.decision import FactVerdicts
from ..graph.graph import Graph, GraphPair
from ..graph.vocabulary import decoded
from ..io.dataset import Dataset, warnings_of
from ..io.layouts import read_dataset, read_facts
from ..io.links import read_gold
from ..io.sources import Data, Location, Reading, ReadingOptions, Source, Sources
from ..model import TASKS, Model, aligner, linker, load_model, predictor_of, save_model
from ..predictor import Predictor
from ..review.rescoring import Decided
from ..review.retraining import taught
from ..store.checkpoints import checkpoint_path
from ..store.database import workspace_database
from ..store.decision_log import DecisionLog
from ..store.fact_log import FactLog, verdicts_in
from ..store.log_state import LogState
from ..training import distributed
from ..training.progress import Reporter, reporter_for
from ..training.resume import Snapshots
from ..training.settings import Settings
from ..training.trainer import Trainer

EXPLAINED_QUERIES = 100
_SMALLER = Message(
    "Use a smaller dim or batch_size (--set), or a part of the data", page="Use a part of the data"
)


def train(
    model: str,
    *data: Data,
    out: Location | None = None,
    preset: str = "default",
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    device: str = "auto",
    minutes: float | None = None,
    dataset: str | None = None,
    accepted: bool = False,
    resume: bool = False,
    progress: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Model:
    """Train "fsrl", "kbgat" or "nmn", measure it on held-out data, and write it to `out` if that is given.

    The data is read as by `inspect`. `accepted` adds the facts accepted in the app for the dataset, and
    takes the rejected ones out. `resume` goes on from the last step saved beside `out`. After Ctrl-C, the
    best model so far is returned and written.
    """
    plan = Plan(model, preset, settings or {}, seed, device, minutes, dataset and decoded(dataset), accepted)
    destination = None if out is None else Path(out)
    return train_model(plan, Sources.of(data, **reading), destination, resume, reporter_for(progress))


def retrain(model: Model, *, out: Location | None = None, progress: bool = False) -> Model:
    """Train NMN anew, with its own settings: accepted pairs are seeds, and rejected ones negatives."""
    return retrain_model(model, None if out is None else Path(out), False, reporter_for(progress))


def load(checkpoint: Location, *, device: str = "auto") -> Model:
    """Open a checkpoint file, or "demo:fsrl", "demo:kbgat", "demo:nmn" or "demo:records"."""
    return load_model(checkpoint_path(os.fspath(checkpoint)), device)


def evaluate(
    model: Model,
    *,
    shots: int | None = None,
    max_candidates: int | None = None,
    explanations: bool = False,
    queries: int | None = None,
    test: Data | None = None,
    encoding: str | None = None,
) -> Evaluation:
    """Every ranker's metrics on the test part. FSRL takes 3 shots and full candidate lists unless told.

    `explanations` adds, for a sample of 100 `queries`, the fall in MRR from removing five facts chosen by
    attention, by effect and at random. For NMN, `test` is a file of all the true pairs: the results are
    then each ranker's precision, recall and F1 against it. For KBGAT, it is a file of facts to ask for in
    place of the test part.
    """
    if queries is not None and not explanations:
        raise UsageError("--queries is the size of the sample for --explanations. Give both, or neither.")
    if explanations and test is not None:
        raise UsageError("--explanations uses the model's own test part, and not --test. Give one of them.")
    require_at_least("queries", queries, 1)
    if model.summary.model != "fsrl" and (shots is not None or max_candidates is not None):
        raise UsageError("--shots and --max-candidates apply to FSRL alone. Leave them out.")
    require_at_least("shots", shots, 1)
    require_at_least("max-candidates", max_candidates, 2)
    if test is None:
        evaluation = predictor_of(model).evaluate(shots, max_candidates)
    elif model.summary.model != "nmn":
        evaluation = against_facts(
            linker(model, "A test against your own facts"),
            read_facts(Sources.of([test], encoding=encoding)),
        )
    else:
        predictor, file = aligner(model), Source.of(test, Reading(), "the table").path
        evaluation = against_gold(
            predictor, *read_gold(predictor.pair, file, encoding, model.summary.dataset)
        )
    if evaluation is None:
        more = "with more known pairs" if model.summary.model == "nmn" else "on more facts"
        raise LinkLensError("This model's data was too small to hold a test part out.", f"Train {more}.")
    if not explanations:
        return evaluation
    falls = measure_explanations(predictor_of(model), queries or EXPLAINED_QUERIES, shots, max_candidates)
    return replace(evaluation, explanations=falls)


def devices() -> dict[str, str]:
    """A description of each device that models can run on here, by name. The default comes first."""
    return {name: describe(name) for name in (choose_device().type, *available_devices())}


def can_compare_meanings() -> bool:
    """Whether the `names` extra is installed, which NMN needs for `names=multilingual`."""
    return multilingual.is_installed()


def with_other_processes(device: str) -> AbstractContextManager[object]:
    """Under torchrun, `train` shares its work with the other processes inside this context."""
    return distributed.joined(choose_device(device))


@dataclass(frozen=True)
class Plan:
    model: str
    preset: str = "default"
    settings: Mapping[str, object] = field(default_factory=dict)
    seed: int = 0
    device: str = "auto"
    minutes: float | None = None
    dataset: str | None = None
    accepted: bool = False
    note: str = ""

    def checked_preset(self) -> Settings:
        """Check the plan before the data is read, so that a mistake shows at once."""
        if self.model not in TASKS:
            raise LinkLensError(f"There is no model called {self.model!r}.", f"Use {' or '.join(TASKS)}.")
        presets = TASKS[self.model].presets
        if self.preset not in presets:
            raise LinkLensError(f"There is no preset called {self.preset!r}.", f"Use {' or '.join(presets)}.")
        if self.minutes is not None and not self.minutes > 0:
            raise LinkLensError(f"Training cannot take {self.minutes} minutes.", "Give more than 0.")
        if not 0 <= self.seed < 2**63:
            raise LinkLensError(f"The seed cannot be {self.seed}.", "Give a whole number from 0 to 2^63 - 1.")
        if self.accepted and self.model == "nmn":
            raise UsageError("NMN learns from accepted matches, not facts. Use `linklens decisions retrain`.")
        presets[self.preset].changed(self.settings)
        return presets[self.preset]


@memory_reported(_SMALLER)
def train_model(
    plan: Plan,
    sources: Sources,
    out: Path | None,
    resume: bool,
    reporter: Reporter,
    log: LogState | None = None,
) -> Model:
    """log: a job's copy of the verdicts, in place of the workspace's."""
    preset, device = plan.checked_preset(), choose_device(plan.device)
    if not distributed.current().leads:
        out, resume, reporter = None, False, Reporter()
    _check_destination(out, resume, [*sources.paths, Path(str(plan.settings.get("names")))])
    cardinality = getattr(preset.changed(plan.settings), "cardinality", sources.cardinality)
    read = _read(plan, replace(sources, cardinality=cardinality), reporter, log)
    report, settings = read.report, preset.suited_to(read).changed(plan.settings)
    snapshots = _snapshots(
        out, resume, reporter, read.content, asdict(settings), plan.seed, asdict(read.verdicts)
    )
    trainer = Trainer(settings, device, plan.seed, plan.minutes, reporter, snapshots)

    def summarise(predictor: Predictor[Any], record: dict[str, Any]) -> Summary:
        return Summary(
            model=plan.model,
            dataset=plan.dataset or report.name,
            note=" ".join([plan.note, *_notes_on_verdicts(read), *predictor.notes]).strip(),
            entities=report.entities,
            relations=report.relations,
            triples=report.triples,
            preset=plan.preset,
            seed=plan.seed,
            **record,
        )

    return _run(trainer, read.content, lambda: TASKS[plan.model].fit(read, settings, trainer), summarise, out)


@memory_reported(_SMALLER)
def retrain_model(
    model: Model, out: Path | None, resume: bool, reporter: Reporter, log: LogState | None = None
) -> Model:
    """log: a job's copy of the decisions, in place of the workspace's."""
    old, summary = aligner(model), model.summary
    decided = Decided.of(old.pair, log or DecisionLog(workspace_database(), summary.dataset).state())
    pair, negatives = taught(old.pair, decided)
    counts = len(decided.accepted), len(negatives.pairs), len(negatives.sources)
    if not any(counts):
        raise LinkLensError(
            f"The dataset {summary.dataset!r} has no decisions to learn from.", "Make or import some."
        )
    _check_destination(out, resume, [])
    ruled_out = [each.tolist() for each in negatives]
    snapshots = _snapshots(out, resume, reporter, pair, asdict(old.settings), summary.seed, ruled_out)
    trainer = Trainer(old.settings, old.device, summary.seed, None, reporter, snapshots)
    lead = "Retrained with decisions:"
    note = "{} {:,} accepted, {:,} rejected and {:,} without a counterpart.".format(lead, *counts)
    note = f"{summary.note.partition(lead)[0].strip()} {note}".strip()
    fit = partial(refit, old, pair, negatives, trainer)
    return _run(trainer, pair, fit, lambda _, record: replace(summary, note=note, **record), out)


def stored_verdicts(dataset: str, log: LogState | None = None) -> FactVerdicts:
    if not (verdicts := verdicts_in(log or FactLog(workspace_database(), dataset).steps.state())):
        remedy = Message(
            "Accept some in the app, or check --dataset.", page="Accept some on the Complete page."
        )
        raise LinkLensError(f"The dataset {dataset!r} has no accepted facts.", remedy)
    return replace(
        verdicts, accepted=tuple(sorted(verdicts.accepted)), rejected=tuple(sorted(verdicts.rejected))
    )


def snapshot_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.resume")


def _check_destination(out: Path | None, resume: bool, inputs: list[Path]) -> None:
    if out is not None:
        require_writable(out, inputs)
    elif resume:
        raise UsageError("Resuming goes by the file that was to be written. Give the same `out`.")


def _read(plan: Plan, sources: Sources, reporter: Reporter, log: LogState | None) -> Dataset:
    read = read_dataset(sources)
    for line in warnings_of(read.report):
        reporter.tell(line)
    if sources.links and not read.report.links:
        cause = f"{sources.links.path} holds no usable pair."
        for last in read.report.skipped[-1:]:
            cause += f" Line {last.line}: " + last.reason + "."
        raise LinkLensError(cause, Message("Mend it, or leave --links out.", page="Mend it, or remove it."))
    if not plan.accepted:
        return read
    return replace(read, verdicts=stored_verdicts(plan.dataset or read.report.name, log))


def _notes_on_verdicts(read: Dataset) -> list[str]:
    if not isinstance(graph := read.content, Graph):
        return []
    counts = {"accepted": len(usable_facts(graph, read.verdicts)), "rejected": len(read.verdicts.rejected)}
    folded = [f"Trained with {verdict} facts: {count:,}." for verdict, count in counts.items() if count]
    return folded + notes_on_unusable(graph, read.verdicts)


def _snapshots(out: Path | None, resume: bool, reporter: Reporter, *run: Any) -> Snapshots:
    """A saved step serves only the same `run`: its data, its settings, and whatever else shapes it."""
    if out is None:
        return Snapshots()
    snapshots = Snapshots(snapshot_path(out), digest_of(*run))
    if resume:
        snapshots.read(reporter)
    return snapshots


def _run(
    trainer: Trainer,
    data: Graph | GraphPair,
    fit: Callable[[], Predictor[Any]],
    summarise: Callable[[Predictor[Any], dict[str, Any]], Summary],
    out: Path | None,
) -> Model:
    with trainer.stopping_on_interrupt():
        with trainer.seeded():
            predictor = fit()
        stopped, seconds = trainer.reporter.wants_stop, round(trainer.seconds, 1)
        trainer.tell("Measuring on the test part.")
        record = {
            "settings": asdict(predictor.settings),
            "trained_on": trainer.device.type,
            "training_seconds": seconds,
            "stopped_early": stopped,
            "curve": trainer.curve,
            "evaluation": predictor.evaluate_briefly(hurried=stopped),
            "test_digest": digest_of_test(data, predictor.content),
        }
        model = Model(summarise(predictor, record), out and _destination(out, stopped), predictor)
        if out and model.path:
            _save(model, model.path, snapshot_path(out))
    return model


def _destination(out: Path, stopped: bool) -> Path:
    """Half a training does not replace a whole one."""
    try:
        is_taken = stopped and not read_summary(out).stopped_early
    except LinkLensError:
        return out
    return out.with_suffix(f".stopped{out.suffix}") if is_taken else out


def _save(model: Model, path: Path, snapshot: Path) -> None:
    try:
        save_model(model, path)
    except LinkLensError as error:
        if not snapshot.exists():
            raise
        raise LinkLensError(error.message, flagged("Then resume.", "--resume")) from error
    if not model.summary.stopped_early:
        snapshot.unlink(missing_ok=True)
