"""The same weights over another graph.

The path network and the evidence need no vector for an entity. The paper's model gets one for each new
entity, from the trained entities that are like it.
"""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from ..checkpoint.measurements import Evaluation
from ..errors import LinkLensError
from ..graph.changes import identified, numbers_of, with_names
from ..graph.edges import rows_among
from ..graph.graph import Graph, Part, unit_length
from ..graph.view import GraphView
from ..io.layouts import NamedFacts
from .predictor import CompletionPredictor


def reading(old: CompletionPredictor, graph: Graph) -> CompletionPredictor:
    """graph: one that `graph.changes` has made of the predictor's own."""
    learned, view = old.learned, GraphView.of(graph)
    name, key = old.name, old.ensemble.scorers[old.name].entity_table
    table, now = learned.scorers[name].tensors[key].cpu(), graph.entities.number_of
    is_kept = [entity in now for entity in old.graph.entities.ids[: len(table)][: learned.first_new]]
    trained = table[torch.as_tensor(np.flatnonzero(is_kept))]
    tensors = {**learned.scorers[name].tensors, key: torch.cat([trained, _derived(trained, view)])}
    learned = replace(
        learned,
        scorers={**learned.scorers, name: replace(learned.scorers[name], tensors=tensors)},
        weights_for_new=old.ensemble.without_memory.weights,
        first_new=len(trained),
        trained_relations=learned.trained_relations or len(old.graph.relations),
    )
    new = CompletionPredictor(name, graph, learned, old.settings, old.device)
    new.view = view
    if learned.checker is None:  # so that one is trained once, and not after every verdict
        new.original = old.original or old
    return new


def against_facts(old: CompletionPredictor, named: NamedFacts) -> Evaluation:
    """Ask for these facts in place of the test part. Any that the graph holds is taken out of it first."""
    facts = [identified(old.graph, fact) for fact in named.facts]
    if not any(relation in old.graph.relations.number_of for _, relation, _ in facts):
        raise LinkLensError(
            "The model's graph has none of the file's relations.", "Give a table of facts about that graph."
        )
    graph = with_names(old.graph, facts)
    asked = np.unique(numbers_of(graph, facts), axis=0)
    is_asked = rows_among(graph.facts, asked)
    held = int((is_asked & (graph.parts == Part.TRAIN)).sum())
    graph = replace(graph, parts=np.where(graph.readable, Part.TRAIN, Part.UNUSED)).keeping(~is_asked)
    graph = graph.with_facts(asked, Part.TEST)
    evaluation = reading(old, replace(graph, readable=graph.parts == Part.TRAIN)).evaluate(None, None)
    assert evaluation is not None
    warnings = [f"The training part has {held:,} of them. They are hidden, but KBGAT may remember them."]
    description = " ".join([evaluation.protocol.description, *(warnings if held else []), *named.notes])
    return replace(evaluation, protocol=replace(evaluation.protocol, description=description))


def _derived(trained: Tensor, view: GraphView) -> Tensor:
    """For each later entity, the mean vector of those that share its neighbours or its relations."""
    vectors, count = trained.numpy(), len(trained)
    derived = np.zeros((view.index.size - count, vectors.shape[1]), np.float32)
    for profiles in (view.neighbour_profiles, view.relation_profiles) if len(derived) and count else ():
        derived += unit_length(profiles.rows[count:] @ (profiles.rows[:count].T @ vectors))
    usual_length = np.linalg.norm(vectors, axis=1).sum() / max(count, 1)
    return torch.from_numpy(unit_length(derived) * usual_length)
