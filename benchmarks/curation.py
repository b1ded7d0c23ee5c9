"""The review queue and the ripple, with a simulated curator; and the time from a key to the next card.

    python -m benchmarks.alignment DATA --keep FOLDER open
    python -m benchmarks.curation DATA FOLDER/open.lens [queue] [keys]

The curator knows the benchmark's links and never errs. It reviews only the test sources, since the benchmark
does not say whether the others have a partner.
"""

import shutil
import statistics
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode

import click
import numpy as np

from linklens import engine
from linklens.engine.graph.decision import Decision
from linklens.engine.graph.edges import NONE
from linklens.engine.graph.graph import Numbers, Part
from linklens.engine.model import aligner
from linklens.engine.review import queues
from linklens.engine.review.rescoring import Workbench
from linklens.engine.store.database import Database
from linklens.engine.store.decision_log import DecisionLog
from linklens.engine.store.log_state import LogState, Step
from tests.support.serving import running_app

from .alignment import ZH_EN
from .browser import chromium
from .variants import without_some_targets

CARDS, STORED, PRESSES = 200, 10_000, 60
SECONDS_TO_READ = 0.6

# Milliseconds from the key until the next card, and until its figure, is painted.
TIME_A_PRESS = """card => new Promise(resolve => {
  const roots = [...document.querySelectorAll("*")].map(element => element.shadowRoot);
  const frame = roots.map(root => root?.querySelector(".frame")).find(Boolean);
  const [source, network, began, times] = [card.state.source, frame.network, performance.now(), []];
  document.dispatchEvent(new KeyboardEvent("keydown", { key: "a" }));
  const look = () => {
    if (card.state.source !== source) times[0] ??= performance.now() - began;
    if (times.length && frame.network !== network) resolve([times[0], performance.now() - began]);
    else requestAnimationFrame(look);
  };
  look();
})"""


def truth_of(bench: Workbench) -> Numbers:
    """Each source's partner, or NONE."""
    truth, links = np.full(bench.pair.offset, NONE), bench.pair.joint(*Part)
    truth[links[:, 0]] = links[:, 1]
    return truth


def decision(bench: Workbench, source: int, target: int) -> Decision:
    ids = bench.pair.joint_names[0]
    if target == NONE:
        return Decision(ids[source], None, "no counterpart")
    return Decision(ids[source], ids[target], "accepted")


def queue(data: Path, checkpoint: Path) -> None:
    """An error is a wrong proposal: a wrong target, or "no counterpart" for a source that has one."""
    bench = Workbench(aligner(engine.load(checkpoint)), "combined")
    with tempfile.TemporaryDirectory() as scratch:
        tested = without_some_targets(data / ZH_EN, Path(scratch) / "open", 0.25)
    in_test, truth = np.array([name in tested for name in bench.pair.source.entities.ids]), truth_of(bench)
    was_wrong = in_test & (bench.untouched.proposals != truth)
    click.echo(f"{was_wrong.sum():,} errors among {in_test.sum():,} test sources")
    click.echo(f"{CARDS} random cards hold {CARDS * was_wrong.sum() / in_test.sum():.1f} on average")
    state, board, found = LogState(), bench.untouched, 0
    for number in range(1, 5 * CARDS + 1):
        source = next(source for source in queues.likely_wrong(board) if in_test[source])
        found += board.proposals[source] != truth[source]
        state = state.after([Step(number, "review", "", [decision(bench, source, truth[source])])])
        board = bench.under(state)
        if number in (CARDS, 5 * CARDS):
            untouched, is_wrong = in_test & board.decided.undecided, board.proposals != truth
            mended, broken = (
                (untouched & a & ~b).sum() for a, b in ((was_wrong, is_wrong), (is_wrong, was_wrong))
            )
            click.echo(
                f"{number} cards: {found} errors met; of the untouched, {mended} mended, {broken} made "
                f"wrong, {(untouched & is_wrong).sum()} wrong in all"
            )


def keys(_: Path, checkpoint: Path) -> None:
    model = engine.load(checkpoint)
    bench = Workbench(aligner(model), "combined")
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Path(scratch) / "workspace"
        (workspace / "checkpoints").mkdir(parents=True)
        shutil.copy(checkpoint, workspace / "checkpoints" / "timed.lens")
        log = DecisionLog(Database(workspace / "linklens.sqlite"), model.summary.dataset)
        surest = queues.likely_wrong(bench.untouched)[::-1][:STORED]
        for source in surest:
            log.review("", [decision(bench, source, bench.untouched.proposals[source])], {})
        with running_app(workspace) as url, chromium() as browser:
            page = browser.new_page()
            page.goto(f"{url}/align?{urlencode({'model': 'timed'})}")
            page.locator(".frame canvas").wait_for(timeout=120_000)
            times = []
            for _press in range(PRESSES):
                time.sleep(SECONDS_TO_READ)
                times.append(page.locator(".card").evaluate(TIME_A_PRESS))
        click.echo(f"{len(log.state().steps):,} decisions stored, {PRESSES} of them by key")
    for name, column in zip(("The next card", "With its figure"), zip(*times, strict=True), strict=True):
        click.echo(f"{name}: median {statistics.median(column):.0f} ms, slowest {max(column):.0f} ms")


PARTS = {"queue": queue, "keys": keys}


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("checkpoint", type=click.Path(exists=True, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(data: Path, checkpoint: Path, parts: tuple[str, ...]) -> None:
    for part in parts or PARTS:
        PARTS[part](data, checkpoint)


if __name__ == "__main__":
    main()
