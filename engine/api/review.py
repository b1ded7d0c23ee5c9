"""Reviewing an NMN model's matches, and exchanging the decisions that the workspace holds for a dataset."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date
from functools import cache, partial
from pathlib import Path

import pandas as pd

from ..errors import LinkLensError, require_at_least
from ..explanation.alignment import PredictedMatch
from ..explanation.result import ComparedField, NeighbourPair
from ..files import require_new, write_whole
from ..graph.decision import Decision, Verdict
from ..graph.vocabulary import tidy
from ..io.sources import Data, Location, Reading, Source
from ..model import Model, aligner, completer
from ..review import facts, queues, writing
from ..review.card import Agreement, Card, agreements, card_of
from ..review.history import Describe, History, history_of, match_in_words, summary_of
from ..review.importing import Imported, import_file
from ..review.locks import Dealer
from ..review.rescoring import Workbench
from ..review.writing import Exported
from ..store.database import workspace_database
from ..store.decision_log import DecisionLog, shared_log
from ..store.fact_log import FactLog
from ..store.log_state import Step, Taken, is_own
from .workspace import is_read_only, require_permission
from .workspace.models import SavedModel, Waiting, built_once


def import_decisions(
    model: Model, file: Data, *, encoding: str | None = None, overrule: bool = False
) -> Imported:
    """Add a file's decisions as one step, or none of them. Only with `overrule` may they replace others."""
    path = Source.of(file, Reading(), "the table").path
    return import_file(aligner(model).pair, _log(model), path, encoding, overrule)


def export_decisions(
    model: Model, out: Location, *, format: str = "sssom", accepted_only: bool = False
) -> Exported:
    """Write the decisions in force to a new file: "sssom", "oaei", "ntriples" or "csv".

    For a KBGAT or an FSRL model, "graph" is the corrected graph, and "csv" the list of changes.
    """
    if model.summary.model != "nmn":
        content, rows = facts.exported(completer(model).graph, _log(model).state(), format, accepted_only)
        require_new(Path(out))
        write_whole(Path(out), content)
        return Exported(rows, 0, 0)
    if format not in writing.FORMATS:
        raise LinkLensError(f"There is no format called {format!r}.", f"Use {' or '.join(writing.FORMATS)}.")
    pair, state = aligner(model).pair, _log(model).state()
    require_new(Path(out))
    content, counts = writing.exported(pair, model.summary.dataset, state, format, accepted_only)
    write_whole(Path(out), content)
    return counts


def decision_history(model: Model, *, top: int = 20) -> History:
    """The latest steps, undone ones included. `top=0` keeps them all."""
    require_at_least("top", top, 0)
    return history_of(_describer(model), _log(model).state(), top)


class CannotUndo(LinkLensError):
    """A later step stands in the way."""


class Reviewer:
    """What one curator can do with a model's log, be it of matches or of facts.

    `curator` is asked for a name at each decision, since the name may change.
    """

    def __init__(self, saved: SavedModel, curator: Callable[[], str]) -> None:
        self.saved, self._curator, self._log = saved, curator, _log(saved.load())
        self._state, self._describe = self._log.state(), _describer(saved.load())
        self._dealer = Dealer() if is_read_only() else _dealer(self._log.dataset)
        self.steps = len(self._state.steps)

    @property
    def curator(self) -> str:
        return tidy(self._curator())

    def history(self, top: int, until: int) -> History:
        return history_of(self._describe, self._state, top, until)

    def last_step(self, suits: Callable[[Step], bool]) -> tuple[int, str] | None:
        """The number and the summary of the curator's latest step that suits and can be undone."""
        step = self._state.last_step_of(self.curator, suits)
        return (step.number, summary_of(self._describe, self._state, step)) if step else None

    def can_undo(self, number: int) -> bool:
        step = self._state.steps[number - 1]
        return self._state.can_undo(step) and is_own(self.curator, step.curator) and not is_read_only()

    def undo(self, number: int) -> Step:
        """Undo a step of the curator's, and return it."""
        try:
            self._to_write().undo(self.curator, number)
        except Taken as taken:
            wanted = self._describe(taken.wanted)
            cause = f'Undoing step {number} would bring back "{wanted}", but {self._since(taken)}.'
            raise CannotUndo(cause) from taken
        return self._log.state().steps[number - 1]

    def _since(self, taken: Taken) -> str:
        return f"{taken.holding.curator or 'somebody'} has since {self._describe(taken.holding)}"

    def _to_write(self) -> DecisionLog:
        require_permission()
        return self._log


