"""A training's state on disk, from which `--resume` goes on.

A resumed training runs from the top. A finished stage only takes its weights from here, and the stage that
was under way also its optimiser and its step. What lies between the stages is worked out again.
"""

import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from torch import Tensor

from ..checkpoint.file import FORMAT_VERSION, Checkpoint, read_checkpoint, write_checkpoint
from ..checkpoint.measurements import Validation
from ..errors import LinkLensError, Message
from .progress import Reporter

SECONDS_BETWEEN = 5
WORK_PER_SAVE = 30  # a large model is saved less often: saving takes no more than one part in so many


@dataclass
class StageState:
    tensors: dict[str, Tensor]
    midway: dict[str, Any] | None = None  # the trainer's own numbers; None once the stage is finished


@dataclass
class Snapshots:
    path: Path | None = None  # None keeps nothing
    origin: str = ""  # a digest of the data, the settings and the seed
    stages: dict[str, StageState] = field(default_factory=dict)
    curve: list[Validation] = field(default_factory=list)
    seconds: float = 0.0
    _next: float = field(default_factory=lambda: time.perf_counter() + SECONDS_BETWEEN)

    def read(self, reporter: Reporter) -> None:
        if self.path is None or not self.path.exists():
            reporter.tell("No step was saved, so training starts from the beginning.")
            return
        try:
            saved = read_checkpoint(self.path)
        except LinkLensError as error:
            remedy = Message("Leave --resume out, to start anew.", page="Train anew.")
            raise LinkLensError(f"{self.path} is damaged.", remedy) from error
        if saved.manifest["format"] < FORMAT_VERSION:
            reporter.tell("An earlier LinkLens saved the last step, so training starts from the beginning.")
            return
        if saved.manifest.get("origin") != self.origin:
            raise LinkLensError(
                f"{self.path} is from other data, other settings or another seed.",
                Message("Repeat the command as it was, or leave --resume out.", page="Train anew."),
            )
        self.stages = {name: StageState({}, midway) for name, midway in saved.text["stages"].items()}
        for key, tensor in saved.tensors.items():
            stage, _, name = key.partition("/")
            self.stages[stage].tensors[name] = tensor
        self.curve = [Validation(**point) for point in saved.text["curve"]]
        self.seconds = saved.text["seconds"]

    @property
    def is_due(self) -> bool:
        return self.path is not None and time.perf_counter() >= self._next

    def save(self, stage: str, state: StageState, seconds: float, reporter: Reporter) -> None:
        if self.path is None:
            return
        began = time.perf_counter()
        copies = {name: tensor.detach().to("cpu", copy=True) for name, tensor in state.tensors.items()}
        self.stages[stage] = StageState(copies, state.midway)
        text = {
            "stages": {name: each.midway for name, each in self.stages.items()},
            "curve": list(map(asdict, self.curve)),
            "seconds": seconds,
        }
        tensors = {f"{s}/{name}": t for s, each in self.stages.items() for name, t in each.tensors.items()}
        try:
            write_checkpoint(self.path, Checkpoint({"origin": self.origin}, text, tensors))
        except LinkLensError as error:
            reporter.tell(error.message + " Training goes on, but could not be resumed from here.")
        now = time.perf_counter()
        self._next = now + max(SECONDS_BETWEEN, WORK_PER_SAVE * (now - began))

    def close(self) -> None:
        """What follows a stop is cut short, and must not pass for finished."""
        self.path = None
