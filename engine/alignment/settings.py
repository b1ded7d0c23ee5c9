"""NMN's settings and presets."""

from dataclasses import dataclass

from ..training.settings import Settings, bounded


@dataclass(frozen=True)
class AlignmentSettings(Settings):
    steps: int = bounded(300, 1)  # of matching
    learning_rate: float = bounded(0.0005, 0)
    # auto: the benchmark's vectorList.json if it has one, else chars. Or the path of a table of vectors.
    names: str = "auto"
    dim: int = bounded(300, 2)  # of character vectors; given vectors keep their own width
    unit_length: bool = True
    tune_names: bool = False  # training adjusts each entity's own vector, and so can learn the seeds by heart
    margin: float = bounded(2.0, 0)
    pretraining_steps: int = bounded(150, 1)
    pretraining_rate: float = bounded(0.01, 0)
    negatives: int = bounded(10, 1)  # a side, in pretraining
    refresh_every: int = bounded(10, 1)  # steps between new negatives, and between updates of the sampler
    sample_size: int = bounded(5, 1)
    beta: float = bounded(1.0, 0)
    matching_temperature: float = bounded(0.1, 0.001)
    neighbourhood_dim: int = bounded(50, 1)
    end_to_end: bool = False  # matching goes on training the GCN
    batch_size: int = bounded(64, 1)  # seeds in a step of matching
    training_candidates: int = bounded(10, 1)
    candidates: int = bounded(50, 1)


PRESETS = {
    "quick": AlignmentSettings(steps=100, pretraining_steps=60, validations=6),
    "default": AlignmentSettings(),
    "paper": AlignmentSettings(
        steps=3200,
        schedule="constant",
        learning_rate=0.001,
        unit_length=False,
        tune_names=True,
        margin=1.0,
        beta=0.1,
        pretraining_steps=500,
        pretraining_rate=0.001,
        negatives=125,
        refresh_every=50,
        matching_temperature=1.0,
        end_to_end=True,
        batch_size=128,
        training_candidates=20,
    ),
}
