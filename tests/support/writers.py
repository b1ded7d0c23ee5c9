"""Processes that write decisions. Here, because a new process must be able to import them."""

from contextlib import suppress
from itertools import count

from linklens.engine import LinkLensError
from linklens.engine.graph.decision import Decision
from linklens.engine.store.database import Database
from linklens.engine.store.decision_log import DecisionLog


def write_with_others(path, name, sources, start):
    """Decides its own sources, and races for the shared ones. Returns those that it won."""
    log, won = DecisionLog(Database(path), "world"), []
    start.wait()
    for at in range(sources):
        own, shared = f"{name} {at}", f"shared {at}"
        log.review(name, [Decision(own, own, "accepted")], {own: 0})
        with suppress(LinkLensError):
            log.review(name, [Decision(shared, f"{own}!", "accepted")], {shared: 0})
            won.append((shared, f"{own}!"))
    return won


def write_forever(path, life, acknowledge):
    log = DecisionLog(Database(path), "world")
    for step in count():
        names = [f"{life} {step} {at}" for at in range(200)]
        log.review("", [Decision(name, name, "accepted") for name in names], {})
        acknowledge.send(f"{life} {step}")
