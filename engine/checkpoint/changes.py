"""What an update has changed, and whether training again would pay."""

from dataclasses import replace

from ..graph.changes import NAMES_LISTED, numbers_of
from ..graph.edges import rows_among
from ..graph.graph import Graph, GraphPair, graphs_of
from ..graph.vocabulary import Vocabulary, fold_all
from .summary import Changes, Summary

TRAINING_PAYS = 0.1  # from this share of changed facts, or of new entities
_UPDATED = "Updated without training. Its test figures are from before the update."


def after_update(
    summary: Summary, before: Graph | GraphPair, after: Graph | GraphPair, notes: list[str]
) -> Summary:
    changes, graphs = summary.changes or Changes(summary.entities, summary.triples), graphs_of(after)
    for old, new in zip(graphs_of(before), graphs, strict=True):
        changes = _counted(changes, old, new)
    # Records have few facts, or none.
    size = max(changes.trained_facts, changes.trained_entities)
    pays = (
        changes.new_facts + changes.dropped_facts > TRAINING_PAYS * size
        or changes.new_entities > TRAINING_PAYS * changes.trained_entities
        or (summary.model == "kbgat" and bool(changes.new_relations))
    )
    changes = replace(changes, training_would_pay=pays)
    note = [summary.note.partition(_UPDATED)[0].strip(), *_in_words(changes), *notes]
    if isinstance(before, Graph):
        alike = _spelt_alike(before.entities, graphs[0].entities) + _spelt_alike(
            before.relations, graphs[0].relations
        )
        if alike:
            note.append(f"These are spelt alike, and were kept apart: {', '.join(alike[:NAMES_LISTED])}.")
    return replace(
        summary,
        note=" ".join(note).strip(),
        entities=sum(len(graph.entities) for graph in graphs),
        relations=sum(len(graph.relations) for graph in graphs),
        triples=sum(len(graph.facts) for graph in graphs),
        changes=changes,
    )


def _counted(changes: Changes, old: Graph, new: Graph) -> Changes:
    kept_facts = int(
        rows_among(numbers_of(new, [old.ids_of(*f) for f in old.facts.tolist()]), new.facts).sum()
    )
    kept_entities = sum(name in new.entities.number_of for name in old.entities.ids)
    return replace(
        changes,
        new_entities=changes.new_entities + len(new.entities) - kept_entities,
        new_facts=changes.new_facts + len(new.facts) - kept_facts,
        dropped_entities=changes.dropped_entities + len(old.entities) - kept_entities,
        dropped_facts=changes.dropped_facts + len(old.facts) - kept_facts,
        new_relations=[*changes.new_relations, *new.relations.labels[len(old.relations) :]],
    )


def _spelt_alike(old: Vocabulary, new: Vocabulary) -> list[str]:
    """The new names that differ from an old one only in letter case or accents."""
    added, names = [name for name in new.ids if name not in old.number_of], [*old.ids, *old.labels]
    known = dict(zip(fold_all(names), names, strict=True)) if added else {}
    pairs = zip(added, fold_all(added), strict=True)
    return [f"{name!r} beside {known[folded]!r}" for name, folded in pairs if folded in known]


def _in_words(changes: Changes) -> list[str]:
    counts = {
        "New facts": changes.new_facts,
        "New entities": changes.new_entities,
        "Facts gone": changes.dropped_facts,
        "Entities gone": changes.dropped_entities,
    }
    words = [_UPDATED, *(f"{name}: {count:,}." for name, count in counts.items() if count)]
    if changes.new_relations:
        words.append(f"Training never saw these relations: {', '.join(changes.new_relations)}.")
    if changes.training_would_pay:
        return [*words, "So much has changed that training again would pay."]
    return [*words, f"Train again once {TRAINING_PAYS:.0%} of the facts or the entities have changed."]
