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
