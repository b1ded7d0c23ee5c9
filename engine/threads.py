"""Sharing work among the cores. NumPy, SciPy and torch let other threads run while they compute."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

import torch

MAX_THREADS = 4  # more would mostly wait for the interpreter
Item = TypeVar("Item")
Result = TypeVar("Result")


def in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], device: torch.device
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result, in order, by as many threads as torch may use. It takes few items ahead."""

    def paired(item: Item) -> tuple[Item, Result]:
        return item, work(item)

    threads, waiting = min(torch.get_num_threads(), MAX_THREADS), iter(items)
    # The first goes alone, so that the tables which all of them read are built once.
    yield from map(paired, islice(waiting, 1))
    if threads == 1 or device.type == "mps":  # two threads on MPS abort the process
        yield from map(paired, waiting)
        return
    running: deque[Future[tuple[Item, Result]]] = deque()
    with ThreadPoolExecutor(
        threads, initializer=torch.set_grad_enabled, initargs=(torch.is_grad_enabled(),)
    ) as pool:
        for item in waiting:
            running.append(pool.submit(paired, item))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
