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
from .evidence.names import NameEvidence, NameIndex
from .evidence.neighbours import Anchors, NeighbourEvidence
from .evidence.types import TypeEvidence
from .evidence.weighing import PairEvidence, Weighers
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
        names, anchors = self.evidence.names, self.evidence.neighbours.anchors
        text: dict[str, Any] = {"blend": self.weights._asdict(), "calibrations": self.calibrations}
        text |= {"notes": self.notes, "fallback": self.fallback}
        arrays: dict[str, np.ndarray] = {
            "anchors": anchors.pairs.astype(np.int32),
            "anchor_weights": anchors.weights,
            "contenders": self.contenders.pairs.astype(np.int32),
            "contender_scores": self.contenders.raw,
        }
        if names:
            text["translations"], arrays["crowding"] = names.names.translations, names.crowding
            arrays["other_names"] = names.names.other_vectors.astype(np.float16)
        tensors = {f"matching.{name}": torch.from_numpy(array) for name, array in arrays.items()}
        return text, tensors | self.evidence.weighers.state_dict(prefix="weighers.")

    @classmethod
    def restore(cls, checkpoint: Checkpoint, pair: GraphPair, structure: Structure) -> Self:
        text, arrays, names = checkpoint.text, stored_arrays(checkpoint, "matching"), None
        if "crowding" in arrays:
            vectors = checkpoint.tensors["names"].float().numpy()
            stored = NameVectors(vectors, arrays["other_names"].astype(np.float32), text["translations"])
            names = NameEvidence(NameIndex(pair, stored), arrays["crowding"])
        anchors = Anchors(arrays["anchors"].astype(np.int64), arrays["anchor_weights"])
        weighers = Weighers().requires_grad_(False)
        weighers.load_state_dict(stored_weights(checkpoint, "weighers"))
        neighbours, device = NeighbourEvidence(structure, anchors), structure.device
        return cls(
            PairEvidence(names, TypeEvidence(pair), neighbours, weighers.to(device), device),
            PartWeights(**text["blend"]),
            Contenders(arrays["contenders"].astype(np.int64), arrays["contender_scores"]),
            text["notes"],
            {ranker: [Calibration(*fit) for fit in fits] for ranker, fits in text["calibrations"].items()},
            text.get("fallback"),
        )
