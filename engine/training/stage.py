"""A stage of training, and the optimiser and best weights that it has come to."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain

import torch
from torch import Tensor, nn

from .distributed import Processes
from .resume import StageState
from .settings import Schedule, Settings


@dataclass(frozen=True)
class Stage:
    name: str  # no two alike in one training
    steps: int
    loss: Callable[[int], Tensor]  # given the steps since it began or resumed, so at 0 it may prepare itself
    ends_at: float  # the share of a time limit that this stage and those before it may use
    validate: Callable[[], float] | None = None  # higher is better; None where nothing is held out
    parameters: Iterable[nn.Parameter] | None = None  # all of them, unless given
    learning_rate: float | None = None  # the settings' own, unless given
    schedule: Schedule | None = None  # likewise
    validations: int | None = None  # likewise
    weight_decay: float = 0.0
    speeds: Mapping[str, float] = field(default_factory=dict)  # by parameter name: a multiple of the rate
    warm_up: float = 0.0  # the share of the stage over which the rate rises from nothing
    averaged_from: float | None = None  # from this share on, the mean weights are kept, and not the best
    usually_ends_at: float | None = None  # what `ends_at` comes to without a limit, if it differs
    divided: bool = False  # among several processes, each of which draws its own share of a batch
    resumable: bool = True  # false where the loss gathers its examples as it goes: the stage then starts anew


@dataclass
class Status:
    began: float  # in seconds of the whole training
    steps: int = 0
    done: float = 0.0  # the share of the stage
    validated: int = 0
    best: float | None = None
    misses: int = 0
    averaged: int = 0  # steps


class Optimisation:
    def __init__(self, network: nn.Module, stage: Stage, settings: Settings, began: float) -> None:
        self.network, self.stage, self.settings = network, stage, settings
        speed_of = {id(weight): stage.speeds.get(name, 1.0) for name, weight in network.named_parameters()}
        self._groups: dict[float, list[nn.Parameter]] = {}
        for weight in stage.parameters or network.parameters():
            self._groups.setdefault(speed_of[id(weight)], []).append(weight)
        self._optimiser = torch.optim.AdamW(
            [{"params": weights} for weights in self._groups.values()],
            weight_decay=stage.weight_decay,
            fused=True,
        )
        self._best_weights: dict[str, Tensor] = {}
        self._first_step = 0
        self.status = Status(began)

    def step(self, processes: Processes) -> Tensor:
        stage, done = self.stage, self.status.done
        rate = self.settings.learning_rate if stage.learning_rate is None else stage.learning_rate
        share = _decay(stage.schedule or self.settings.schedule, done, self.status.steps)
        if done < stage.warm_up:
            share *= min(1, max(done, 1 / stage.steps) / stage.warm_up)
        for speed, group in zip(self._groups, self._optimiser.param_groups, strict=True):
            group["lr"] = rate * speed * share
        self.network.train()
        self.network.zero_grad()
        loss = stage.loss(self.status.steps - self._first_step)
        loss.backward()
        processes.average_gradients(chain(*self._groups.values()))
        self._optimiser.step()
        self.status.steps += 1
        if stage.averaged_from is not None and done >= stage.averaged_from:
            self._average()
        return loss.detach()

    def offer(self, score: float) -> None:
        status = self.status
        status.misses = 0 if status.best is None or score > status.best else status.misses + 1
        # On a tie the later weights win: a small validation set is soon perfect.
        if status.best is None or score >= status.best:
            status.best = score
            if self.stage.averaged_from is None:
                self._keep_weights()

    def _keep_weights(self) -> None:
        weights = self.network.named_parameters()
        self._best_weights = {name: w.detach().clone() for name, w in weights if w.requires_grad}

    def _average(self) -> None:
        if not self.status.averaged:
            self._keep_weights()
        self.status.averaged += 1
        for name, mean in self._best_weights.items():
            mean.lerp_(self.network.get_parameter(name).detach(), 1 / self.status.averaged)

    def take_best(self) -> None:
        self.network.load_state_dict(self._best_weights, strict=False)

    def state(self) -> StageState:
        tensors = self.network.state_dict(prefix="now.") | {
            f"best.{n}": w for n, w in self._best_weights.items()
        }
        for number, moments in self._optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser.{number}.{name}": moment for name, moment in moments.items()}
        return StageState(tensors, dict(vars(self.status)))

    def resume(self, state: StageState) -> None:
        parts: dict[str, dict[str, Tensor]] = {"now": {}, "best": {}, "optimiser": {}}
        for key, tensor in state.tensors.items():
            part, _, name = key.partition(".")
            parts[part][name] = tensor
        moments: dict[int, dict[str, Tensor]] = {}
        for key, moment in parts["optimiser"].items():
            number, _, name = key.partition(".")
            moments.setdefault(int(number), {})[name] = moment
        self.network.load_state_dict(parts["now"])
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})
        self._best_weights = {n: w.to(self.network.get_parameter(n)) for n, w in parts["best"].items()}
        self.status = Status(**state.midway or {})
        self._first_step = self.status.steps


def _decay(schedule: Schedule, done: float, step: int) -> float:
    if schedule == "cosine":
        return (1 + math.cos(math.pi * done)) / 2
    return 0.25 ** (step // 10_000) if schedule == "quartered" else 1.0
