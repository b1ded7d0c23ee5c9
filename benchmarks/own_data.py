"""Importing, searching, starting, and the way from an upload to an explanation, on generated graphs.

    python -m benchmarks.own_data [importing search start upload small million]

It needs Chromium. Run it on an idle machine.
"""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import click
from playwright.sync_api import expect

from linklens.engine.graph.vocabulary import Vocabulary
from tests.support.driving import drawn, press
from tests.support.serving import running_app

from . import generated
from .browser import chromium
from .running import COMMAND, measured

MILLION = 1_000_000
STARTS = 5


def importing(folder: Path) -> None:
    for rows in (MILLION // 10, MILLION, 10 * MILLION):
        report, seconds, gigabytes = measured(
            "inspect", str(generated.write_table(folder / "facts.csv", rows))
        )
        click.echo(
            f"| {rows:,} rows, {report['entities']:,} entities | {seconds:.1f} s | {gigabytes:.2f} GB |"
        )


def search(_: Path) -> None:
    labels = generated.names(MILLION)
    names, began = (
        Vocabulary("entity", [f"Q{number}" for number in range(MILLION)], labels),
        time.perf_counter(),
    )
    names.prepare_search()
    click.echo(f"Preparing, once: {time.perf_counter() - began:.1f} s")
    label = labels[MILLION // 2]
    asked = {
        "A whole name": label.upper(),
        "A part": "METOBU",
        "One letter": "a",
        "A slip": f"{label[:5]}x{label[5:]}",
    }
    for kind, typed in asked.items():
        began = time.perf_counter()
        found = names.search(typed, 50)
        click.echo(
            f"{kind}: {1000 * (time.perf_counter() - began):.0f} ms, first {labels[found[0]]!r} for {typed!r}"
        )


def start(folder: Path) -> None:
    helps, pages = [], []
    with chromium() as browser:
        for _ in range(STARTS):
            began = time.perf_counter()
            subprocess.run([COMMAND, "--help"], check=True, stdout=subprocess.DEVNULL)
            helps.append(time.perf_counter() - began)
            page, began = browser.new_page(), time.perf_counter()  # with an empty cache
            with running_app(folder / "workspace") as url:
                page.goto(url)
                page.get_by_role("button", name="Take the tour").wait_for()
                pages.append(time.perf_counter() - began)
            page.close()
    for name, times in {"--help": helps, "The first page": pages}.items():
        click.echo(f"{name}: median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")


def upload(folder: Path) -> None:
    table = generated.write_table(folder / "upload.csv", 5000)
    with chromium() as browser, running_app(folder / "workspace", OMP_NUM_THREADS="2") as url:
        page = browser.new_page()
        page.goto(f"{url}/models?view=import")
        page.locator("input[type=file]").first.set_input_files(table)
        began = time.perf_counter()
        for button in ("Import", "Train", "Open in Complete"):
            expect(page.get_by_role("button", name=button, exact=True)).to_be_visible(timeout=300_000)
            press(page, button)
        page.get_by_role("link", name="Why?").first.click()
        page.locator(".frame canvas").wait_for()
        click.echo(
            f"From upload to {len(drawn(page, 'edges'))} explained edges: {time.perf_counter() - began:.0f} s"
        )


def small(folder: Path) -> None:
    for rows in (50, 5000):
        _train_both(folder, rows)


def million(folder: Path) -> None:
    _train_both(folder, MILLION, "--preset", "quick")


def _train_both(folder: Path, rows: int, *options: str) -> None:
    table = generated.write_table(folder / f"{rows}.csv", rows)
    for model in ("kbgat", "fsrl"):
        summary, seconds, gigabytes = measured(
            "train", model, str(table), "--out", str(folder / "m.lens"), *options
        )
        results = summary["evaluation"]["results"] if summary["evaluation"] else {}
        figures = ", ".join(f"{ranker} {found['mrr']:.3f}" for ranker, found in results.items())
        click.echo(
            f"| {rows:,} | {model} | {figures or 'not measured'} | {seconds:.0f} s | {gigabytes:.1f} GB |"
        )


PARTS = {part.__name__: part for part in (importing, search, start, upload, small, million)}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts: tuple[str, ...]) -> None:
    expect.set_options(timeout=60_000)
    for part in parts or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[part](Path(folder))


if __name__ == "__main__":
    main()
