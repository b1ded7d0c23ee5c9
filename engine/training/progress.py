"""Who follows a training: nobody, a terminal, or a job's page."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import SupportsFloat

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from ..checkpoint.measurements import Validation
from ..errors import Message

Show = Callable[[int, SupportsFloat | None, float | None], None]  # steps done, the loss, the best validation


class Reporter:
    """Shows nothing. Setting `wants_stop` has the training wind up with the best weights that it has."""

    wants_stop = False

    def tell(self, line: str) -> None:
        pass

    def tell_stopping(self) -> None:
        self.tell("Stopping, to keep the best model so far.")

    def plot(self, curve: list[Validation]) -> None:
        pass

    @contextmanager
    def task(self, name: str, steps: int, ends_at: float) -> Iterator[Show]:
        """ends_at: about what share of the whole training is over when this is."""
        yield lambda done, loss, best: None


class Notes(Reporter):
    """Keeps what it is told, for a page to show afterwards."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def tell(self, line: str) -> None:
        self.lines.append(line)


class TerminalReporter(Reporter):
    def tell(self, line: str) -> None:
        print(line, file=sys.stderr)

    def tell_stopping(self) -> None:
        self.tell(Message("Stopping, to keep the best model so far. Another Ctrl-C quits at once."))

    @contextmanager
    def task(self, name: str, steps: int, ends_at: float) -> Iterator[Show]:
        columns = [
            TextColumn("{task.description:<20}"),
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(elapsed_when_finished=True),
            TextColumn("{task.fields[best]}"),
        ]
        with Progress(*columns, console=Console(stderr=True), refresh_per_second=4) as bar:
            task = bar.add_task(name, total=steps, best="")
            yield lambda done, loss, best: bar.update(
                task, completed=done, best="" if best is None else f"best validation MRR {best:.3f}"
            )


def reporter_for(progress: bool) -> Reporter:
    return TerminalReporter() if progress else Reporter()
