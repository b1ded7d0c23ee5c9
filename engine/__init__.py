"""LinkLens's Python API. Only the names in `__all__` are public.

They load on first use, so that importing the package, as `linklens --help` does, does not import torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import LinkLensError

if TYPE_CHECKING:
    from .api.alignment import align
    from .api.completion import complete, discover
    from .api.data import inspect
    from .api.explanation import explain
    from .api.review import decision_history, export_decisions, import_decisions
    from .api.training import evaluate, load, retrain, train
    from .checkpoint.measurements import Evaluation
    from .explanation.result import Explanation
    from .io.dataset import Report
    from .model import Model
    from .results import Completions, Matches

__all__ = [
    "Completions",
    "Evaluation",
    "Explanation",
    "LinkLensError",
    "Matches",
    "Model",
    "Report",
    "align",
    "complete",
    "decision_history",
    "discover",
    "evaluate",
    "explain",
    "export_decisions",
    "import_decisions",
    "inspect",
    "load",
    "retrain",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    parts = ("data", "training", "completion", "alignment", "explanation", "review")  # the first has no torch
    modules = (import_module(f".api.{part}", __name__) for part in parts)
    return next(getattr(module, name) for module in modules if hasattr(module, name))


def __dir__() -> list[str]:
    return __all__
