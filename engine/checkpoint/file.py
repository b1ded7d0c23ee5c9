"""The `.lens` file: named tensors and JSON in a safetensors container, so opening one runs no code."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from ..errors import LinkLensError, Message
from ..files import write_whole
from .packing import Arrays

FORMAT_VERSION = 2
_FIRST_WITH_CHECKSUM = 2
_MANIFEST = "linklens"
_TEXT = "text.json"


@dataclass(frozen=True)
class Checkpoint:
    manifest: dict[str, Any]  # small, and readable without loading the rest
    text: dict[str, Any]  # identifiers and labels, which can outgrow a safetensors header
    tensors: dict[str, Tensor]

    @property
    def has_checksum(self) -> bool:
        return "checksum" in self.manifest or self.manifest["format"] >= _FIRST_WITH_CHECKSUM


def stored_arrays(checkpoint: Checkpoint, section: str = "data") -> Arrays:
    return {name: tensor.numpy() for name, tensor in stored_weights(checkpoint, section).items()}


def stored_weights(checkpoint: Checkpoint, section: str = "weights") -> dict[str, Tensor]:
    prefix = f"{section}."
    return {name.removeprefix(prefix): t for name, t in checkpoint.tensors.items() if name.startswith(prefix)}


def write_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in checkpoint.tensors.items()}
    text = bytearray(json.dumps(checkpoint.text, ensure_ascii=False).encode())
    tensors[_TEXT] = torch.frombuffer(text, dtype=torch.uint8)
    manifest = {"format": FORMAT_VERSION, **checkpoint.manifest}
    manifest["checksum"] = _checksum(manifest, tensors)
    write_whole(path, safetensors.torch.save(tensors, {_MANIFEST: json.dumps(manifest)}))


def read_manifest(path: Path) -> dict[str, Any]:
    if not path.is_file():
        remedy = Message("Check the path, or try demo:kbgat.", page="Choose another model.")
        raise LinkLensError(f"There is no checkpoint file at {path}.", remedy)
    try:
        with path.open("rb") as file:
            begins_as_ours = f'"{_MANIFEST}"'.encode() in file.read(64)
    except OSError as error:
        raise LinkLensError(f"Cannot read {path}: {error.strerror}.", "Check its permissions.") from error
    if not begins_as_ours:
        remedy = Message("Use a file made by `linklens train`.", page="Use a .lens file that LinkLens made.")
        raise LinkLensError(f"{path} is not a LinkLens checkpoint.", remedy)
    try:
        with safe_open(path, "pt") as container:
            manifest = json.loads(container.metadata()[_MANIFEST])
        is_newer = manifest["format"] > FORMAT_VERSION
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise damaged(path) from error
    if is_newer:
        raise LinkLensError(f"{path} was made by a newer LinkLens.", "Upgrade LinkLens to open it.")
    return manifest


def read_checkpoint(path: Path) -> Checkpoint:
    manifest = read_manifest(path)
    try:
        # Read, not mapped: a loaded model must not change when its file is overwritten.
        tensors = safetensors.torch.load(path.read_bytes())
        checksum = _checksum(manifest, tensors)
        checkpoint = Checkpoint(manifest, json.loads(tensors.pop(_TEXT).numpy().tobytes()), tensors)
    except (SafetensorError, ValueError, KeyError) as error:
        raise damaged(path) from error
    if checkpoint.has_checksum and manifest.get("checksum") != checksum:
        raise damaged(path)
    return checkpoint


def damaged(path: Path, how: str = "is truncated or damaged") -> LinkLensError:
    return LinkLensError(f"The checkpoint {path} {how}.", "Copy it again, or train a new one.")


def _checksum(manifest: dict[str, Any], tensors: dict[str, Tensor]) -> str:
    """It covers the rest of the manifest and every tensor, of which the text is one."""
    digest = hashlib.sha256(json.dumps(manifest | {"checksum": None}).encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {list(tensor.shape)}".encode())
        digest.update(tensor.numpy().data)
    return digest.hexdigest()
