"""Choosing the device that a model runs on, and suiting the work to it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from .errors import LinkLensError, Message

CPU = torch.device("cpu")
BLOCKS_IN_MEMORY = 16  # of a GPU


def available_devices() -> list[str]:
    """The devices that torch can use here. `auto` takes the first, which is never the untried MPS."""
    found = {"cuda": torch.cuda.is_available(), "cpu": True, "mps": torch.backends.mps.is_available()}
    return [name for name, is_available in found.items() if is_available]


def choose_device(name: str = "auto") -> torch.device:
    if name == "auto":  # the app has no flag for it, so the environment may say
        name = os.environ.get("LINKLENS_DEVICE", "").strip().lower() or "auto"
    name = available_devices()[0] if name == "auto" else name
    if name not in ("cpu", "cuda", "mps"):
        raise LinkLensError(f"There is no device called {name!r}.", "Use auto, cpu, cuda or mps.")
    if name not in available_devices():
        raise LinkLensError(
            f"No GPU is available for device {name!r} to this torch ({torch.__version__}).",
            Message("Use --device cpu", page="Use the CPU") + ", or install a torch built for your GPU.",
        )
    return torch.device(name)


def device_for_threads() -> torch.device:
    """`auto`, for a model that threads share. Two threads on MPS abort the process."""
    device = choose_device()
    return CPU if device.type == "mps" else device


def describe(device: torch.device | str) -> str:
    device = torch.device(device)
    if device.type == "cuda":
        return f"{torch.cuda.get_device_name(device)} (CUDA)"
    return "Apple GPU (MPS, untried)" if device.type == "mps" else "CPU"


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has instructions for it. Without them it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    able = torch.cpu.get_capabilities()
    return device.type == "cpu" and bool(able.get("avx512_bf16") or able.get("amx_bf16"))


def upload(array: np.ndarray, device: torch.device) -> torch.Tensor:
    """Without waiting for the device, where that is safe."""
    # CUDA takes its copy of the array at once. MPS may read it later, when it is gone.
    return torch.from_numpy(array).to(device, non_blocking=device.type != "mps")


@contextmanager
def core_spared() -> Iterator[None]:
    """Leave a core to a thread of our own. Torch's threads would otherwise keep waiting for each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(max(1, threads - 1))
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def block_size(device: torch.device, on_cpu: int, floats_each: int) -> int:
    """How many items to work on at once: a CPU is quickest within its cache, and a GPU when it is full."""
    if device.type == "cpu":
        return on_cpu
    if device.type == "cuda":
        memory = torch.cuda.get_device_properties(device).total_memory
    else:
        memory = torch.mps.recommended_max_memory()
    return max(1, memory // (BLOCKS_IN_MEMORY * 4 * floats_each))
