"""The `.lens` file: named tensors and JSON in a safetensors container, so opening one runs no code."""

import json
import os
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from .errors import LinkLensError

FORMAT_VERSION = 1
_MANIFEST = "linklens"
_TEXT = "text.json"


@dataclass(frozen=True)
class Checkpoint:
    manifest: dict[str, Any]  # small, and readable without loading the rest
    text: dict[str, Any]  # identifiers and labels, which can outgrow a safetensors header
    tensors: dict[str, Tensor]


def require_writable(path: Path, inputs: Sequence[Path] = ()) -> None:
    """Fail before a long training run rather than after it."""
    if path.resolve() in [source.resolve() for source in inputs if source.is_file()]:
        raise LinkLensError(f"{path} is the data itself. Write the checkpoint to another file.")
    if path.is_dir():
        raise LinkLensError(f"{path} is a folder. Name a file, such as {path / 'model.lens'}.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        probe = _temporary_beside(path)
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise _unwritable(path, error) from error


def require_new(path: Path) -> None:
    if path.exists():
        raise LinkLensError(f"{path} is there already. Choose another name, or remove it.")
    require_writable(path)


def write_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in checkpoint.tensors.items()}
    text = bytearray(json.dumps(checkpoint.text, ensure_ascii=False).encode())
    tensors[_TEXT] = torch.frombuffer(text, dtype=torch.uint8)
    manifest = json.dumps({"format": FORMAT_VERSION, **checkpoint.manifest})
    write_whole(path, safetensors.torch.save(tensors, {_MANIFEST: manifest}))


def write_whole(path: Path, content: bytes) -> None:
    """Whatever interrupts this, the path holds either its old content or all of the new."""
    temporary = _temporary_beside(path)
    try:
        with temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        temporary.unlink(missing_ok=True)


def read_manifest(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise LinkLensError(f"There is no checkpoint file at {path}. Check the path, or try demo:kbgat.")
    try:
        with path.open("rb") as file:
            begins_as_ours = f'"{_MANIFEST}"'.encode() in file.read(64)
    except OSError as error:
        raise LinkLensError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
    if not begins_as_ours:
        raise LinkLensError(f"{path} is not a LinkLens checkpoint. Use a file made by `linklens train`.")
    try:
        with safe_open(path, "pt") as container:
            manifest = json.loads(container.metadata()[_MANIFEST])
        is_newer = manifest["format"] > FORMAT_VERSION
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise damaged(path) from error
    if is_newer:
        raise LinkLensError(f"{path} was made by a newer LinkLens. Upgrade LinkLens to open it.")
    return manifest


def read_checkpoint(path: Path) -> Checkpoint:
    manifest = read_manifest(path)
    try:
        # Read, not mapped: a loaded model must not change when its file is overwritten.
        tensors = safetensors.torch.load(path.read_bytes())
        return Checkpoint(manifest, json.loads(tensors.pop(_TEXT).numpy().tobytes()), tensors)
    except (SafetensorError, ValueError, KeyError) as error:
        raise damaged(path) from error


def damaged(path: Path) -> LinkLensError:
    return LinkLensError(f"The checkpoint {path} is truncated or damaged. Copy it again, or train a new one.")


def _temporary_beside(path: Path) -> Path:
    return path.with_name(f".{uuid.uuid4().hex}.partial")


def _unwritable(path: Path, error: OSError) -> LinkLensError:
    return LinkLensError(f"Cannot write {path}: {error.strerror}. Choose another place.")
