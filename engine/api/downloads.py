"""Results as files, for the command line and the pages alike."""

from collections.abc import Iterable
from pathlib import Path

from ..errors import LinkLensError, UsageError
from ..files import require_new, write_whole
from ..graph.vocabulary import Vocabulary
from ..io.dataset import Report
from ..io.export import spreadsheet_text, table_text
from ..model import Model, aligner
from ..results import Checks, Completion, Completions, Matches
from ..review import writing
from ..store.checkpoints import name_of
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
    entities, rows = vocabularies(model)[0], result.completions
    if path.suffix.lower() == ".csv":
        write_whole(path, completions_csv(rows, entities, result.name, result.ranker, checkpoint))
    else:
        # For an invented relation, "known" is about another one that its references happen to share.
        new = [row for row in rows if not (row.known and result.name in (None, row.relation))]
        write_whole(path, triples_tsv((row.head, result.name or row.relation or "", row.tail) for row in new))
