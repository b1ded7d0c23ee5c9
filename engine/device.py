"""Choosing the device that a model runs on."""

import torch

from .errors import LinkLensError


def available_devices() -> list[str]:
    """The fastest first."""
    return ["cuda"] * torch.cuda.is_available() + ["mps"] * torch.backends.mps.is_available() + ["cpu"]


def choose_device(name: str = "auto") -> torch.device:
    name = available_devices()[0] if name == "auto" else name
    if name not in ("cpu", "cuda", "mps"):
        raise LinkLensError(f"There is no device called {name!r}. Use auto, cpu, cuda or mps.")
    if name not in available_devices():
        raise LinkLensError(
            f"No GPU is available for device {name!r} to this torch ({torch.__version__}). "
            "Use --device cpu, or install a torch built for your GPU."
        )
    return torch.device(name)


def quick_products(device: torch.device, wanted: bool) -> torch.autocast:
    """Matrix products in bfloat16, where the hardware has instructions for it. Elsewhere it is slower."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        able = torch.cpu.get_capabilities()
        native = device.type == "cpu" and bool(able.get("avx512_bf16") or able.get("amx_bf16"))
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted and native)