class Review(Reviewer):
    """A model's matches under the decisions stored so far. Sources and targets go by id."""

    def __init__(
        self, saved: SavedModel, ranker: str, curator: Callable[[], str], waiting: Waiting = None
    ) -> None:
        super().__init__(saved, curator)
        bench = workbench_of(saved, ranker, waiting)
        self.ranker, self._pair, self._board = ranker, bench.pair, bench.under(self._state)
        self.sources, self.targets = self._pair.sources, self._pair.targets
        self.several_targets = self._pair.several[0]

    def counts(self) -> tuple[Counter[str], int]:
        """How many sources have each status, and how many pairs are rejected."""
        return Counter(self._board.decided.status.tolist()), len(self._board.decided.rejected)

    def withdrawn_seeds(self) -> int:
        """How many pairs the model learned as accepted that no longer are."""
        return len(self._board.decided.withdrawn)

    def matches(self, search: str = "") -> pd.DataFrame:
        return queues.overview(self._board, search)

    def queue(self, name: str) -> list[str]:
        return [self.sources.ids[source] for source in queues.QUEUES[name](self._board).tolist()]

    def deal(self, sources: Iterable[str]) -> str | None:
        """Take the first of the sources whose card no other curator has open."""
        return self._dealer.deal(self.curator, sources)

    def opened_by(self, source: str) -> str | None:
        return self._dealer.holder(source)

    def card(self, source: str, asked_for: str | None = None) -> Card:
        """The source's best candidates, and the target that is `asked_for` even if it is not among them."""
        target = None if asked_for is None else self._pair.offset + self.targets.find(asked_for)
        return card_of(self._board, self.sources.find(source), target)

    def fields(self, source: str, target: str) -> list[ComparedField]:
        return self._match(self.ranker, source, target).fields(())

    def neighbours(
        self, source: str, target: str, limit: int
    ) -> tuple[list[NeighbourPair], list[Agreement], int]:
        """The pairs of neighbours that NMN sampled, a few that are matched, and how many are confirmed."""
        match = self._match(self._board.bench.predictor.name, source, target)
        return list(match.read(()).neighbour_pairs), *agreements(
            self._board, match.given, match.answer, limit
        )

    def overruled_by(self, source: str, target: str | None, verdict: Verdict) -> list[Decision]:
        """The other curators' decisions that this one would go against."""
        return self._state.standing(source).overruled_by(self._signed(source, target, verdict))

    def decide(
        self,
        source: str,
        target: str | None,
        verdict: Verdict,
        note: str,
        seen: dict[str, int],
        overrule: bool = False,
    ) -> bool:
        """Return whether the decision was new. Only with `overrule` may it go against another curator.

        `seen` has the revision at which the curator saw the source. Anything newer refuses the decision.
        Any other source in `seen` holds the target now, and its match is rejected in the same step.
        """
        source = self.sources.identify(source)
        seen = {self.sources.identify(name): revision for name, revision in seen.items()}
        target = self.targets.identify(target or "") if verdict in ("accepted", "rejected") else None
        freed = [self._signed(holder, target, "rejected") for holder in seen if holder != source]
        decisions = [*freed, self._signed(source, target, verdict, note)]
        try:
            return self._to_write().review(self.curator, decisions, seen, overrule)
        except Taken as taken:
            raise LinkLensError(f"Not saved: {self._since(taken)}.", "Look again.") from taken

    def export(self, form: str, accepted_only: bool) -> tuple[bytes, Exported]:
        """The decisions that stand at this moment."""
        return writing.exported(self._pair, self._log.dataset, self._log.state(), form, accepted_only)

    def import_file(self, path: Path, overrule: bool) -> Imported:
        return import_file(self._pair, self._to_write(), path, None, overrule, self.curator)

    def _match(self, ranker: str, source: str, target: str) -> PredictedMatch:
        ends = self.sources.find(source), self._pair.offset + self.targets.find(target)
        return PredictedMatch(self._board.bench.predictor, ranker, *ends)

    def _signed(self, source: str, target: str | None, verdict: Verdict, note: str = "") -> Decision:
        model, day = self._board.bench.fingerprint, date.today()
        decision = Decision(source, target, verdict, curator=self.curator, note=tidy(note), day=day)
        return replace(decision, model=model, cardinality=self._pair.cardinality)


def _log(model: Model) -> DecisionLog:
    if model.summary.model == "nmn":
        return shared_log(workspace_database(), model.summary.dataset)
    return FactLog(workspace_database(), model.summary.dataset).steps


def workbench_of(saved: SavedModel, ranker: str, waiting: Waiting = None) -> Workbench:
    return built_once(
        saved, f"workbench by {ranker}", lambda: Workbench(aligner(saved.load()), ranker), waiting
    )


def _describer(model: Model) -> Describe:
    if model.summary.model == "nmn":
        return partial(match_in_words, aligner(model).pair)
    return partial(facts.fact_in_words, completer(model).graph)


@cache
def _dealer(dataset: str) -> Dealer:
    return Dealer()
