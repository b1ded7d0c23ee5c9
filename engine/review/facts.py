"""Reviewing facts: what a card shows, and the verdicts as files."""

from dataclasses import dataclass

from ..errors import LinkLensError
from ..graph.changes import usable_facts, with_verdicts
from ..graph.decision import Decision, FactIds
from ..graph.graph import Graph
from ..io.export import spreadsheet_text
from ..results import Completion
from ..store.fact_log import fact_of, in_force, verdicts_in
from ..store.log_state import LogState

FORMATS = ("graph", "csv")  # the corrected graph, and the list of changes
COLUMNS = ("head", "relation", "tail", "head_label", "relation_label", "tail_label")
# By the verdict, and by whether the graph holds the fact.
CHANGES = {
    ("accepted", False): "added",
    ("accepted", True): "confirmed",
    ("rejected", True): "removed",
    ("rejected", False): "ruled out",
}


@dataclass(frozen=True)
class FactCard:
    fact: FactIds
    is_held: bool  # by the graph. If not, it is a suggestion.
    confidence: float | None
    reason: str
    alternatives: list[Completion]  # other tails
    standing: Decision | None


def labels_of(graph: Graph, fact: FactIds) -> tuple[str, str, str]:
    entities = graph.entities
    return entities.label_of(fact[0]), graph.relations.label_of(fact[1]), entities.label_of(fact[2])


def fact_in_words(graph: Graph, decision: Decision) -> str:
    return f"{decision.verdict} {' → '.join(labels_of(graph, fact_of(decision)))}"


def exported(graph: Graph, state: LogState, form: str, accepted_only: bool = False) -> tuple[bytes, int]:
    """A CSV file, and the number of its rows."""
    if form not in FORMATS:
        raise LinkLensError(
            f"Verdicts on facts have no format called {form!r}.",
            "Use graph for the corrected graph, or csv for the list of changes.",
        )
    if form == "graph":
        corrected = with_verdicts(graph, verdicts_in(state))
        rows = sorted(tuple(vars(corrected.named(*fact)).values()) for fact in corrected.facts.tolist())
        return spreadsheet_text([COLUMNS, *rows]).encode(), len(rows)
    held = {graph.ids_of(*fact) for fact in graph.facts.tolist()}
    usable = set(usable_facts(graph, verdicts_in(state)))

    def change(fact: FactIds, verdict: str) -> str:
        return "left out" if verdict == "accepted" and fact not in usable else CHANGES[verdict, fact in held]

    changes = [
        (change(fact, own.verdict), *fact, *labels_of(graph, fact), own.curator, own.day, own.note)
        for fact, own in in_force(state).items()
        if own.verdict == "accepted" or not accepted_only
    ]
    return spreadsheet_text([("change", *COLUMNS, "curator", "date", "note"), *changes]).encode(), len(
        changes
    )
