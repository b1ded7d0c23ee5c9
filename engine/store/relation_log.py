"""The relations that users have taught and saved."""

from dataclasses import asdict, dataclass

import sqlalchemy as sql

from ..errors import LinkLensError
from ..graph.graph import Graph
from ..graph.vocabulary import did_you_mean, tidy
from .database import Database, log_table, text_columns
from .log_state import require_own

# A definition of null deletes the name.
_RELATIONS = log_table(
    "saved_relations", *text_columns("name", "curator"), sql.Column("definition", sql.JSON)
)


@dataclass(frozen=True)
class SavedRelation:
    """A relation as its examples define it. They go by id, so that it outlives retraining."""

    relation: str | None  # the graph's own relation that it started from
    references: list[tuple[str, str]]
    wrong: list[tuple[str, str]]

    def within(self, graph: Graph) -> tuple["SavedRelation", list[str]]:
        """The relation without what a newer export of the graph has dropped, and a note on that."""
        gone = {name for pair in self.references + self.wrong for name in pair} - set(graph.entities.ids)
        right = [pair for pair in self.references if gone.isdisjoint(pair)]
        wrong = [pair for pair in self.wrong if gone.isdisjoint(pair)]
        relation = self.relation if self.relation in graph.relations.ids else None
        note = f"Left out the saved pairs with {', '.join(sorted(gone))}, which this model's graph lacks."
        return SavedRelation(relation, right, wrong), [note] if gone else []


class RelationLog:
    def __init__(self, database: Database, curator: str = "") -> None:
        self.database, self.curator = database, curator

    def save(self, dataset: str, name: str, relation: SavedRelation) -> None:
        if not tidy(name) or not relation.references:
            raise LinkLensError("A saved relation needs a name and at least one reference pair.")
        self._define(dataset, tidy(name), asdict(relation))

    def delete(self, dataset: str, name: str) -> None:
        """Delete a saved relation. Its accepted facts stay."""
        self._define(dataset, name, None)

    def saved(self, dataset: str) -> dict[str, SavedRelation]:
        latest = {entry.name: entry.definition for entry in self.database.entries(_RELATIONS, dataset)}
        return {
            name: SavedRelation(
                kept["relation"], *([(h, t) for h, t in kept[sort]] for sort in ("references", "wrong"))
            )
            for name, kept in sorted(latest.items())
            if kept
        }

    def find(self, dataset: str, name: str) -> SavedRelation:
        saved = self.saved(dataset)
        if tidy(name) not in saved:
            hint = did_you_mean(name, saved, otherwise="Save it on the app's Complete page first.")
            raise LinkLensError(f"The dataset {dataset!r} has no saved relation called {name!r}.", hint)
        return saved[tidy(name)]

    def _define(self, dataset: str, name: str, definition: dict[str, object] | None) -> None:
        for last in self.database.entries(_RELATIONS, dataset, _RELATIONS.c.name == name)[-1:]:
            require_own(self.curator, last.curator if last.definition else "", "saved that relation")
        row = {"name": name, "definition": definition, "curator": self.curator}
        self.database.append(dataset, {_RELATIONS: [row]})
