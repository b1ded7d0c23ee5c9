"""Completions, matches and accepted facts as files, for the command line and the pages alike."""

from collections.abc import Iterable
from pathlib import Path

from linklens.engine import Completions, LinkLensError, Matches, Model
from linklens.engine.files import require_new, write_whole
from linklens.engine.graph.vocabulary import Vocabulary
from linklens.engine.io.export import spreadsheet_text, table_text
from linklens.engine.model import completer
from linklens.engine.results import Completion

COLUMNS = "head relation tail head_label tail_label rank score confidence known reason ranker checkpoint"
MATCH_COLUMNS = "source target source_label target_label rank score confidence margin no_counterpart known"


def completions_csv(
    rows: Iterable[Completion], entities: Vocabulary, name: str | None, ranker: str, checkpoint: str
) -> bytes:
    """name: what new facts go under, unless each row has its own relation."""

    def cells(row: Completion) -> list[object]:
        labels = [entities.label_of(end) for end in (row.head, row.tail)]
        confidence = "" if row.confidence is None else round(row.confidence, 4)
        outcome = [row.rank, round(row.score, 4), confidence, row.known, row.reason]
        return [row.head, name or row.relation or "", row.tail, *labels, *outcome, ranker, checkpoint]

    return spreadsheet_text([COLUMNS.split(), *map(cells, rows)]).encode()


def matches_csv(result: Matches, checkpoint: str) -> bytes:
    table = (
        result.to_frame()[MATCH_COLUMNS.split()].round(4).assign(ranker=result.ranker, checkpoint=checkpoint)
    )
    return spreadsheet_text([list(table), *table.to_numpy().tolist()]).encode()


def triples_tsv(facts: Iterable[tuple[str, str, str]]) -> bytes:
    """With no header, so that it can be appended to a training file."""
    return table_text(facts, "\t").encode()


def check_destination(path: Path, is_named: bool) -> None:
    if path.suffix.lower() not in (".csv", ".tsv"):
        raise LinkLensError(f"Cannot write {path}. End its name in .csv for a table, or .tsv for triples.")
    if path.suffix.lower() == ".tsv" and not is_named:
        raise LinkLensError("Triples need the relation's name. Give --relation or --saved, or write a .csv.")
    require_new(path)


def check_table_destination(path: Path) -> None:
    if path.suffix.lower() != ".csv":
        raise LinkLensError(f"Cannot write {path}. End its name in .csv.")
    require_new(path)


def write_matches(path: Path, result: Matches, checkpoint: str) -> None:
    write_whole(path, matches_csv(result, checkpoint))


def write_completions(path: Path, model: Model, result: Completions, checkpoint: str) -> None:
    entities, rows = completer(model).graph.entities, result.completions
    if path.suffix.lower() == ".csv":
        write_whole(path, completions_csv(rows, entities, result.name, result.ranker, checkpoint))
    else:
        # For an invented relation, "known" is about another one that its references happen to share.
        new = [row for row in rows if not (row.known and result.name in (None, row.relation))]
        write_whole(path, triples_tsv((row.head, result.name or row.relation or "", row.tail) for row in new))
