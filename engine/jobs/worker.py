"""A job's process, which trains when its turn has come and writes its progress where the page reads it."""

import math
import os
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import SupportsFloat

from filelock import FileLock

from ..checkpoint.measurements import Validation
from ..errors import LinkLensError, for_page
from ..store import checkpoints
from ..training.progress import Reporter, Show
from .job import Job, Progress

SECONDS_BETWEEN_LOOKS = 0.2
SECONDS_BETWEEN_REPORTS = 0.5
LOSSES_KEPT = 400
TELLING_SHARE = 0.3  # a task that ends before this share of the training says little about the whole
TESTING_SHARE = 0.1  # of the time, which goes on measuring and saving


class JobReporter(Reporter):
    def __init__(self, job: Job) -> None:
        self.job, self.progress = job, Progress()
        self._began: float | None = None
        self._ends: float | None = None

    def tell(self, line: str) -> None:
        line = for_page(line)
        print(line, file=sys.stderr)
        self.progress.task, self.progress.steps, self.progress.task_seconds_left = line.rstrip("."), 0, None
        self._report()

    def plot(self, curve: list[Validation]) -> None:
        self.progress.curve = list(map(asdict, curve))

    @contextmanager
    def task(self, name: str, steps: int, ends_at: float) -> Iterator[Show]:
        progress, first, due = self.progress, list[float](), 0.0
        print(f"{name}.", file=sys.stderr)
        progress.task, progress.done, progress.steps, progress.task_seconds_left = name, 0, steps, None
        self._report()

        def show(done: int, loss: SupportsFloat | None, best: float | None) -> None:
            nonlocal due
            if (now := time.monotonic()) < due:
                return
            due, progress.done = now + SECONDS_BETWEEN_REPORTS, done
            if first:  # the pace since the first report, which leaves out start-up and any resumed steps
                progress.task_seconds_left = (steps - done) * (now - first[0]) / (done - first[1])
                self._foresee(now + progress.task_seconds_left, ends_at)
            else:
                first.extend([now, done])
            if loss is not None:
                kept = progress.losses if progress.loss_of == name else []
                kept = kept[::2] if len(kept) >= LOSSES_KEPT else kept
                progress.losses, progress.loss_of = [*kept, (done, float(loss))], name
            self._report()

        yield show

    def _foresee(self, task_ends: float, ends_at: float) -> None:
        if TELLING_SHARE <= ends_at < math.inf and self._began is not None:
            self._ends = self._began + (task_ends - self._began) / (ends_at * (1 - TESTING_SHARE))

    def _report(self) -> None:
        now = time.monotonic()
        self._began = self._began or now
        at_least = self.progress.task_seconds_left or 0
        self.progress.seconds_left = self._ends and max(self._ends - now, at_least)
        with suppress(LinkLensError):  # a full disk is reported when the checkpoint is written
            self.job.write("progress", vars(self.progress))


def work(job: Job) -> None:
    reporter = JobReporter(job)
    with FileLock(job.folder / "alive"):
        job.mark("started")
        threading.Thread(target=_heed, args=[job, reporter], daemon=True).start()
        while job.ahead():
            time.sleep(2 * SECONDS_BETWEEN_LOOKS)
        job.mark("turn")
        try:
            outcome = "done", _train(job, reporter)
        except LinkLensError as error:
            outcome = "failed", for_page(error)
        except Exception as error:
            traceback.print_exc()
            outcome = "failed", f"LinkLens has a fault, which the log shows: {error!r}"
        job.write("outcome", outcome)


def _heed(job: Job, reporter: JobReporter) -> None:
    while not job.has("cancel"):
        reporter.wants_stop |= job.has("stop")
        time.sleep(SECONDS_BETWEEN_LOOKS)
    os._exit(0)  # safe at any moment, as a kill is


def _train(job: Job, reporter: JobReporter) -> str:
    from ..api.training import Plan, retrain_model, snapshot_path, train_model
    from ..model import load_model

    order, inputs, out = job.order, job.inputs, job.folder / "model.lens"
    resume = snapshot_path(out).exists()
    if order.checkpoint:
        retrain_model(load_model(inputs.checkpoint, "auto"), out, resume, reporter, inputs.log())
    else:
        reporter.tell("Reading the graph.")
        plan, sources = Plan(**order.plan, dataset=order.graph), inputs.sources(order.graph or "")
        train_model(plan, sources, out, resume, reporter, inputs.log())
    job.write("written", out.stat().st_mtime_ns)
    name = checkpoints.move_in(out, order.name)
    snapshot_path(out).unlink(missing_ok=True)
    inputs.remove()
    return name


if __name__ == "__main__":
    work(Job(Path(sys.argv[1])))
