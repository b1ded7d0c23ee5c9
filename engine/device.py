"""Choosing the device that a model runs on."""

import torch

from .errors import LinkLensError


def choose_device(name: str = "auto") -> torch.device:
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(kind for kind, present in available.items() if present)
    if name not in available:
        raise LinkLensError(f"There is no device called {name!r}. Use auto, cpu, cuda or mps.")
    if not available[name]:
        raise LinkLensError(
            f"No GPU is available for device {name!r} to this torch ({torch.__version__}). "
            "Use --device cpu, or install a torch built for your GPU."
        )
    return torch.device(name)
