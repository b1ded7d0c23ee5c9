import gc
import weakref

from linklens.engine.caching import cached


class Counter:
    def __init__(self):
        self.calls = 0

    @cached(2)
    def numbered(self, name):
        self.calls += 1
        return name, self.calls


def test_each_object_keeps_its_own_latest_results():
    one, other = Counter(), Counter()
    assert [one.numbered(name)[1] for name in "abacb"] == [1, 2, 1, 3, 4]
    assert other.numbered("b") == ("b", 1)


def test_the_method_of_an_object_that_nothing_else_holds_can_be_called():
    numbered = Counter().numbered
    assert numbered("a") == ("a", 1)


def test_the_cache_does_not_keep_its_object_alive():
    counter = Counter()
    counter.numbered("a")
    alive = weakref.ref(counter)
    gc.disable()
    try:
        del counter
        assert alive() is None
    finally:
        gc.enable()
