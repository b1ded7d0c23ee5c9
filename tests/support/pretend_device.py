"""A second device for machines without one.

All tensors really live on the CPU. Those made with `device=DEVICE`, moved there, or computed from such
tensors carry a mark, and mixing marked with unmarked ones fails as it would on a GPU.
"""

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

DEVICE = torch.device("cpu", 7)
_CROSSES_DEVICES = {"copy_", "_has_compatible_shallow_copy_type"}


class WrongDevice(AssertionError):
    pass


def _is_there(tensor):
    return tensor.__dict__.get("on_pretend_device", False)


class PretendDevice(TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        name = function.__name__
        if name in ("__get__", "__set__"):
            name = f"{function.__self__.__name__}.{name}"
        leaves = tree_leaves((args, kwargs))
        tensors = [leaf for leaf in leaves if isinstance(leaf, torch.Tensor)]
        there = any(map(_is_there, tensors))
        sent_there = any(isinstance(leaf, torch.device) and leaf == DEVICE for leaf in leaves)

        if name == "device.__get__" and there:
            return DEVICE
        if name == "data.__set__":
            args[0].on_pretend_device = _is_there(args[1])
            return function(*args, **kwargs)
        if name == "cpu":
            return function(*args, **kwargs).clone()
        if name in ("numpy", "__array__") and there:
            raise WrongDevice("a tensor on the device was read by NumPy without .cpu()")
        strays = any(tensor.dim() and not _is_there(tensor) for tensor in tensors)
        if there and strays and name not in _CROSSES_DEVICES:
            raise WrongDevice(f"{name} was given tensors from two devices")

        result = function(*args, **kwargs)
        if name == "copy_" or not (there or sent_there):
            return result
        if name == "to" and not there:
            result = result.clone()  # or the original would be marked too
        for leaf in tree_leaves(result):
            if isinstance(leaf, torch.Tensor):
                leaf.on_pretend_device = True
        return result
