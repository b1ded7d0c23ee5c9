"""The one training loop. A model gives it stages, each a loss and a way to validate."""

import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

import torch
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from torch import Tensor, nn

from ..errors import LinkLensError
from .settings import Schedule, Settings

Item = TypeVar("Item")


@dataclass(frozen=True)
class Stage:
    name: str
    steps: int
    loss: Callable[[int], Tensor]  # given the step's number
    ends_at: float  # the share of a time limit that this stage and those before it may use
    validate: Callable[[], float] | None = None  # higher is better; None where nothing is held out
    parameters: Iterable[nn.Parameter] | None = None  # all of them, unless given
    learning_rate: float | None = None  # the settings' own, unless given
    schedule: Schedule | None = None  # likewise
    weight_decay: float = 0.0
    speeds: Mapping[str, float] = field(default_factory=dict)  # by parameter name: a multiple of the rate
    warm_up: float = 0.0  # the share of the stage over which the rate rises from nothing


@dataclass(frozen=True)
class Validation:
    """A point on the learning curve."""

    stage: str
    step: int
    seconds: float
    loss: float
    score: float


class Trainer:
    def __init__(
        self, settings: Settings, device: torch.device, seed: int, minutes: float | None, progress: bool
    ) -> None:
        self.settings = settings
        self.device = device
        self.seed = seed
        self.limit = math.inf if minutes is None else minutes * 60
        self.progress = progress
        self.curve: list[Validation] = []
        self.started = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    def tell(self, *lines: str) -> None:
        for line in lines if self.progress else ():
            print(line, file=sys.stderr)

    def has_time(self, share: float) -> bool:
        """Whether less than that share of a time limit is spent."""
        return self.seconds < self.limit * share

    def track(self, name: str, items: Sequence[Item], ends_at: float = math.inf) -> Iterator[Item]:
        """A progress bar for work that is no stage. A time limit may cut it short, to a tenth at least."""
        with _progress_bar(name, len(items), self.progress) as show:
            for done, item in enumerate(items, 1):
                yield item
                show(done, None)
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

    def run(self, network: nn.Module, stage: Stage) -> None:
        """Train, and leave the network in evaluation mode with the weights that validated best."""
        rate = self.settings.learning_rate if stage.learning_rate is None else stage.learning_rate
        speed_of = {id(weight): stage.speeds.get(name, 1.0) for name, weight in network.named_parameters()}
        groups: dict[float, list[nn.Parameter]] = {}
        for weight in stage.parameters or network.parameters():
            groups.setdefault(speed_of[id(weight)], []).append(weight)
        optimiser = torch.optim.AdamW(
            [{"params": weights} for weights in groups.values()], weight_decay=stage.weight_decay, fused=True
        )
        began = self.seconds
        allowed = max(self.limit * stage.ends_at - began, 1e-9)
        best = _Best(network)
        validated = 0
        losses = []
        with _progress_bar(stage.name, stage.steps, self.progress) as show:
            done = 0.0
            for step in range(stage.steps):
                share = _decay(stage.schedule or self.settings.schedule, done, step)
                if done < stage.warm_up:
                    share *= min(1, max(done, 1 / stage.steps) / stage.warm_up)
                for speed, group in zip(groups, optimiser.param_groups, strict=True):
                    group["lr"] = rate * speed * share
                network.train()
                network.zero_grad()
                loss = stage.loss(step)
                loss.backward()
                optimiser.step()
                losses.append(loss.detach())
                # Under a time limit, the schedule and the validations follow whichever runs out first.
                done = min(1.0, max((step + 1) / stage.steps, (self.seconds - began) / allowed))
                if int(done * self.settings.validations) > validated:
                    validated = int(done * self.settings.validations)
                    self._check(network, stage, step + 1, losses, best)
                show(step + 1, best.score)
                if done == 1 or best.misses >= self.settings.patience:
                    break
        best.restore()
        network.eval()

    def _check(
        self, network: nn.Module, stage: Stage, step: int, losses: list[Tensor], best: "_Best"
    ) -> None:
        loss = float(torch.stack(losses).mean())
        losses.clear()
        if not math.isfinite(loss):
            raise LinkLensError(f"Training diverged in stage {stage.name!r}. Use a lower learning_rate.")
        if stage.validate:
            network.eval()
            with torch.no_grad():
                score = stage.validate()
            self.curve.append(Validation(stage.name, step, round(self.seconds, 1), loss, score))
            best.offer(score)


def _decay(schedule: Schedule, done: float, step: int) -> float:
    if schedule == "cosine":
        return (1 + math.cos(math.pi * done)) / 2
    return 0.25 ** (step // 10_000) if schedule == "quartered" else 1.0


class _Best:
    def __init__(self, network: nn.Module) -> None:
        self.network = network
        self.score: float | None = None
        self.misses = 0
        self.weights: dict[str, Tensor] = {}

    def offer(self, score: float) -> None:
        self.misses = 0 if self.score is None or score > self.score else self.misses + 1
        # On a tie the later weights win: a small validation set is soon perfect.
        if self.score is None or score >= self.score:
            self.score = score
            self.weights = {name: weight.detach().clone() for name, weight in self.network.named_parameters()}

    def restore(self) -> None:
        self.network.load_state_dict(self.weights, strict=False)


@contextmanager
def _progress_bar(name: str, steps: int, visible: bool) -> Iterator[Callable[[int, float | None], None]]:
    columns = [
        TextColumn("{task.description:<20}"),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.fields[best]}"),
    ]
    with Progress(*columns, console=Console(stderr=True), disable=not visible, refresh_per_second=4) as bar:
        task = bar.add_task(name, total=steps, best="")
        yield lambda step, best: bar.update(
            task, completed=step, best="" if best is None else f"best validation MRR {best:.3f}"
        )
