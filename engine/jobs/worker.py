"""A job's process. It imports torch only when its turn has come, so that waiting costs little memory."""

import os
import sys
import threading
import time
import traceback
from pathlib import Path

from filelock import FileLock

from ..errors import LinkLensError, for_page
from ..store import checkpoints, graphs
from .job import Job
from .reporting import JobReporter

SECONDS_BETWEEN_LOOKS = 0.2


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

    order, out = job.order, job.folder / "model.lens"
    resume = snapshot_path(out).exists()
    if order.checkpoint:
        retrain_model(load_model(Path(order.checkpoint), "auto"), out, resume, reporter)
    else:
        reporter.tell("Reading the graph.")
        graph = graphs.find(order.graph or "")
        train_model(Plan(**order.plan, dataset=graph.name), graph.sources, out, resume, reporter)
    job.write("written", out.stat().st_mtime_ns)
    name = checkpoints.move_in(out, order.name)
    snapshot_path(out).unlink(missing_ok=True)
    return name


if __name__ == "__main__":
    work(Job(Path(sys.argv[1])))
