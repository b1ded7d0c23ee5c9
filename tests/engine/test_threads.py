import threading
from itertools import count, islice

import pandas as pd
import pytest
import torch
from graphs import BRIEF, TINY, answers, question

from linklens import engine
from linklens.engine.threads import in_threads

CPU = torch.device("cpu")


@pytest.fixture
def two_cores(monkeypatch):
    """Torch itself keeps to one thread, so that its sums are made in the same order."""
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    monkeypatch.setattr(torch, "set_num_threads", lambda _: None)


def test_two_items_are_worked_on_at_once_and_come_back_in_order(two_cores):
    meeting = threading.Barrier(2, timeout=30)

    def work(item):
        if item:  # the first goes alone
            meeting.wait()
        return torch.is_grad_enabled()

    with torch.no_grad():
        assert list(in_threads(work, range(7), CPU)) == [(item, False) for item in range(7)]


def test_few_items_are_taken_ahead_so_that_a_time_limit_can_end_the_work(two_cores):
    items = count()
    assert list(islice(in_threads(str, items, CPU), 5)) == list(enumerate("01234"))
    assert next(items) < 10


def test_an_error_in_a_thread_reaches_the_caller(two_cores):
    with pytest.raises(ZeroDivisionError):
        list(in_threads(lambda item: 1 / item, [2, 1, 0, 3], CPU))


def test_apples_gpu_gets_no_second_thread(two_cores):
    threads = in_threads(lambda _: threading.current_thread(), range(5), torch.device("mps"))
    assert set(dict(threads).values()) == {threading.current_thread()}


@pytest.mark.parametrize("kind", ["kbgat", "fsrl"])
def test_threads_change_no_model_and_no_answer(data, kind, request):
    def results():
        model = engine.train(kind, data[kind], settings=TINY[kind] | BRIEF, device="cpu")
        return model.summary.evaluation, answers(model), engine.explain(model, **question(model)).to_frame()

    evaluation, *frames = results()
    request.getfixturevalue("two_cores")
    shared_evaluation, *shared_frames = results()
    assert shared_evaluation == evaluation
    for pair in zip(shared_frames, frames, strict=True):
        pd.testing.assert_frame_equal(*pair)
