"""Few-shot benchmark folders, made from other benchmarks."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from linklens.engine.graph.mirrors import Mirrors

FOLDS, TEST_RELATIONS, VALIDATION_RELATIONS = 3, 12, 8  # the last two are for each fold
FEWEST_FACTS, MOST_FACTS = 50, 500  # of a held-out relation, as in NELL-One
EXAMPLES, HEADS_ASKED = 5, 30
PART_FILES = ("train", "valid", "test")
LABEL_FILES = ("entity2text.txt", "relation2text.txt")

Tasks = Mapping[str, list[list[str]]]


def write_folds(data: Path, out: Path) -> list[Path]:
    """From a link benchmark. No relation is held out twice, so no fold validates on what another tests."""
    files = [pd.read_csv(data / f"{part}.txt", sep="\t", header=None, dtype=str) for part in PART_FILES]
    facts = pd.concat(files).set_axis(["head", "relation", "tail"], axis=1).sample(frac=1, random_state=0)
    chosen = np.random.default_rng(0).permutation(_fit_to_hold_out(facts))
    each = TEST_RELATIONS + VALIDATION_RELATIONS
    if len(chosen) < FOLDS * each:
        raise ValueError(
            f"{data} has {len(chosen)} relations that can be held out, of {FOLDS * each} needed."
        )
    folders = [out / f"{data.name}-fold-{fold + 1}" for fold in range(FOLDS)]
    for folder, held_out in zip(folders, chosen[: FOLDS * each].reshape(FOLDS, each), strict=True):
        background = facts[~facts.relation.isin(held_out)]
        has_facts = facts[["head", "tail"]].isin({*background["head"], *background["tail"]}).all(axis=1)
        tasks = {name: _asked(facts[has_facts & (facts.relation == name)]) for name in held_out}
        test, validation = (
            {name: tasks[name] for name in names} for names in np.split(held_out, [TEST_RELATIONS])
        )
        _write(folder, background, {"train": {}, "dev": validation, "test": test}, data)
    return folders


def write_with_tasks_read(data: Path, out: Path) -> Path:
    """The benchmark with its training tasks' facts in the background graph, where a user's would be."""
    tasks = {
        part: json.loads((data / f"{part}_tasks.json").read_bytes()) for part in ("train", "dev", "test")
    }
    taught = pd.DataFrame([fact for facts in tasks["train"].values() for fact in facts])
    background = pd.concat([pd.read_csv(data / "path_graph", sep="\t", header=None, dtype=str), taught])
    folder = out / f"{data.name}-tasks-read"
    _write(folder, background, tasks | {"train": {}}, data)
    for name in ("ent2ids", "rel2candidates.json"):
        shutil.copyfile(data / name, folder / name)
    return folder


def _fit_to_hold_out(facts: pd.DataFrame) -> list[str]:
    """Those of the right size, whose entities have other facts, and that no mirror would give away."""
    ends = pd.factorize(facts[["head", "tail"]].to_numpy().ravel())[0].reshape(-1, 2)
    relations, names = pd.factorize(facts.relation, sort=True)
    mirrored = relations[Mirrors(np.column_stack([ends[:, 0], relations, ends[:, 1]])).pairs]
    sizes = np.bincount(relations)
    fits = (sizes >= FEWEST_FACTS) & (sizes <= MOST_FACTS) & ~np.isin(np.arange(len(names)), mirrored)
    has_facts = np.isin(ends, ends[~fits[relations]]).all(axis=1)
    return names[fits & (np.bincount(relations, has_facts) >= FEWEST_FACTS)].tolist()


def _asked(facts: pd.DataFrame) -> list[list[str]]:
    """The examples, and then every fact of some heads, so that a head's right answers can be filtered out."""
    examples, rest = facts[:EXAMPLES], facts[EXAMPLES:]
    asked = rest[rest["head"].isin(rest["head"].unique()[:HEADS_ASKED])]
    return pd.concat([examples, asked]).to_numpy().tolist()


def _write(folder: Path, background: pd.DataFrame, tasks: Mapping[str, Tasks], labelled: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    background.to_csv(folder / "path_graph", sep="\t", header=False, index=False)
    for part, own in tasks.items():
        (folder / f"{part}_tasks.json").write_text(json.dumps(own), "utf-8")
    for name in LABEL_FILES:
        shutil.copyfile(labelled / name, folder / name)
