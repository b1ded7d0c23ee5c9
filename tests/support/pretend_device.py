"""A second device for machines without one.

All tensors really live on the CPU. Those made with `device=DEVICE`, moved there, or computed from such
tensors carry a mark, and mixing marked with unmarked ones fails as it would on a GPU. It also notes each
call for which the host would have to wait on a GPU, and refuses the calls that Apple's GPUs get wrong.
"""

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

DEVICE = torch.device("cpu", 7)
_CROSSES_DEVICES = {"copy_", "_has_compatible_shallow_copy_type"}
_READS_BACK = {"item", "tolist", "cpu", "__bool__", "__int__", "__float__", "__index__", "equal"}
_SIZED_BY_VALUES = {
    "nonzero",
    "unique",
    "unique_consecutive",
    "masked_select",
    "bincount",
    "isin",
    "repeat_interleave",
}
_UPLOADS = {"tensor", "new_tensor", "as_tensor", "to"}


class WrongDevice(AssertionError):
    pass


def _is_there(tensor):
    return tensor.__dict__.get("on_pretend_device", False)


def _waits(name, args, kwargs, there, sent_there):
    if name in ("__getitem__", "__setitem__") and there:
        index = tree_leaves(args[1])
        is_masked = any(torch.is_tensor(leaf) and leaf.dtype == torch.bool for leaf in index)
        # A number that is stored by index is first copied to the device.
        stores_number = (
            name == "__setitem__" and any(map(torch.is_tensor, index)) and not torch.is_tensor(args[2])
        )
        return is_masked or stores_number
    if name in _UPLOADS:
        return (name == "new_tensor" if there else sent_there) and not kwargs.get("non_blocking")
    return there and name in _READS_BACK | _SIZED_BY_VALUES


def _refuse_what_mps_gets_wrong(name, args):
    if name == "unique" and args[0].numel() and args[0].max() > 2**24:
        raise WrongDevice("unique was given numbers above 2^24, which Apple's GPUs mix up")
    if name == "index_add":
        raise WrongDevice("use index_add_: given an empty index, Apple's GPUs leave index_add's result unset")


class PretendDevice(TorchFunctionMode):
    def __init__(self):
        self.waits = []

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        name = function.__name__
        if name in ("__get__", "__set__"):
            name = f"{function.__self__.__name__}.{name}"
        leaves = tree_leaves((args, kwargs))
        tensors = [leaf for leaf in leaves if isinstance(leaf, torch.Tensor)]
        there = any(map(_is_there, tensors))
        sent_there = any(isinstance(leaf, torch.device) and leaf == DEVICE for leaf in leaves)

        if _waits(name, args, kwargs, there, sent_there):
            self.waits.append(name)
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
        if there:
            _refuse_what_mps_gets_wrong(name, args)

        result = function(*args, **kwargs)
        if name == "copy_" or not (there or sent_there):
            return result
        if name == "to" and not there:
            result = result.clone()  # or the original would be marked too
        for leaf in tree_leaves(result):
            if isinstance(leaf, torch.Tensor):
                if leaf.dtype == torch.float64:
                    raise WrongDevice(f"{name} made a float64 tensor, which Apple's GPUs cannot hold")
                leaf.on_pretend_device = True
        return result
