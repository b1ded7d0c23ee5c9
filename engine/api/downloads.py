"""Results as files, for the command line and the pages alike."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import LinkLensError, UsageError
from ..files import require_new, write_whole
from ..graph.decision import FactIds, FactVerdicts
from ..graph.vocabulary import Vocabulary
from ..io.dataset import Report
from ..io.export import spreadsheet_text, table_text
from ..model import Model, aligner
from ..results import Checks, Completion, Completions, Matches
from ..review import writing
from ..store.checkpoints import name_of
from . import for_page
from .completion import vocabularies
from .workspace.logs import fact_verdicts

COLUMNS = (
    "head relation tail head_label tail_label rank score confidence known reason ranker checkpoint accepted"
)
MATCH_COLUMNS = "source target source_label target_label rank score confidence margin no_counterpart known"


class NamedAnswers(NamedTuple):
    """Answers as the facts that they would be. A pair that was called wrong is in no file."""

    rows: Sequence[Completion]
    name: str | None  # of their relation; empty if it has none yet, and None if each row has its own
    verdicts: FactVerdicts

    def facts(self) -> Iterator[tuple[Completion, FactIds, bool]]:
        """With each, whether the data holds it. A row may be known under another relation than the named."""
        rejected = set(self.verdicts.rejected)
        for row in self.rows:
            fact = row.head, (row.relation or "") if self.name is None else self.name, row.tail
            if not (row.wrong or fact in rejected):
                yield row, fact, row.known and fact[1] == row.relation

    def csv(self, entities: Vocabulary, ranker: str, checkpoint: str) -> bytes:
        accepted, table = set(self.verdicts.accepted), list[Sequence[object]]([COLUMNS.split()])
        for row, fact, is_known in self.facts():
            labels = [entities.label_of(end) for end in (row.head, row.tail)]
            confidence = "" if row.confidence is None else round(row.confidence, 4)
            outcome = [row.rank, round(row.score, 4), confidence, is_known, row.reason]
            table.append([*fact, *labels, *outcome, ranker, checkpoint, fact in accepted])
        return spreadsheet_text(table).encode()

    def triples(self) -> bytes:
        """Those that the user's files lack."""
        accepted = set(self.verdicts.accepted)
        return triples_tsv(fact for _, fact, is_known in self.facts() if fact in accepted or not is_known)


def matches_csv(result: Matches, checkpoint: str) -> bytes:
    table = result.to_frame()[MATCH_COLUMNS.split()].round(4)
    table = table.assign(ranker=result.ranker, checkpoint=checkpoint)
    return spreadsheet_text([list(table), *table.to_numpy().tolist()]).encode()


def skipped_csv(report: Report) -> bytes:
    rows = ((line.file, line.line, for_page(line.reason)) for line in report.skipped)
    return spreadsheet_text([("file", "line", "reason"), *rows]).encode()


def triples_tsv(facts: Iterable[tuple[str, str, str]]) -> bytes:
    """It has no header, so that it can be appended to a training file."""
    return table_text(facts, "\t").encode()


def check_destination(path: Path, is_named: bool) -> None:
    """For completions. `is_named` says that the facts have a relation, which triples need."""
    if path.suffix.lower() not in (".csv", ".tsv"):
        raise LinkLensError(f"Cannot write {path}.", "End its name in .csv for a table, or .tsv for triples.")
    if path.suffix.lower() == ".tsv" and not is_named:
        raise UsageError("Triples need the relation's name. Give --relation or --saved, or write a .csv.")
    require_new(path)


def check_table_destination(path: Path) -> None:
    if path.suffix.lower() != ".csv":
        raise LinkLensError(f"Cannot write {path}.", "End its name in .csv.")
    require_new(path)


def checks_csv(result: Checks) -> bytes:
    table = result.to_frame().round(4).fillna("")
    return spreadsheet_text([list(table), *table.to_numpy().tolist()]).encode()


def write_checks(path: Path, result: Checks) -> None:
    write_whole(path, checks_csv(result))


def format_for_matches(path: Path) -> str:
    """The format that a new file's ending asks for."""
    for name, form in writing.FORMATS.items():
        if path.name.lower().endswith(form.suffix):
            require_new(path)
            return name
    remedy = "End its name in .csv for a table, .sssom.tsv for SSSOM, .rdf for OAEI or .nt for N-Triples."
    raise LinkLensError(f"Cannot write {path}.", remedy)


def matches_file(model: Model, result: Matches, form: str) -> bytes:
    """A table holds every candidate with its figures. The other formats say that each pair is the same."""
    if form == "csv":
        return matches_csv(result, name_of(model.path) if model.path else "")
    return writing.written_matches(aligner(model).pair, model.summary.dataset, result.matches, form)


def write_completions(path: Path, model: Model, result: Completions, checkpoint: str) -> None:
    name = (result.name or "") if result.references or result.relation else None
    answers = NamedAnswers(result.completions, name, fact_verdicts(model.summary.dataset))
    is_table = path.suffix.lower() == ".csv"
    write_whole(
        path,
        answers.csv(vocabularies(model)[0], result.ranker, checkpoint) if is_table else answers.triples(),
    )
