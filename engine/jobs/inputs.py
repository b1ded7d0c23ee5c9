"""A job's own copy of what it trains on, so that nothing that changes in the workspace can break it."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ..errors import LinkLensError
from ..files import temporary_beside, write_whole, writing
from ..io.sources import Sources
from ..store import graphs
from ..store.database import workspace_database
from ..store.decision_log import shared_log
from ..store.fact_log import FactLog
from ..store.log_state import LogState, Step

_STEPS = TypeAdapter(tuple[Step, ...])


@dataclass(frozen=True)
class Order:
    """What to do: train the imported `graph` by `plan`, or else retrain `checkpoint` with its decisions."""

    name: str  # of the checkpoint to be
    graph: str | None = None
    plan: dict[str, Any] = field(default_factory=dict)
    checkpoint: str | None = None
    goal: str | None = None  # what the model is wanted for, so that the app can open the right page on it

    def modified(self) -> int:
        """When its graph or its checkpoint was written, which identifies that one whatever its name."""
        if self.checkpoint is None:
            return graphs.find(self.graph or "").modified
        try:
            return Path(self.checkpoint).stat().st_mtime_ns
        except OSError as error:
            cause = f"The model {Path(self.checkpoint).stem!r} has been renamed or deleted."
            raise LinkLensError(cause, "Choose a model, and retrain that.") from error

    def log(self) -> LogState:
        """The decisions or the verdicts that it would learn from now."""
        if self.checkpoint:
            from ..checkpoint.summary import read_summary  # here, so that a waiting job imports no torch

            return shared_log(workspace_database(), read_summary(Path(self.checkpoint)).dataset).state()
        if self.plan.get("accepted"):
            return FactLog(workspace_database(), self.graph or "").steps.state()
        return LogState()


@dataclass(frozen=True)
class Inputs:
    """It is there whole, or not at all."""

    folder: Path

    @property
    def checkpoint(self) -> Path:
        return self.folder / "model.lens"

    def sources(self, name: str) -> Sources:
        return graphs.read(self.folder / "graph", name).sources

    def log(self) -> LogState:
        return LogState().after(_STEPS.validate_json((self.folder / "log.json").read_bytes()))

    def copy_in(self, order: Order, log: LogState) -> None:
        new = Inputs(temporary_beside(self.folder))
        try:
            with writing(self.folder):
                new.folder.mkdir(parents=True)
                if order.checkpoint:
                    shutil.copyfile(order.checkpoint, new.checkpoint)
                else:
                    graphs.copy(order.graph or "", new.folder / "graph")
                write_whole(new.folder / "log.json", _STEPS.dump_json(log.steps))
                new.folder.rename(self.folder)
        finally:
            new.remove()

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
