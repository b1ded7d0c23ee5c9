from types import SimpleNamespace

from linklens.engine.api.review import Review
from linklens.engine.api.workspace import models as saved_models
from linklens.engine.review import locks


def test_each_curator_holds_one_card_until_they_move_on_or_stay_away(monkeypatch):
    clock = [0]
    monkeypatch.setattr(locks.time, "monotonic", lambda: clock[0])
    dealer = locks.Dealer()
    assert [dealer.deal(curator, "ab") for curator in ("first", "second", "first", "third")] == [
        "a",
        "b",
        "a",
        None,
    ]
    assert (dealer.deal("first", "c"), dealer.deal("third", "ab"), dealer.holder("b")) == ("c", "a", "second")
    clock[0] = locks.SECONDS_HELD + 1
    assert dealer.deal("third", "b") == "b"


def test_a_card_is_held_for_ten_minutes_from_its_curators_last_look(models, checkpoints, monkeypatch):
    # In the past, so that no card is still held when the real clock is back.
    clock = SimpleNamespace(now=-10_000, monotonic=lambda: clock.now)
    monkeypatch.setattr(locks, "time", clock)
    saved = saved_models.find(saved_models.add("twins.lens", checkpoints["nmn"].read_bytes()))
    first, second = (Review(saved, "combined", lambda name=name: name) for name in ("first", "second"))
    top, following = queue = first.queue("wrong")[:2]
    assert first.deal(queue) == top
    clock.now += 300
    assert first.deal([top]) == top
    clock.now += 599
    assert (second.deal(queue), second.opened_by(top)) == (following, "first")
    clock.now += 1
    assert second.deal(queue) == top
    assert (first.deal([top]), first.opened_by(top)) == (None, "second")
