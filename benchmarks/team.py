"""Ten signed-in browsers on one server, on loopback and on PostgreSQL: errors, lost decisions and memory.

    python -m benchmarks.team

Seven simulated curators decide cards, and three analysts ask for explanations with a fact taken out.
"""

import random
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

import click
import psutil
from playwright.sync_api import Page, expect

from linklens import engine
from linklens.engine.model import completer
from linklens.engine.store.database import Database
from linklens.engine.store.decision_log import DecisionLog
from tests.support.driving import ready, settle, sign_in
from tests.support.postgres import running_postgres
from tests.support.serving import running_app

from .browser import chromium

CURATORS, ANALYSTS = 7, 3
PASSWORD = "only-on-loopback"


def curate(page: Page, name: str, saved: list[tuple[str, str]], open_cards: dict[str, str]) -> Iterator[None]:
    """Yields while the server works, so that all the sessions' requests are under way together."""
    card = page.locator(".card")
    while True:
        ready(page)
        open_cards[name] = source = card.evaluate("card => card.state.source")
        if list(open_cards.values()).count(source) > 1:
            raise click.ClickException(f"Two curators were dealt {source}.")
        is_taken = page.locator("tr[aria-selected=true]").get_by_text("already taken").count()
        page.keyboard.press("n" if is_taken else "a")
        del open_cards[name]
        yield
        ready(page)
        if card.evaluate("card => card.state.source") != source:  # the page moved on, which says "saved"
            saved.append((name, source))


def analyse(page: Page, draw: random.Random, facts: list[list[str]]) -> Iterator[None]:
    while True:
        head, relation, tail = fact = draw.choice(facts)
        asked = {
            "model": draw.choice(["demo:kbgat", "demo:fsrl"]),
            "head": head,
            "relation": relation,
            "tail": tail,
        }
        # As the Back button would, which keeps the session.
        page.evaluate(
            "link => { history.pushState(null, '', link); dispatchEvent(new PopStateEvent('popstate')); }",
            f"/explain?{urlencode({**asked, 'without': fact}, doseq=True)}",
        )
        yield
        expect(page.locator(".ll-headline")).to_contain_text(tail)
        expect(page.locator(".ll-outcomes")).to_contain_text("→")
        settle(page)
        assert parse_qs(urlsplit(page.url).query)["without"] == fact


@click.command()
@click.option("--minutes", default=10.0)
def main(minutes: float) -> None:
    expect.set_options(timeout=120_000)
    graph = completer(engine.load("demo:kbgat")).graph
    facts = [
        [graph.entities.ids[h], graph.relations.ids[r], graph.entities.ids[t]] for h, r, t in graph.facts
    ]
    saved, open_cards, errors = list[tuple[str, str]](), dict[str, str](), list[str]()
    with tempfile.TemporaryDirectory() as scratch, running_postgres() as postgres, chromium() as browser:
        address = postgres.new_database()
        with running_app(
            Path(scratch) / "workspace", LINKLENS_PASSWORD=PASSWORD, DATABASE_URL=address
        ) as url:
            [server] = [child for child in psutil.Process().children() if "--port" in child.cmdline()]
            pages, users = [], []
            for at in range(CURATORS + ANALYSTS):
                pages.append(page := browser.new_page())
                page.on("pageerror", lambda error: errors.append(error.message))
                page.goto(f"{url}/{'align' if at < CURATORS else 'explain'}")
                sign_in(page, name := f"visitor {at}", PASSWORD)
                page.locator(".frame canvas").wait_for(timeout=120_000)
                curating = at < CURATORS
                users.append(
                    curate(page, name, saved, open_cards)
                    if curating
                    else analyse(page, random.Random(at), facts)
                )

            began, rounds, memory, refusals = time.monotonic(), 0, dict[int, list[float]](), Counter[str]()
            while (seconds := time.monotonic() - began) < 60 * minutes:
                for page, user in zip(pages, users, strict=True):
                    errors += page.get_by_test_id("stException").all_inner_texts()
                    refusals.update(page.locator(".ll-problem").all_inner_texts())
                    next(user)
                memory.setdefault(int(seconds // 60), []).append(server.memory_info().rss / 2**20)
                rounds += 1
            steps = DecisionLog(Database(address), "world-zh-en").state().steps
    stored = Counter((step.curator, step.decisions[-1].source) for step in steps)
    click.echo(
        f"{rounds} rounds: {len(saved):,} decisions shown as saved, {rounds * ANALYSTS:,} explanations"
    )
    click.echo(f"Lost: {(Counter(saved) - stored).total()}. Errors: {errors}. Refusals: {dict(refusals)}")
    click.echo(f"The server's MB, by minute: {[round(statistics.mean(sizes)) for sizes in memory.values()]}")


if __name__ == "__main__":
    main()
