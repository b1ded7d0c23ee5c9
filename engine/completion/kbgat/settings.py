"""The settings and presets of a KBGAT model: for its own network, the path network and the evidence."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from ...errors import LinkLensError
from ...graph.edges import distinct
from ...graph.graph import Part
from ...io.dataset import Dataset
from ...training.settings import MANY_FACTS, Settings, bounded, growth

SPARSE_BELOW = 4  # facts for each entity
FEW_ENTITIES, MANY_ENTITIES = 500, 80_000
SAMPLED_PAST, SAMPLED_EDGES = 2, 8  # times the usual size; edges
LONG_PATHS: dict[str, Any] = {"path_layers": 6, "path_edges": 600, "path_answer_edges": 4000}
FOR_FEW_ENTITIES: dict[str, Any] = {"input_dim": 32, "dim": 128, "num_filters": 8, "knots": 12}


@dataclass(frozen=True)
class LinkSettings(Settings):
    steps: int = bounded(650, 1)
    learning_rate: float = bounded(0.004, 0)
    validations: int = bounded(8, 1)
    validation_facts: int = bounded(1000, 1)  # at most
    # joint: encoder and decoder together, with a softmax over negatives. two-stage: the paper's two losses.
    recipe: Literal["joint", "two-stage"] = "joint"
    input_dim: int = bounded(64, 2)
    dim: int = bounded(64, 2)
    num_heads: int = bounded(2, 1)
    num_filters: int = bounded(10, 2)
    # The ablations: two_hop=0, edge_relations=false and attention=false.
    two_hop: int = bounded(4, 0)  # at most this many two-hop edges an entity
    edge_relations: bool = True
    attention: bool = True
    dropout: float = bounded(0.1, 0, 0.9)
    input_dropout: float = bounded(0.3, 0, 0.9)  # of the entities' own vectors, so that neighbours are needed
    epochs: int = bounded(100, 1)  # ends a small graph's training before `steps` does
    # Each step encodes every entity. This many in all end a large graph's training early; 0 for no limit.
    encodings: int = bounded(0, 0)
    batch_size: int = bounded(4096, 1)
    negatives: int = bounded(1024, 1)
    knots: int = bounded(10, 2)  # in each dimension, between which training reads ConvKB off straight lines
    vector_speed: float = bounded(7.0, 0)  # entity and relation vectors learn this many times faster
    # joint only
    near_negatives: int = bounded(6, 0)  # from around each end of a fact, beside the shared sample
    sampled_edges: int = bounded(0, 0)  # of each entity that a step reads, or a quarter if more; 0 for all
    decoder_dropout: float = bounded(0.05, 0, 0.9)
    second_decoder: bool = True  # ComplEx on the same encoder, which is the `complex` scorer
    # two-stage only
    encoder_epochs: int = bounded(3000, 1)
    margin: float = bounded(1.0, 0)
    # The path network
    pathnet: bool = True  # false leaves it out
    path_steps: int = bounded(5000, 1)
    path_epochs: float = bounded(1.4, 0)  # ends a small graph's training before `path_steps` does
    path_batch_size: int = bounded(32, 1)
    path_learning_rate: float = bounded(0.008, 0)
    path_dim: int = bounded(32, 2)
    path_layers: int = bounded(3, 1, 12)  # the most facts on a path
    path_edges: int = bounded(2000, 10)  # that each layer may take for a question, in training
    path_answer_edges: int = bounded(6000, 10)  # likewise in answers, which can afford more
    # The evidence
    rule_walks: int = bounded(500, 1)  # for each training fact, in mining the rules
    evidence_questions: int = bounded(16000, 1)  # from the validation part, that the weights learn from
    planted_errors: int = bounded(8000, 0)  # that the checker learns from; 0 leaves it out

    def __post_init__(self) -> None:
        if self.dim % self.num_heads:
            raise LinkLensError(
                f"dim is {self.dim}.", f"Make it a multiple of num_heads, which is {self.num_heads}."
            )
        if self.dim % 2 and self.has_second_decoder:
            raise LinkLensError(f"dim is {self.dim}.", "Make it even, or set second_decoder=false.")

    def suited_to(self, dataset: Dataset) -> Self:
        graph = dataset.graph_for("kbgat")
        facts = graph.facts[graph.parts != Part.TEST]
        entities = len(distinct(facts[:, ::2]))
        is_sparse = len(facts) < SPARSE_BELOW * entities
        sized = self._with_paths_for(is_sparse, entities)
        if self.recipe == "two-stage":
            return sized
        sized = sized._for_size(growth(len(facts), MANY_FACTS), growth(entities, MANY_ENTITIES))
        # Both cases keep the entities' own vectors from learning the facts by heart.
        if is_sparse:
            return replace(sized, input_dropout=0.6)
        return replace(sized, **FOR_FEW_ENTITIES) if entities < FEW_ENTITIES else sized

    def _with_paths_for(self, is_sparse: bool, entities: int) -> Self:
        if is_sparse:  # Answers lie further away, and the way there is narrower and quicker.
            return replace(self, **LONG_PATHS, path_steps=round(1.2 * self.path_steps))
        # Among few entities, more edges reach nobody new. They only make sums that training never saw.
        return replace(self, path_answer_edges=self.path_edges) if entities < FEW_ENTITIES else self

    def _for_size(self, by_facts: float, by_entities: float) -> Self:
        return replace(
            self,
            batch_size=round(self.batch_size * by_facts),
            pretraining_batch_size=round(self.pretraining_batch_size * by_facts),
            sampled_edges=SAMPLED_EDGES if by_facts > SAMPLED_PAST else 0,
            steps=math.ceil(self.steps / by_facts**0.5),
            rule_walks=math.ceil(self.rule_walks / by_facts),
            # Each of these is scored against every entity.
            evidence_questions=math.ceil(self.evidence_questions / by_entities),
            validation_facts=math.ceil(self.validation_facts / by_entities),
        )

    @property
    def has_second_decoder(self) -> bool:
        return self.second_decoder and self.recipe == "joint"


PRESETS = {
    "quick": LinkSettings(
        steps=250,
        encodings=4_000_000,
        batch_size=2048,
        pretraining_steps=50,
        validations=2,
        validation_facts=500,
        path_steps=1200,
        path_epochs=0.2,
        rule_walks=100,
        evidence_questions=3000,
        planted_errors=3000,
    ),
    "default": LinkSettings(),
    "paper": LinkSettings(
        recipe="two-stage",
        steps=1_000_000,
        epochs=200,
        learning_rate=0.001,
        vector_speed=1.0,
        schedule="constant",
        input_dim=100,
        dim=200,
        num_filters=50,
        two_hop=8,
        dropout=0.3,
        input_dropout=0.0,
        pretraining_steps=2000,
        batch_size=128,
        negatives=40,
        knots=32,
        validations=12,
        patience=12,
    ),
}
