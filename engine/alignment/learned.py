"""All that an alignment model learns beside its network, and how its checkpoint holds that."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from ..checkpoint.file import Checkpoint, stored_arrays, stored_weights
from ..graph.graph import GraphPair
from .calibration import Calibration
from .ensemble import Contenders, PartWeights
from .evidence.attributes import AttributeEvidence, Weights
from .evidence.comparisons import Comparisons, RunnersUp
from .evidence.fields import Field
from .evidence.names import NameIndex
from .evidence.neighbours import Anchors, NeighbourEvidence
from .evidence.types import TypeEvidence
from .evidence.weighing import GraphEvidence, PairEvidence, Weighers
from .names import NameVectors
from .nmn.structure import Structure


@dataclass(frozen=True)
class LearnedMatching:
    evidence: PairEvidence
    weights: PartWeights
    contenders: Contenders
    notes: list[str]
    # Each ranker has one for sources and one for targets. A checkpoint of 0.1.0 has none for `evidence`.
    calibrations: dict[str, list[Calibration]] = field(default_factory=dict)
    fallback: str | None = None  # the ranker that answers for `combined`, because it validated better

    def contents(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        evidence, anchors = self.evidence, self.evidence.neighbours.anchors
        text: dict[str, Any] = {"blend": self.weights._asdict(), "calibrations": self.calibrations}
        text |= {"notes": self.notes, "fallback": self.fallback}
        arrays: dict[str, np.ndarray] = {
            "anchors": anchors.pairs.astype(np.int32),
            "anchor_weights": anchors.weights,
            "contenders": self.contenders.pairs.astype(np.int32),
            "contender_scores": self.contenders.raw,
        }
        if names := evidence.names and evidence.names.names:
            text |= {"translations": names.translations, "sorts_words": names.sorts_words}
            arrays["other_names"] = names.other_vectors.astype(np.float16)
        weighers = {}
        if isinstance(evidence, AttributeEvidence):
            text["attributes"] = {"fields": evidence.comparisons.fields, **evidence.weights._asdict()}
            arrays |= {
                "best": evidence.runners_up.best.astype(np.int32),
                "best_likeness": evidence.runners_up.likeness,
            }
        elif isinstance(evidence, GraphEvidence):
            arrays["crowding"], weighers = evidence.crowding, evidence.weighers.state_dict(prefix="weighers.")
        tensors = {f"matching.{name}": torch.from_numpy(array) for name, array in arrays.items()}
        return text, tensors | weighers

    @classmethod
    def restore(
        cls, checkpoint: Checkpoint, pair: GraphPair, structure: Structure, has_meanings: bool
    ) -> Self:
        text, arrays = checkpoint.text, stored_arrays(checkpoint, "matching")
        return cls(
            _restored_evidence(checkpoint, pair, structure, has_meanings),
            PartWeights(**text["blend"]),
            Contenders(arrays["contenders"].astype(np.int64), arrays["contender_scores"]),
            text["notes"],
            {ranker: [Calibration(*fit) for fit in fits] for ranker, fits in text["calibrations"].items()},
            text.get("fallback"),
        )


def _restored_evidence(
    checkpoint: Checkpoint, pair: GraphPair, structure: Structure, has_meanings: bool
) -> PairEvidence:
    text, arrays, names = checkpoint.text, stored_arrays(checkpoint, "matching"), None
    if "other_names" in arrays:
        vectors = checkpoint.tensors["names"].float().numpy(), arrays["other_names"].astype(np.float32)
        names = NameIndex(pair, NameVectors(*vectors, text["translations"], text.get("sorts_words", False)))
    anchors = Anchors(arrays["anchors"].astype(np.int64), arrays["anchor_weights"])
    shared = names, TypeEvidence(pair), NeighbourEvidence(structure, anchors), structure.device
    if stored := text.get("attributes"):
        comparisons = Comparisons.of(pair, names, has_meanings, [Field(*field) for field in stored["fields"]])
        runners_up = RunnersUp(arrays["best"], arrays["best_likeness"])
        return AttributeEvidence(
            *shared, comparisons, runners_up, Weights(stored["by_feature"], stored["base"])
        )
    weighers = Weighers().requires_grad_(False)
    weighers.load_state_dict(stored_weights(checkpoint, "weighers"))
    crowding = arrays.get("crowding", np.empty((0, 2), np.float32))
    return GraphEvidence(*shared, crowding, weighers.to(structure.device))
