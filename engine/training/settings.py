"""Settings as frozen dataclasses: presets, and a user's changes to them."""

from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields, replace
from typing import Annotated, Any, Literal, Self, TypeVar, get_args

import pydantic

from ..errors import LinkLensError
from ..graph.vocabulary import did_you_mean
from ..io.dataset import Dataset

MANY_FACTS = 300_000
Schedule = Literal["cosine", "constant", "quartered"]
_Number = TypeVar("_Number", int, float)


def bounded(default: _Number, low: float, high: float | None = None) -> _Number:
    return field(default=default, metadata={"range": (low, high)})


def growth(count: int, usual: int) -> float:
    """A step passes over every entity. So past the usual size batches grow, and an epoch keeps its steps."""
    return max(1, count / usual)


@dataclass(frozen=True)
class Settings:
    """What the trainer needs from every model's settings."""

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
        """A copy with the given values, which may still be text from a command line."""
        known = {setting.name: setting for setting in fields(self)}
        values = {}
        for name, value in changes.items():
            if name not in known:
                hint = did_you_mean(name, known, otherwise=f"The settings are {', '.join(known)}.")
                raise LinkLensError(f"There is no setting called {name!r}.", hint)
            values[name] = _parse(known[name], str(value).strip())
        return replace(self, **values)


def _parse(setting: Field[Any], text: str) -> Any:
    kind: Any = setting.type
    expected = " or ".join(get_args(kind)) or "true or false"
    if "range" in setting.metadata:
        low, high = setting.metadata["range"]
        expected = "a whole number" if kind is int else "a number"
        expected += f" of {low} or more" if high is None else f" from {low} to {high}"
        kind = Annotated[kind, pydantic.Field(ge=low, le=high, allow_inf_nan=False)]
    try:
        return pydantic.TypeAdapter(kind).validate_python(text)
    except pydantic.ValidationError as error:
        raise LinkLensError(f"The setting {setting.name} cannot be {text!r}.", f"Give {expected}.") from error
