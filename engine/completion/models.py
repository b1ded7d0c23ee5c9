"""The two completion models. Each is a list of scorers, and a way to hold data out from their training."""

from typing import NamedTuple

from ..training.settings import Settings
from .baselines import FrequencyScorer, LikenessScorer
from .confidence.features import ConfidenceFeatures, ExampleFeatures, RelationFeatures
from .evidence.scorers import ExampleScorer, FactScorer
from .fsrl.scorer import FsrlScorer
from .fsrl.settings import FewShotSettings
from .hold_out import HeldOutFacts, HeldOutRelations, HoldOut
from .kbgat.scorers import ComplExScorer, KbgatScorer
from .kbgat.settings import LinkSettings
from .pathnet.scorer import PathScorer
from .scorer import Scorer


class CompletionModel(NamedTuple):
    settings: type[Settings]
    hold_out: type[HoldOut]
    confidence: type[ConfidenceFeatures]
    scorers: list[type[Scorer]]  # the paper's model first


COMPLETION_MODELS = {
    "kbgat": CompletionModel(
        LinkSettings,
        HeldOutFacts,
        RelationFeatures,
        [KbgatScorer, ComplExScorer, PathScorer, FactScorer, FrequencyScorer],
    ),
    "fsrl": CompletionModel(
        FewShotSettings, HeldOutRelations, ExampleFeatures, [FsrlScorer, ExampleScorer, LikenessScorer]
    ),
}
