"""The one training loop. A model gives it stages, each a loss and a way to validate."""

import math
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import torch
from torch import Tensor, nn

from ..checkpoint.measurements import Validation
from ..device import CPU, has_bfloat16
from ..errors import LinkLensError
from . import distributed
from .progress import Reporter
from .resume import Snapshots, StageState
from .settings import Settings
from .stage import Optimisation, Stage

SECONDS_TO_WIND_UP = 30  # the time limit, from a stop on, of the work that follows the networks
MIN_BATCHES = 30  # of work that is cut short. A batch is about one relation, so fewer would not be typical.
Item = TypeVar("Item")


class Trainer:
    def __init__(
        self,
        settings: Settings,
        device: torch.device,
        seed: int,
        minutes: float | None = None,
        reporter: Reporter | None = None,
        snapshots: Snapshots | None = None,
    ) -> None:
        self.settings, self.device, self.seed = settings, device, seed
        self.limit = math.inf if minutes is None else minutes * 60
        self.reporter, self.snapshots = reporter or Reporter(), snapshots or Snapshots()
        self.processes = distributed.current()
        self.curve = self.snapshots.curve
        self.started = time.monotonic() - self.snapshots.seconds
        self._has_begun = False
        self._stopped_at: float | None = None

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    def tell(self, *lines: str) -> None:
        for line in lines:
            self.reporter.tell(line)

    def quick_products(self, even_on_cpu: bool = False) -> torch.autocast:
        """Compute matrix products in bfloat16. Give `even_on_cpu` where large ones take most of the time."""
        wanted = self.settings.bfloat16 and (even_on_cpu or self.device != CPU)
        return torch.autocast(self.device.type, torch.bfloat16, enabled=wanted and has_bfloat16(self.device))

    def time_left(self, share: float) -> float:
        """The seconds until that share is spent of a time limit, or of the time that a stop leaves."""
        if self.reporter.wants_stop:
            self._wind_up()
        after_stop = math.inf if self._stopped_at is None else self._stopped_at + SECONDS_TO_WIND_UP * share
        return min(self.limit * share, after_stop) - self.seconds

    def has_time(self, share: float) -> bool:
        return self.time_left(share) > 0

    def is_stopping(self) -> bool:
        """All processes must ask together, and get the same answer."""
        return self.processes.as_the_leader_has_it(self.reporter.wants_stop)

    def track(self, name: str, items: Sequence[Item], ends_at: float = math.inf) -> Iterator[Item]:
        """A progress bar for work that is no stage. A time limit may cut it down to a sample."""
        with self.reporter.task(name, len(items), ends_at) as show:
            for done, item in enumerate(items, 1):
                yield item
                show(done, None, None)
                if done >= max(MIN_BATCHES, len(items) / 10) and not self.has_time(ends_at):
                    break

    @contextmanager
    def untimed(self) -> Iterator[None]:
        """Keep work out of a time limit, if it cannot be cut short and is done only once."""
        began = time.monotonic()
        yield
        self.started += time.monotonic() - began

    @contextmanager
    def seeded(self) -> Iterator[None]:
        """Draw from the seed, and leave the caller's random state as it was."""
        with torch.random.fork_rng(devices=[self.device] if self.device.type == "cuda" else []):
            torch.manual_seed(self.seed)
            yield

    @contextmanager
    def stopping_on_interrupt(self) -> Iterator[None]:
        """Once there is something to keep, the first Ctrl-C only asks for a stop."""

        def on_interrupt(*_: object) -> None:
            if self.reporter.wants_stop or not self._has_begun:
                raise KeyboardInterrupt
            self.reporter.wants_stop = True

        if threading.current_thread() is not threading.main_thread():
            yield
            return
        before = signal.signal(signal.SIGINT, on_interrupt)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, before)

    def run(self, network: nn.Module, stage: Stage) -> None:
        """Train, and leave the network in evaluation mode with the best weights, or else the mean ones."""
        self._has_begun = True
        team = self.processes if stage.divided else distributed.ALONE
        saved = team.as_the_leader_has_it(self.snapshots.stages.get(stage.name))
        if saved and not saved.midway:
            network.load_state_dict(saved.tensors)
        else:
            team.take_weights(network)
            optimisation = Optimisation(network, stage, self.settings, self.seconds)
            if saved:
                optimisation.resume(saved)
                self.tell(
                    f"Resuming {stage.name} from step {optimisation.status.steps:,} of {stage.steps:,}."
                )
            if saved or not team.leads:  # which would draw the batches of the first steps, or of the leader
                torch.manual_seed(
                    hash((self.seed, optimisation.status.steps, team.rank, stage.steps)) % 2**63
                )
            self._optimise(optimisation, team)
            optimisation.take_best()
            self.snapshots.save(stage.name, StageState(network.state_dict()), self.seconds, self.reporter)
        network.eval()

    def _optimise(self, optimisation: Optimisation, team: distributed.Processes) -> None:
        stage, status, losses = optimisation.stage, optimisation.status, []
        validations = stage.validations or self.settings.validations
        allowed = max(self.limit * stage.ends_at - status.began, 1e-9)
        if self.reporter.wants_stop:
            self._wind_up()
        with self.reporter.task(stage.name, stage.steps, stage.usually_ends_at or stage.ends_at) as show:
            while status.done < 1 and status.misses < self.settings.patience:
                losses.append(loss := optimisation.step(team))
                # Under a time limit, the schedule and the validations follow whichever runs out first.
                status.done = min(
                    1.0, max(status.steps / stage.steps, (self.seconds - status.began) / allowed)
                )
                if int(status.done * validations) > status.validated:
                    status.validated = int(status.done * validations)
                    self._check(optimisation, losses)
                decided = status.done, status.misses, self.reporter.wants_stop
                status.done, status.misses, stopping = team.as_the_leader_has_it(decided)
                if stage.resumable and (stopping or self.snapshots.is_due):
                    self.snapshots.save(stage.name, optimisation.state(), self.seconds, self.reporter)
                show(status.steps, loss, status.best)
                if stopping:
                    self._wind_up()
                    # The networks end at once. What follows them is brief, and the confidence rests on it.
                    if stage.divided or not self.has_time(stage.ends_at):
                        break
            if losses:
                self._check(optimisation, losses)

    def _wind_up(self) -> None:
        if self._stopped_at is None:
            self._stopped_at = self.seconds
            self.reporter.tell_stopping()
        self.snapshots.close()

    def _check(self, optimisation: Optimisation, losses: list[Tensor]) -> None:
        stage, loss = optimisation.stage, float(torch.stack(losses).mean())
        losses.clear()
        if not math.isfinite(loss):
            raise LinkLensError(f"Training diverged in stage {stage.name!r}.", "Use a lower learning_rate.")
        if stage.validate and (self.processes.leads or not stage.divided):
            optimisation.network.eval()
            with torch.no_grad():
                score = stage.validate()
            self.curve.append(
                Validation(stage.name, optimisation.status.steps, round(self.seconds, 1), loss, score)
            )
            self.reporter.plot(self.curve)
            optimisation.offer(score)
