"""Results as files, for the command line and the pages alike."""

from collections.abc import Iterable
from pathlib import Path

from ..errors import LinkLensError, UsageError
from ..files import require_new, write_whole
from ..graph.vocabulary import Vocabulary
from ..io.dataset import Report
from ..io.export import spreadsheet_text, table_text
from ..model import Model
from ..results import Completion, Completions, Matches
from . import for_page
from .completion import vocabularies

COLUMNS = "head relation tail head_label tail_label rank score confidence known reason ranker checkpoint"
MATCH_COLUMNS = "source target source_label target_label rank score confidence margin no_counterpart known"


def completions_csv(
    rows: Iterable[Completion], entities: Vocabulary, name: str | None, ranker: str, checkpoint: str
) -> bytes:
    """New facts go under the relation `name`, unless each row has its own."""

    def cells(row: Completion) -> list[object]:
        labels = [entities.label_of(end) for end in (row.head, row.tail)]
        confidence = "" if row.confidence is None else round(row.confidence, 4)
        outcome = [row.rank, round(row.score, 4), confidence, row.known, row.reason]
        return [row.head, name or row.relation or "", row.tail, *labels, *outcome, ranker, checkpoint]

    return spreadsheet_text([COLUMNS.split(), *map(cells, rows)]).encode()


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


def check_destination(path: Path, can_be_triples: bool, is_named: bool = True) -> None:
    """`is_named` says that the facts have a relation, which triples need."""
    if path.suffix.lower() not in ((".csv", ".tsv") if can_be_triples else (".csv",)):
        endings = ".csv for a table, or .tsv for triples" if can_be_triples else ".csv"
        raise LinkLensError(f"Cannot write {path}.", f"End its name in {endings}.")
    if path.suffix.lower() == ".tsv" and not is_named:
        raise UsageError("Triples need the relation's name. Give --relation or --saved, or write a .csv.")
    require_new(path)


def write_matches(path: Path, result: Matches, checkpoint: str) -> None:
    write_whole(path, matches_csv(result, checkpoint))


def write_completions(path: Path, model: Model, result: Completions, checkpoint: str) -> None:
    entities, rows = vocabularies(model)[0], result.completions
    if path.suffix.lower() == ".csv":
        write_whole(path, completions_csv(rows, entities, result.name, result.ranker, checkpoint))
    else:
        # For an invented relation, "known" is about another one that its references happen to share.
        new = [row for row in rows if not (row.known and result.name in (None, row.relation))]
        write_whole(path, triples_tsv((row.head, result.name or row.relation or "", row.tail) for row in new))
