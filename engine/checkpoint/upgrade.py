"""Bringing a checkpoint of an earlier format up to date, in memory. Its file is never changed."""

from collections.abc import Callable
from itertools import compress

import torch
from torch.nn import functional as F

from .file import FORMAT_VERSION, Checkpoint, stored_weights

# Format 1 stored the weights of features by position. These are their names, in that order.
_FEATURES = {
    "fsrl": (
        "is an example|share of examples|degree|relation profile|best relation profile|shared neighbours|"
        "most shared neighbours|neighbours with the tails' profile|1 step from tails|2 steps from tails|"
        "3 steps from tails|1 step from heads|2 steps from heads|3 steps from heads|"
        "neighbours with the heads' profile|neighbours close to the heads|has the heads' profile|"
        "where rules arrive|is a wrong example|has a wrong answer's profile|"
        "neighbours shared with a wrong answer|head's degree|head's profile|head is an example|"
        "votes by shared neighbours|votes by profile|shared neighbours at both ends|is the head|"
        "has the head's profile|neighbours shared with the head|spelling|facts between|Adamic-Adar|"
        "1 step away|2 steps away|3 steps away|through a head|through a tail|through a peer|rule of 1|"
        "rule of 2|rule of 3|any rule|support|rules|walk precision|walk precision of backed rules|"
        "wrong rule"
    ),
    "kbgat": (
        "is an answer|times an answer|times a head|degree|relation profile|head's degree|head's answers|"
        "is the head|neighbours shared with the head|neighbours shared with its answers|"
        "votes by shared neighbours|mean vote|facts between|2 steps away|3 steps away|rule of 1|rule of 2|"
        "rule of 3|any rule|support|rules|walk precision"
    ),
    "confidence": (
        "share among the new|clear lead|share among all|score|constant|has answers|answers|"
        "chance of one more|fit|is unusual|degree|best rule|best rule, logged"
    ),
}


def upgraded(checkpoint: Checkpoint) -> Checkpoint:
    for version in range(checkpoint.manifest["format"], FORMAT_VERSION):
        checkpoint = _STEPS[version](checkpoint)
    return checkpoint


def _with_descriptions(old: Checkpoint) -> Checkpoint:
    """Format 1 gave an entity an id and a label, and no other names, types or attributes."""
    text, tensors = dict(old.text), dict(old.tensors)
    for graph in text.keys() & {"graph", "source", "target"}:
        text[graph] = text[graph] | {"descriptions": {"attributes": {}, "sizes": [0, 0, 0], "values": []}}
        tensors[f"data.{graph}.descriptions"] = torch.empty(0, 2, dtype=torch.int32)
    if "matching.crowding" in tensors:  # an NMN model that reads names
        tensors["matching.other_names"] = tensors["names"][:0]
    return Checkpoint(old.manifest | {"format": 2}, text, tensors)


def _by_scorer(old: Checkpoint) -> Checkpoint:
    """Format 1 had one network and one weigher, which also held the network's weight in `combined`."""
    if (model := old.manifest["model"]) == "nmn":
        return old
    weigher = stored_weights(old, "weigher")
    model_weight, used = float(weigher.pop("model_weight")), ~weigher.pop("ignored")
    for name in ("defaults", "correction", "from_features.weight", "from_distance.weight"):
        weigher[name] = weigher[name][..., used]
    weigher["from_context.weight"] = weigher["from_context.weight"][:, F.pad(used, (0, 1), value=True)]
    rules = {f"rules.{name}": tensor for name, tensor in stored_weights(old, "rules").items()}

    weights = {model: model_weight, "evidence": 1.0, "baseline": 0.0}
    if model == "fsrl":
        weights[model] *= old.manifest["settings"]["dim"] ** 0.5  # it now weighs the scaled score
    else:
        rules["rules.walk_precision"] = rules.pop("rules.aim")
    if "weights.second_decoder.basis" in old.tensors:
        weights["complex"] = model_weight * float(old.tensors["second_weight"])
    features = list(compress(_FEATURES[model].split("|"), used))
    ensemble = {
        "scorers": dict.fromkeys(weights, ()) | {"evidence": features},
        "weights": weights,
        "falls_back_to": None,
        "confidence": {
            ranker: dict(zip(_FEATURES["confidence"].split("|"), values.tolist(), strict=True))
            for ranker, values in stored_weights(old, "confidence").items()
        },
        "known_first": False,
    }
    sections = {
        "data": stored_weights(old, "data"),
        f"scorers.{model}": stored_weights(old),
        "scorers.evidence": weigher | rules,
    }
    tensors = {f"{section}.{name}": each for section, own in sections.items() for name, each in own.items()}
    return Checkpoint(old.manifest, old.text | {"ensemble": ensemble}, tensors)


# By the format that each starts from.
_STEPS: dict[int, Callable[[Checkpoint], Checkpoint]] = {1: lambda old: _by_scorer(_with_descriptions(old))}
