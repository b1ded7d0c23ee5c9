"""Holding fast code to a plain transcription of its equations."""

import torch


def assert_same_values_and_gradients(fast, plain, inputs):
    torch.testing.assert_close(fast, plain)
    direction = torch.randn_like(fast)
    gradients = [
        torch.autograd.grad(result, inputs, direction, retain_graph=True) for result in (fast, plain)
    ]
    torch.testing.assert_close(*gradients)
    assert all(gradient.abs().sum() > 0 for gradient in gradients[0])


def randomised(module):
    """In double precision, and with no weight left at a special starting value that could hide a slip."""
    with torch.no_grad():
        for parameter in module.double().parameters():
            parameter.add_(torch.randn_like(parameter) * 0.3)
    return module.eval()
