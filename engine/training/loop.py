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
from . import peers
from .descent import Descent, Stage
from .settings import Settings
from .snapshots import Snapshots, StageState
from .watching import Watcher

Item = TypeVar("Item")


class Trainer:
    def __init__(
        self,
        settings: Settings,
        device: torch.device,
        seed: int,
        minutes: float | None = None,
        watcher: Watcher | None = None,
        snapshots: Snapshots | None = None,
    ) -> None:
        self.settings, self.device, self.seed = settings, device, seed
        self.limit = math.inf if minutes is None else minutes * 60
        self.watcher, self.snapshots = watcher or Watcher(), snapshots or Snapshots()
        self.peers = peers.current()
        self.curve = self.snapshots.curve
        self.started = time.monotonic() - self.snapshots.seconds
        self._has_begun = self._is_winding_up = False

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    def tell(self, *lines: str) -> None:
        for line in lines:
            self.watcher.tell(line)

    def quick_products(self, even_on_cpu: bool = False) -> torch.autocast:
        """Matrix products in bfloat16. even_on_cpu: for a stage that spends its time on large ones."""
        wanted = self.settings.bfloat16 and (even_on_cpu or self.device != CPU)
        return torch.autocast(self.device.type, torch.bfloat16, enabled=wanted and has_bfloat16(self.device))

    def has_time(self, share: float) -> bool:
        """Whether less than that share of a time limit is spent. A stop spends all of it."""
        return share == math.inf or (not self.watcher.wants_stop and self.seconds < self.limit * share)

    def track(self, name: str, items: Sequence[Item], ends_at: float = math.inf) -> Iterator[Item]:
        """A progress bar for work that is no stage. A time limit may cut it short, to a tenth at least."""
        with self.watcher.task(name, len(items), ends_at) as show:
            for done, item in enumerate(items, 1):
                yield item
                show(done, None, None)
                if 10 * done >= len(items) and not self.has_time(ends_at):
                    break

    @contextmanager
    def untimed(self) -> Iterator[None]:
        """For work that cannot be cut short and is done only once. It spends none of a time limit."""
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
            if self.watcher.wants_stop or not self._has_begun:
                raise KeyboardInterrupt
            self.watcher.wants_stop = True

        if threading.current_thread() is not threading.main_thread():
            yield
            return
        before = signal.signal(signal.SIGINT, on_interrupt)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, before)

    def run(self, network: nn.Module, stage: Stage) -> None:
        """Train, and leave the network in evaluation mode with the weights that validated best."""
        self._has_begun = True
        team = self.peers if stage.divided else peers.ALONE
        saved = team.as_the_leader_has_it(self.snapshots.stages.get(stage.name))
        if saved and not saved.midway:
            network.load_state_dict(saved.tensors)
        else:
            team.take_weights(network)
            descent = Descent(network, stage, self.settings, self.seconds)
            if saved:
                descent.resume(saved)
                self.tell(f"Resuming {stage.name} from step {descent.standing.steps:,} of {stage.steps:,}.")
            if saved or not team.leads:  # which would draw the batches of the first steps, or of the leader
                torch.manual_seed(hash((self.seed, descent.standing.steps, team.rank, stage.steps)) % 2**63)
            self._descend(descent, team)
            descent.take_best()
            self.snapshots.save(stage.name, StageState(network.state_dict()), self.seconds, self.watcher)
        network.eval()

    def _descend(self, descent: Descent, team: peers.Peers) -> None:
        stage, standing, losses = descent.stage, descent.standing, []
        allowed = max(self.limit * stage.ends_at - standing.began, 1e-9)
        if self.watcher.wants_stop:
            self._wind_up()
        with self.watcher.task(stage.name, stage.steps, stage.ends_at) as show:
            while standing.done < 1 and standing.misses < self.settings.patience:
                losses.append(loss := descent.step(team))
                # Under a time limit, the schedule and the validations follow whichever runs out first.
                standing.done = min(
                    1.0, max(standing.steps / stage.steps, (self.seconds - standing.began) / allowed)
                )
                if int(standing.done * self.settings.validations) > standing.validated:
                    standing.validated = int(standing.done * self.settings.validations)
                    self._check(descent, losses)
                decided = standing.done, standing.misses, self.watcher.wants_stop
                standing.done, standing.misses, stopping = team.as_the_leader_has_it(decided)
                if stage.resumable and (stopping or self.snapshots.is_due):
                    self.snapshots.save(stage.name, descent.state(), self.seconds, self.watcher)
                show(standing.steps, loss, standing.best)
                if stopping:
                    self._wind_up()
                    if stage.ends_at < math.inf:
                        break
            if losses:
                self._check(descent, losses)

    def _wind_up(self) -> None:
        if not self._is_winding_up:
            self.tell("Stopping, to keep the best model so far. Another Ctrl-C quits at once.")
        self._is_winding_up = True
        self.snapshots.close()

    def _check(self, descent: Descent, losses: list[Tensor]) -> None:
        stage, loss = descent.stage, float(torch.stack(losses).mean())
        losses.clear()
        if not math.isfinite(loss):
            raise LinkLensError(f"Training diverged in stage {stage.name!r}. Use a lower learning_rate.")
        if stage.validate and (self.peers.leads or not stage.divided):
            descent.network.eval()
            with torch.no_grad():
                score = stage.validate()
            self.curve.append(
                Validation(stage.name, descent.standing.steps, round(self.seconds, 1), loss, score)
            )
            self.watcher.plot(self.curve)
            descent.offer(score)
