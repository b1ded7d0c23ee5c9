"""Settings as frozen dataclasses: presets, and a user's changes to them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, Self, TypeVar, get_args, get_origin

from ..errors import LinkLensError
from ..graph.vocabulary import did_you_mean
from ..io.dataset import Dataset

MANY_FACTS = 300_000
Schedule = Literal["cosine", "constant", "quartered"]
_Number = TypeVar("_Number", int, float)
_TRUTH = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


def bounded(default: _Number, low: float, high: float = math.inf) -> _Number:
    return field(default=default, metadata={"range": (low, high)})


def growth(count: int, usual: int) -> float:
    """A step passes over every entity. So past the usual size batches grow, and an epoch keeps its steps."""
    return max(1, count / usual)


@dataclass(frozen=True)
class Settings:
    """What the loop needs from every model's settings."""

    steps: int = bounded(1000, 1)
    learning_rate: float = bounded(0.001, 0)
    schedule: Schedule = "cosine"
    validations: int = bounded(12, 1)  # in each stage
    patience: int = bounded(5, 1)  # validations without a new best before a stage stops
    pretraining_steps: int = bounded(100, 1)
    pretraining_batch_size: int = bounded(4096, 1)
    bfloat16: bool = True  # for matrix products in training, where the hardware has it

    def suited_to(self, dataset: Dataset) -> Self:
        """A preset as it applies to this data, before a user's changes."""
        return self

    def changed(self, changes: Mapping[str, object]) -> Self:
        """With the given values, which may still be text from a command line."""
        known = {setting.name: setting for setting in fields(self)}
        values = {}
        for name, value in changes.items():
            if name not in known:
                hint = did_you_mean(name, known, otherwise=f"The settings are {', '.join(known)}.")
                raise LinkLensError(f"There is no setting called {name!r}. {hint}")
            values[name] = _parse(name, known[name].type, str(value).strip(), known[name].metadata)
        return replace(self, **values)


def _parse(name: str, kind: Any, text: str, metadata: Mapping[str, Any]) -> Any:
    if kind is str:
        return text
    if kind is bool:
        value, expected = _TRUTH.get(text.lower()), "true or false"
        if value is not None:
            return value
    elif get_origin(kind) is Literal:
        expected = " or ".join(get_args(kind))
        if text in get_args(kind):
            return text
    else:
        low, high = metadata["range"]
        expected = f"a {'whole ' * (kind is int)}number " + (
            f"from {low} to {high}" if high < math.inf else f"of {low} or more"
        )
        try:
            if math.isfinite(number := kind(text)) and low <= number <= high:
                return number
        except ValueError:
            pass
    raise LinkLensError(f"The setting {name} cannot be {text!r}. Give {expected}.")
