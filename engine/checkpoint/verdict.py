"""Whether a model is worth using, by its stored evaluation. This module imports no torch."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ..metrics import Metrics
    from .measurements import Protocol
    from .summary import Summary


class TrainingVerdict(NamedTuple):
    """The ranker that answers by default beside the baseline, on the protocol that is closest to use."""

    protocol: Protocol
    combined: Metrics  # mrr and hits@k; for matching also precision, recall and f1, unless 0.1.0 trained it
    baseline: Metrics

    @property
    def metric(self) -> str:
        """The figure that decides. A matcher can rank every partner first, yet be too unsure to offer any."""
        return "f1" if "f1" in self.combined else "mrr"

    @property
    def loses(self) -> bool:
        """A tie counts as a loss, since the model then adds nothing."""
        return self.combined[self.metric] <= self.baseline[self.metric]


def verdict_of(summary: Summary) -> TrainingVerdict | None:
    """Judge a model of any kind. There is no verdict if the data was too small to hold a test part out."""
    if summary.evaluation is None:
        return None
    used = summary.evaluation.open_setting or summary.evaluation
    combined, baseline = (
        used.results[name] | used.matches.get(name, {}) for name in ("combined", "baseline")
    )
    return TrainingVerdict(used.protocol, combined, baseline)
