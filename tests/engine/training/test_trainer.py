import itertools

import pytest
import torch

from linklens.engine import LinkLensError
from linklens.engine.completion.kbgat.settings import LinkSettings
from linklens.engine.training.settings import Settings
from linklens.engine.training.stage import Stage
from linklens.engine.training.trainer import Trainer


def run(validate=None, minutes=None, loss=lambda weight: -weight.sum(), averaged_from=None, **settings):
    """Push one weight upwards for 100 steps; return it and the weights that each step saw."""
    network, seen = torch.nn.Linear(1, 1, bias=False), []

    def step(_):
        seen.append(network.weight.item())
        return loss(network.weight)

    trainer = Trainer(Settings(**settings), torch.device("cpu"), 0, minutes)
    trainer.run(network, Stage("test", 100, step, 1.0, validate, averaged_from=averaged_from))
    return network.weight.item(), seen


def test_it_stops_early_and_keeps_the_weights_that_validated_best():
    weight, seen = run(iter([0.1, 0.5, 0.4, 0.3, 0.9]).__next__, validations=10, patience=2)
    assert len(seen) == 40
    assert weight == seen[20]


def test_an_averaged_stage_keeps_the_mean_of_its_later_weights_whatever_validates_best():
    weight, seen = run(iter([0.9, 0.1]).__next__, averaged_from=0.5, validations=2, schedule="constant")
    last = seen[-1] + (seen[-1] - seen[-2])
    assert weight == pytest.approx(sum([*seen[51:], last]) / 50, abs=1e-5)


def test_only_a_time_limit_looks_at_the_clock(monkeypatch):
    monkeypatch.setattr("time.monotonic", itertools.count(step=3).__next__)
    assert len(run()[1]) == 100
    assert len(run(minutes=1)[1]) == 19


def test_divergence_is_an_error():
    with pytest.raises(LinkLensError, match="diverged"):
        run(loss=lambda weight: weight.sum() * torch.nan)


def test_settings_are_parsed_from_text():
    changed = LinkSettings().changed({"dim": "32", "dropout": "0", "recipe": "two-stage"})
    assert (changed.dim, changed.dropout, changed.recipe) == (32, 0.0, "two-stage")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"dropuot": "0.1"}, "Did you mean 'dropout'"),
        ({"steps": "0"}, "whole number of 1 or more"),
        ({"steps": "1.5"}, "whole number"),
        ({"dropout": "nan"}, "from 0 to 0.9"),
        ({"learning_rate": "inf"}, "a number of 0 or more"),
        ({"bfloat16": "maybe"}, "bfloat16 cannot be 'maybe'. Give true or false"),
        ({"recipe": "best"}, "joint or two-stage"),
        ({"dim": "33"}, "multiple of num_heads"),
    ],
)
def test_a_bad_setting_names_the_remedy(change, message):
    with pytest.raises(LinkLensError, match=message):
        LinkSettings().changed(change)
