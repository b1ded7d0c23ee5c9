"""A job is a folder. Its worker holds a lock there while it lives, and leaves the outcome when it ends.

The page and the worker speak only through its files, so either may be restarted.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from ..errors import LinkLensError
from ..files import require_writable, write_whole, writing
from ..store.workspace import jobs_folder
from .inputs import Inputs, Order

SECONDS_TO_START = 60  # from launch until the worker holds its lock
FULL_BELOW_BYTES = 2**20

State = Literal["waiting", "running", "done", "failed", "cancelled"]


@dataclass
class Progress:
    task: str = "Starting"
    done: int = 0
    steps: int = 0  # 0 between tasks
    seconds_left: float | None = None  # in all; None until there is enough to go by
    task_seconds_left: float | None = None
    losses: list[tuple[int, float]] = field(default_factory=list)  # by step, of the latest task that has any
    loss_of: str = ""
    curve: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Job:
    folder: Path

    @property
    def order(self) -> Order:
        return Order(**self._read("order"))

    @property
    def inputs(self) -> Inputs:
        return Inputs(self.folder / "inputs")

    @property
    def progress(self) -> Progress:
        return Progress(**self._read("progress") or {})

    @property
    def written_at(self) -> int | None:
        """When its checkpoint was written, which identifies that file even after a renaming."""
        return self._read("written")

    @property
    def log(self) -> str:
        return (self.folder / "log").read_text("utf-8", "replace") if self.has("log") else ""

    def state(self) -> tuple[State, str]:
        """The state, with the new checkpoint's name or the cause of a failure."""
        is_alive = self.is_alive()  # first: a worker that ends just now has then left its outcome
        if outcome := self._read("outcome"):
            return outcome[0], outcome[1]
        if is_alive:
            return "running" if self.has("turn") else "waiting", ""
        if self.has("cancel"):
            return "cancelled", ""
        if shutil.disk_usage(self.folder.parent).free < FULL_BELOW_BYTES:
            return "failed", "The disk is full. Free some space, then resume."
        return "failed", "It was ended from outside: the machine was restarted, or had too little memory."

    def is_alive(self) -> bool:
        try:
            if not self.has("started"):
                return time.time() - (self.folder / "launched").stat().st_mtime < SECONDS_TO_START
            # One onlooker at a time, or one that holds the lock for a look would pass for the worker.
            with FileLock(self.folder / "looking"), FileLock(self.folder / "alive", timeout=0):
                return False
        except Timeout:
            return True
        except OSError:
            return False

    def carries_out(self, order: Order) -> bool:
        """Whether it has that order, on that very graph or checkpoint, which may have been renamed since."""
        is_alike = replace(self.order, checkpoint=order.checkpoint) == order
        return is_alike and self._read("modified") == order.modified()

    def launch(self) -> None:
        """Start the worker. This also resumes a job that failed or was cancelled."""
        with writing(self.folder), self._one_at_a_time():
            if not self.has("order.json") or self.state()[0] not in ("failed", "cancelled"):
                return
            if not self.inputs.folder.exists():  # It is new, or 0.1.0 left it.
                self.write("modified", self.order.modified())
                self.write("steps", len((log := self.order.log()).steps))
                self.inputs.copy_in(self.order, log)
            for name in ("started", "turn", "cancel", "stop", "outcome.json", "progress.json"):
                (self.folder / name).unlink(missing_ok=True)
            self.write("place", time.time_ns())
            self.mark("launched")
            with (self.folder / "log").open("ab") as output:
                subprocess.Popen(
                    [sys.executable, "-P", "-m", f"{__package__}.worker", str(self.folder)],
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    env=os.environ | {"PYTHONIOENCODING": "utf-8"},
                    # It leaves the terminal: by a session of its own, or on Windows by a hidden console.
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )

    def ahead(self) -> list["Job"]:
        """The live jobs that were launched before it."""
        place = self._read("place") or 0
        return [job for job in all_jobs() if (job._read("place") or place) < place and job.is_alive()]

    def remove(self) -> None:
        with self._one_at_a_time():
            if self.is_alive():
                raise LinkLensError("This job is still at work.", "Cancel it first.")
            shutil.rmtree(self.folder, ignore_errors=True)

    def mark(self, name: str) -> None:
        """The mark `cancel` ends the worker at once, and `stop` has it keep the best model so far."""
        with writing(self.folder):
            (self.folder / name).touch()

    def has(self, name: str) -> bool:
        return (self.folder / name).exists()

    def write(self, name: str, content: object) -> None:
        write_whole(self.folder / f"{name}.json", json.dumps(content).encode())

    def _one_at_a_time(self) -> FileLock:
        return FileLock(self.folder.parent / "launching")

    def _read(self, name: str) -> Any:
        with suppress(FileNotFoundError):
            return json.loads((self.folder / f"{name}.json").read_bytes())
        return None


def start(order: Order) -> Job:
    """The same order again, on the same inputs, starts nothing while the first is at work."""
    job = Job(jobs_folder() / str(time.time_ns()))
    require_writable(jobs_folder() / "ordering")
    with FileLock(jobs_folder() / "ordering"):
        for twin in all_jobs():
            if twin.is_alive() and twin.carries_out(order) and twin._read("steps") == len(order.log().steps):
                return twin
        try:
            require_writable(job.folder / "log")
            job.write("order", vars(order))
            job.launch()
        except LinkLensError:
            shutil.rmtree(job.folder, ignore_errors=True)
            raise
    return job


def all_jobs() -> list[Job]:
    """All jobs, the latest first."""
    jobs = (Job(order.parent) for order in sorted(jobs_folder().glob("*/order.json"), reverse=True))
    return [job for job in jobs if job.has("launched")]
