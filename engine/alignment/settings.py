"""NMN's settings and presets."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from ..graph.decision import Cardinality
from ..io.dataset import Dataset
from ..training.settings import Settings, bounded, growth
from .evidence.values import is_described

LABSE = "sentence-transformers/LaBSE"
MANY_ENTITIES = 40_000  # in both graphs
NARROW_DIM = 128


@dataclass(frozen=True)
class AlignmentSettings(Settings):
    steps: int = bounded(150, 1)  # of matching
    learning_rate: float = bounded(0.0005, 0)
    validations: int = bounded(5, 1)
    # chars, multilingual, none, or a vector file's path. auto is a benchmark's vectorList.json, else chars.
    names: str = "auto"
    encoder: str = LABSE  # for multilingual: a sentence-transformers model's name or folder
    dim: int = bounded(300, 2)  # given vectors keep their own width
    seeds: bool = True  # false: known links serve only as a test
    attributes: bool = True  # false: only names and neighbours are compared, as for a bare graph
    cardinality: Cardinality = "one-to-one"  # one-to-many: a source may have several targets
    rounds: int = bounded(6, 0)  # of self-training, at most
    unit_length: bool = True
    divided_channels: bool = True  # at the start, some hold the name and the others the neighbours
    tune_names: bool = False  # training adjusts each entity's own vector, and so can learn the seeds by heart
    margin: float = bounded(2.0, 0)
    pretraining_steps: int = bounded(40, 1)
    pretraining_rate: float = bounded(0.02, 0)
    pretraining_batch_size: int = bounded(1024, 1)  # seeds
    negatives: int = bounded(10, 1)  # a side, in pretraining
    refresh_every: int = bounded(10, 1)  # steps between new negatives, and between updates of the sampler
    matching: bool = True
    learned_sampling: bool = True
    sample_size: int = bounded(5, 1)
    beta: float = bounded(1.0, 0)
    sampling_temperature: float = bounded(0.1, 0.001)  # of the softmax over an entity's neighbours
    candidate_temperature: float = bounded(0.1, 0.001)  # of the softmax that training draws candidates from
    matching_temperature: float = bounded(0.1, 0.001)
    neighbourhood_dim: int = bounded(50, 1)
    end_to_end: bool = False  # matching goes on training the GCN
    batch_size: int = bounded(64, 1)  # seeds in a step of matching
    training_candidates: int = bounded(10, 1)
    candidates: int = bounded(50, 1)
    shortlist: Literal["cosine", "l1"] = "cosine"  # how NMN finds candidates and negatives; l1 is slower

    @property
    def has_meanings(self) -> bool:
        """Whether the names' vectors are an encoder's or the user's, and not made from the spelling."""
        return self.names not in ("chars", "none")

    def suited_to(self, dataset: Dataset) -> Self:
        pair = dataset.pair_for("nmn")
        by_entities = growth(pair.num_entities, MANY_ENTITIES)
        if by_entities > 1 and is_described(pair):
            # The attributes decide such matches, so NMN's width would be paid for and not used.
            return replace(self, dim=NARROW_DIM)
        return replace(self, pretraining_batch_size=round(self.pretraining_batch_size * by_entities))


PRESETS = {
    "quick": AlignmentSettings(steps=40, pretraining_steps=12, validations=3, rounds=2),
    "default": AlignmentSettings(),
    "paper": AlignmentSettings(
        steps=3200,
        schedule="constant",
        learning_rate=0.001,
        unit_length=False,
        divided_channels=False,
        tune_names=True,
        margin=1.0,
        beta=0.1,
        pretraining_steps=500,
        pretraining_rate=0.001,
        pretraining_batch_size=100_000,
        negatives=125,
        refresh_every=50,
        sampling_temperature=1.0,
        candidate_temperature=1.0,
        matching_temperature=1.0,
        shortlist="l1",
        end_to_end=True,
        batch_size=128,
        training_candidates=20,
    ),
}
