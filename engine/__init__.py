"""LinkLens's Python API. Only the names in `__all__` are public.

They load on first use, so that importing the package, as `linklens --help` does, does not import torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import LinkLensError

if TYPE_CHECKING:
    from .api.alignment import align
    from .api.checking import check
    from .api.completion import complete, discover
    from .api.data import inspect
    from .api.entities import show
    from .api.explanation import explain
    from .api.review import decision_history, export_decisions, import_decisions
    from .api.training import evaluate, load, retrain, train
    from .api.updating import update
    from .checkpoint.measurements import Evaluation
    from .explanation.result import Explanation
    from .io.dataset import Report
    from .model import Model
    from .results import Checks, Completions, EntityProfile, Matches

__all__ = [
    "Checks",
    "Completions",
    "EntityProfile",
    "Evaluation",
    "Explanation",
    "LinkLensError",
    "Matches",
    "Model",
    "Report",
    "align",
    "check",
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
    "show",
    "train",
    "update",
]

# The first imports no torch.
_PARTS = (
    "data",
    "training",
    "completion",
    "alignment",
    "explanation",
    "review",
    "updating",
    "checking",
    "entities",
)


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (import_module(f".api.{part}", __name__) for part in _PARTS)
    return next(getattr(module, name) for module in modules if hasattr(module, name))


def __dir__() -> list[str]:
    return __all__
