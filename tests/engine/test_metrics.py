import pytest
import torch

from linklens.engine import LinkLensError
from linklens.engine.metrics import filtered_ranks, summarise


def test_other_right_answers_are_no_rivals_and_ties_share_their_mean_rank():
    scores = torch.tensor([[9.0, 5, 5, 5, 1], [9, 8, 7, 6, 5]])
    excluded = torch.tensor([[False] * 5, [True, False, True, True, False]])
    assert filtered_ranks(scores, torch.tensor([1, 3]), excluded).tolist() == [3, 2]


def test_a_constant_scorer_ranks_at_chance():
    assert filtered_ranks(torch.zeros(3, 101), torch.tensor([0, 50, 100])).tolist() == [51] * 3


def test_a_nan_score_is_an_error():
    with pytest.raises(LinkLensError, match="NaN"):
        filtered_ranks(torch.tensor([[1.0, torch.nan]]), torch.tensor([0]))


def test_the_figures():
    figures = summarise([torch.tensor([1.0, 2]), torch.tensor([4.0, 20])])
    assert figures == pytest.approx({"mrr": 0.45, "hits@1": 0.25, "hits@3": 0.5, "hits@10": 0.75})
