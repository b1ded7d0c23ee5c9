"""Trainings that run in the background."""

from dataclasses import dataclass
from itertools import count, islice
from typing import Literal

from ...jobs import job as jobs
from ...jobs.inputs import Order
from ...jobs.job import Job, Progress, State
from . import require_permission

Control = Literal["cancel", "stop", "resume", "dismiss"]  # stop keeps the best model so far


@dataclass(frozen=True)
class JobStatus:
    id: str
    order: Order
    state: State
    detail: str  # the new model's name, or the cause of a failure
    progress: Progress
    ahead: int  # the jobs that it is waiting for
    is_stopping: bool
    log: str  # of a job that failed
    written_at: int | None  # its model's `modified`, which a renaming does not change

    @property
    def is_alive(self) -> bool:
        return self.state in ("waiting", "running")


def listed(most_done: int) -> list[JobStatus]:
    """Every unfinished job and the latest that are done, the newest first."""
    done = count()
    return [_status(job) for job in jobs.all_jobs() if job.state()[0] != "done" or next(done) < most_done]


def latest(limit: int, order: Order) -> list[JobStatus]:
    """That order's jobs, the newest first."""
    return [_status(job) for job in islice((j for j in jobs.all_jobs() if j.carries_out(order)), limit)]


def alive() -> list[JobStatus]:
    """The jobs that are running or waiting, the oldest first."""
    statuses = (_status(job) for job in reversed(jobs.all_jobs()) if job.is_alive())
    return [status for status in statuses if status.is_alive]


def find(job_id: str) -> JobStatus | None:
    return next((_status(job) for job in jobs.all_jobs() if job.folder.name == job_id), None)


def start(order: Order) -> str:
    """Return the job's id."""
    require_permission()
    return jobs.start(order).folder.name


def control(job_id: str, action: Control) -> None:
    require_permission()
    for job in (job for job in jobs.all_jobs() if job.folder.name == job_id):
        if action == "resume":
            job.launch()
        elif action == "dismiss":
            job.remove()
        else:
            job.mark(action)


def _status(job: Job) -> JobStatus:
    state, detail = job.state()
    ahead, log = len(job.ahead()) if state == "waiting" else 0, job.log if state == "failed" else ""
    return JobStatus(
        job.folder.name, job.order, state, detail, job.progress, ahead, job.has("stop"), log, job.written_at
    )
