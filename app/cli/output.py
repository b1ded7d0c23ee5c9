"""Results as tables for people at a terminal."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from .. import wording

if TYPE_CHECKING:
    from linklens.engine import Checks, Completions, EntityProfile, Evaluation, Explanation, Matches, Report
    from linklens.engine.api.results import (
        CheckedFact,
        Completion,
        Edge,
        Exported,
        History,
        Imported,
        Match,
        Moved,
        Summary,
    )

SKIPPED_LINES_SHOWN = 20
NAMES_SHOWN = 8
_FALLS = {"fall_by_attention": "By attention", "fall_by_effect": "By effect", "fall_at_random": "At random"}
_GOLD = {"precision": "Precision", "recall": "Recall", "f1": "F1", "calibration_error": "Calibration error"}
_COUNTS = ("Line", "Facts", "Entities", "Queries", "Rank")
_MEASURES = (
    "Score",
    "Margin",
    "Confidence",
    "Attention",
    "Effect",
    "Weight",
    "Adds",
    "Likeness",
    *_GOLD.values(),
)
_NUMERIC = {*_COUNTS, *_MEASURES, *_FALLS.values(), *wording.METRICS.values()}


def error(message: str) -> None:
    Console(stderr=True).print(_literal(f"Error: {message}"), soft_wrap=True)


def report(result: Report) -> None:
    links = f", {result.links:,} links" if result.links else ""
    _say(f"{result.name} ({result.layout}): {wording.size(result)}{links}.")
    _say(*wording.descriptions(result))
    _table(
        ["File", "Column", "Read as"],
        ([each.file, each.column, wording.role(each)] for each in result.columns),
    )
    _table(["Sample facts: head", "Relation", "Tail"], map(wording.labels_of, result.sample_facts))
    _table(
        ["Sample entities: id", "Name", "Described by"],
        ([each.id, each.label, wording.described(each)] for each in result.sample_entities),
    )
    _say(f"Duplicates dropped: {result.duplicates:,}. Lines skipped: {len(result.skipped):,}.", *result.notes)
    shown = result.skipped[:SKIPPED_LINES_SHOWN]
    _table(["File", "Line", "Skipped because"], ((line.file, line.line, line.reason) for line in shown))
    if len(shown) < len(result.skipped):
        _say("--json lists all the skipped lines.")
    if alike := result.near_duplicates:
        _say(f"Near-duplicate names, kept apart: {wording.count(len(alike), 'group')}.")
        _say(*(f"  {', '.join(map(repr, group[:NAMES_SHOWN]))}" for group in alike[:NAMES_SHOWN]))
    _table(["Facts", "Entities"], ([wording.band(band), f"{band.entities:,}"] for band in result.degrees))
    _say(*map(wording.suitability, result.suits))


def trained(summary: Summary, out: str) -> None:
    _say(f"Trained {summary.model} on {summary.dataset} in {summary.training_seconds:.0f} s.")
    if summary.evaluation:
        evaluation(summary.evaluation)
    _say(wording.verdict(summary), summary.note)
    _say(f"Wrote {out}. To explore it, run `linklens` and load it on the Models page.")
    if summary.stopped_early:
        _say("The same command with --resume goes on from where it stopped.")


def updated(summary: Summary, out: str) -> None:
    _say(summary.note, f"Wrote {out}, with {wording.size(summary)}.")


def checks(result: Checks, are_claims: bool) -> None:
    judged = wording.count(result.checked, "claim" if are_claims else "fact")
    _say(f"Judged {judged}. The least likely come first.")
    _checked(result.facts)
    _say(*result.notes, wording.CLAIM_CONFIDENCE if are_claims else wording.FACT_CONFIDENCE)


def entity(result: EntityProfile) -> None:
    _say(result.label if result.label == result.id else f"{result.label} [{result.id}]", *result.notes)
    _say(*(f"{name}: {', '.join(values)}" for name, values in wording.description(result).items()))
    rows = (
        [relation, len(own), wording.some_of([label for _, label in own], NAMES_SHOWN)]
        for relation, own in wording.by_relation(result).items()
    )
    _table(["Relation", "Facts", "With"], rows)
    _checked(result.suggestions, "Probably missing")
    _checked(result.doubtful, "Doubtful")
    _table(["Similar", "Likeness"], ([each.label, wording.percent(each.likeness)] for each in result.similar))


def _checked(facts: Sequence[CheckedFact], heading: str = "Fact") -> None:
    columns = [heading, "Confidence", "Reason", "Instead"][: 4 if any(row.instead for row in facts) else 3]
    rows = (
        [wording.fact(row), wording.percent(row.confidence), row.reason, row.instead_label or ""]
        for row in facts
    )
    _table(columns, (row[: len(columns)] for row in rows))


def evaluation(result: Evaluation) -> None:
    _say(str(result.protocol))
    rows = (
        [name, *(f"{metrics[key]:.3f}" for key in wording.METRICS)]
        for name, metrics in result.results.items()
    )
    _table(["Ranker", *wording.METRICS.values()], rows)
    _say(wording.reliability(result), wording.unmeasured(result))
    if result.open_setting:
        evaluation(result.open_setting)
    if result.explanations:
        _say("The fall in MRR from removing five facts for each query.")
        falls = (
            [name, figures["queries"], *(f"{figures[key]:.3f}" for key in ("mrr", *_FALLS))]
            for name, figures in result.explanations.items()
        )
        _table(["Ranker", "Queries", "MRR", *_FALLS.values()], falls)
        _say(*(wording.attention_overall(*each) for each in result.explanations.items()))


def against_gold(result: Evaluation) -> None:
    _say(result.protocol.description)
    rows = ([name, *(f"{own[key]:.3f}" for key in _GOLD)] for name, own in result.results.items())
    _table(["Ranker", *_GOLD.values()], rows)


def evaluation_in_detail(result: Evaluation) -> None:
    evaluation(result)
    rankers = list(result.results)
    relations = (
        [each.label, each.queries, *(f"{each.results[name]['mrr']:.3f}" for name in rankers)]
        for each in result.by_relation
    )
    _table(["Relation", "Queries", *(f"{wording.ranker(name)} MRR" for name in rankers)], relations)
    mistakes = []
    for each in result.mistakes:
        ranks = [f"{each.ranks[name]:,.0f}" for name in rankers]
        mistakes.append([wording.question_of(each), wording.answer_of(each), *ranks, each.instead_label])
    _table(["Worst mistakes", "Right answer", *map(wording.rank_by, rankers), "Ranked first"], mistakes)


def completions(result: Completions) -> None:
    _say(f"Ranked by {result.ranker}" + (f", for {result.relation}." if result.relation else "."))
    if result.references:
        _say("References: " + "; ".join(f"{head} → {tail}" for head, tail in result.references))
    rows = [
        {
            "Rank": row.rank,
            "Head": row.head,
            "Head label": _other_label(row, row.head, row.head_label),
            "Relation": "" if result.relation else row.relation or "",
            "Tail": row.tail,
            "Tail label": _other_label(row, row.tail, row.tail_label),
            # Where ids are opaque, the labels are what a person reads.
            "Label": row.label,
            "Score": f"{row.score:.3f}",
            "Confidence": wording.confidence(row),
            **{wording.rank_by(name): rank for name, rank in row.ranks.items() if name != result.ranker},
            "In the data": wording.status(row),
            "Reason": row.reason,
        }
        for row in result.completions
    ]
    columns = [name for first in rows[:1] for name in first if any(row[name] for row in rows)]
    if all(row.label in (row.head, row.relation, row.tail) for row in result.completions):
        columns = [name for name in columns if name != "Label"]
    _table(columns, ([row[name] for name in columns] for row in rows))
    _say(*result.notes, wording.how_to_read(result.completions) if "Confidence" in columns else "")


def _other_label(row: Completion, id: str, label: str) -> str:
    """An end's label, unless its id or the answer's own label says the same."""
    return "" if label in (id, row.label) else label


def matches(result: Matches, out: Path | None) -> None:
    _say(f"Ranked by {result.ranker}.")
    step = -1 if result.reverse else 1
    given, found = ("Source", "Target")[::step]

    def cells(row: Match) -> list[object]:
        labels = (row.source_label, row.target_label)[::step]
        figures = [f"{row.score:.3f}", f"{row.margin:+.3f}", wording.percent(row.confidence)]
        remarks = {"in the links": row.known, wording.NO_COUNTERPART: wording.lacks_counterpart(row)}
        return [labels[0], row.rank, labels[1], *figures, ", ".join(filter(remarks.get, remarks))]

    _table([given, "Rank", found, "Score", "Margin", "Confidence", "Note"], map(cells, result.matches))
    _say(*result.notes, f"Wrote {out}." if out else "")


def explanation(result: Explanation) -> None:
    _say(wording.standing(result), *(path.words for path in result.paths))
    _table(["Field", "Source", "Target", "Adds"], map(wording.compared, result.fields))
    headings = {
        side.side: wording.coverage(side) for side in result.sides if side.facts_read or not result.fields
    }
    if any(edge.side == "path" for edge in result.edges):
        headings["path"] = "Other facts on those paths."
    for side, heading in headings.items():
        _facts(heading, [edge for edge in result.edges if edge.side == side])
    for opened in result.opened:
        _facts(wording.more_about(opened), opened.edges)
    _table(
        ["Reference", "Weight"],
        ([f"{r.head_label} → {r.tail_label}", f"{r.weight:.1%}"] for r in result.references),
    )
    if result.decisive:
        _say(
            wording.decisive(result.decisive), *(f"  {wording.fact(fact)}" for fact in result.decisive.facts)
        )
    if result.test:
        _say(wording.attention_test(result.test))
    if result.rank is not None and (result.edges or not result.fields):
        _say(wording.EFFECT)


def imported(result: Imported) -> None:
    _say(wording.imported(result))


def exported(result: Exported, out: str, row: str) -> None:
    _say(f"Wrote {wording.count(result.rows, row)} to {out}.{wording.left_out(result)}")
    if result.encoded:
        _say(wording.encoded(result.encoded))


def moved(result: Moved) -> None:
    _say(
        f"Entries copied: {result.copied:,}. There already: {result.already_there:,}. "
        "The SQLite file is unchanged."
    )


def history(result: History) -> None:
    rows = (
        [e.step, e.time, e.curator, f"{e.summary} (undone)" if e.undone else e.summary, e.note]
        for e in result.events
    )
    _table(["Step", "Time (UTC)", "Curator", "What", "Note"], rows)
    if not result.events:
        _say("Nothing has been decided yet.")


def _facts(heading: str, edges: Sequence[Edge]) -> None:
    _say(heading)
    _table(["Fact", "Attention", "Effect"], ([wording.fact(edge), *wording.figures(edge)] for edge in edges))


def _literal(value: object) -> Text:
    """A name is never markup, and cannot send the terminal a control sequence."""
    return Text(re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda control: repr(control[0])[1:-1], str(value)))


def _say(*lines: str) -> None:
    for line in filter(None, lines):
        Console().print(_literal(line), soft_wrap=True)


def _table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD)
    for column in columns:
        table.add_column(
            column,
            justify="right" if column in _NUMERIC or column.endswith((" rank", " MRR")) else "left",
            overflow="fold",
        )
    for row in rows:
        table.add_row(*map(_literal, row))
    if table.rows:
        console = Console()
        (console if console.is_terminal else Console(width=400)).print(table)
