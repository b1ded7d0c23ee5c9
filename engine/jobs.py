"""Retraining in a process of its own, which outlives the page and the server that started it.

A job is a folder. Its worker holds a lock there while it lives, and leaves the outcome when it ends.
"""

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from .api import load
from .api_decisions import retrain
from .checkpoint import require_writable, write_whole
from .errors import LinkLensError
from .store.workspace import free_checkpoint_path, jobs_folder

SECONDS_TO_START = 120  # a worker imports torch before it takes its lock

State = Literal["running", "done", "failed"]


@dataclass(frozen=True)
class Job:
    folder: Path

    @property
    def order(self) -> dict[str, str]:
        return dict(json.loads((self.folder / "order.json").read_bytes()))

    def state(self) -> tuple[State, str]:
        """With the last line of its log while it runs, then the new checkpoint's name or the cause."""
        is_alive = self._is_alive()  # first: a worker that ends just now has then left its outcome
        if (outcome := self.folder / "outcome.json").exists():
            state, detail = json.loads(outcome.read_bytes())
            return state, detail
        last = (self.folder / "log").read_text("utf-8", "replace").strip().rpartition("\n")[2]
        return ("running", last) if is_alive else ("failed", f"It was stopped. Its last words: {last}")

    def work(self) -> None:
        with FileLock(self.folder / "alive"):
            (self.folder / "started").touch()
            print("Waiting for another job to end.", file=sys.stderr)
            with FileLock(self.folder.parent / "turn"):
                print("Starting.", file=sys.stderr)
                try:
                    out = free_checkpoint_path(self.order["name"])
                    retrain(load(self.order["checkpoint"]), out=out, progress=True)
                    outcome = "done", out.stem
                except LinkLensError as error:
                    outcome = "failed", str(error)
                write_whole(self.folder / "outcome.json", json.dumps(outcome).encode())

    def _is_alive(self) -> bool:
        if not (self.folder / "started").exists():
            return time.time() - (self.folder / "order.json").stat().st_mtime < SECONDS_TO_START
        try:
            with FileLock(self.folder / "alive", timeout=0):
                return False
        except Timeout:
            return True


def start_retraining(checkpoint: Path, name: str) -> Job:
    """name: of the checkpoint to be. A second call while the first one runs starts nothing."""
    if (running := latest_job(checkpoint)) and running.state()[0] == "running":
        return running
    folder = jobs_folder() / str(time.time_ns())
    require_writable(folder / "log")
    with (folder / "log").open("wb") as log:
        write_whole(folder / "order.json", json.dumps({"checkpoint": str(checkpoint), "name": name}).encode())
        command = [sys.executable, "-P", "-m", __name__, str(folder)]
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
    return Job(folder)


def latest_job(checkpoint: Path) -> Job | None:
    jobs = (Job(order.parent) for order in sorted(jobs_folder().glob("*/order.json"), reverse=True))
    return next((job for job in jobs if job.order["checkpoint"] == str(checkpoint)), None)


if __name__ == "__main__":
    Job(Path(sys.argv[1])).work()
