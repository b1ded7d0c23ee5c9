import io
import os
from dataclasses import replace

import pytest
import safetensors.torch
import torch
from reading import graph_of, written

from linklens import engine
from linklens.engine.checkpoint import file as checkpoint
from linklens.engine.checkpoint.file import read_checkpoint, write_checkpoint
from linklens.engine.checkpoint.packing import digest_of
from linklens.engine.model import add_to_workspace
from linklens.engine.store.workspace import Upload, checkpoints_folder


@pytest.fixture
def good(models, checkpoints):
    return checkpoints["kbgat"]


def pickled():
    file = io.BytesIO()
    torch.save({"weight": torch.ones(2)}, file)
    return file.getvalue()


@pytest.mark.parametrize(
    "content", [b"", b"a\tb\tc\n", pickled(), safetensors.torch.save({"w": torch.ones(2)})]
)
def test_a_foreign_file_is_named_as_such(tmp_path, content):
    (tmp_path / "other.lens").write_bytes(content)
    with pytest.raises(engine.LinkLensError, match="is not a LinkLens checkpoint"):
        engine.load(tmp_path / "other.lens")


@pytest.mark.parametrize("kept", [100, 5000, -1])
def test_a_truncated_file_is_named_as_such(good, tmp_path, kept):
    (tmp_path / "cut.lens").write_bytes(good.read_bytes()[:kept])
    with pytest.raises(engine.LinkLensError, match="truncated or damaged"):
        engine.load(tmp_path / "cut.lens")


def test_a_file_that_lacks_a_weight_is_damaged(good, tmp_path):
    stored = checkpoint.read_checkpoint(good)
    del stored.tensors["weights.residual"]
    checkpoint.write_checkpoint(tmp_path / "lacking.lens", stored)
    with pytest.raises(engine.LinkLensError, match="truncated or damaged"):
        engine.load(tmp_path / "lacking.lens")


def test_a_newer_format_asks_for_an_upgrade(good, tmp_path):
    stored = checkpoint.read_checkpoint(good)
    stored.manifest["format"] += 1
    checkpoint.write_checkpoint(tmp_path / "newer.lens", stored)
    with pytest.raises(engine.LinkLensError, match="Upgrade"):
        engine.load(tmp_path / "newer.lens")


def test_a_failed_write_leaves_the_old_file_whole_and_no_litter(good, tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "model.lens"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(engine.LinkLensError, match="the disk is full"):
        checkpoint.write_checkpoint(path, checkpoint.read_checkpoint(good))
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("model.lens", b"old")]


def test_training_will_not_write_over_its_data(data):
    with pytest.raises(engine.LinkLensError, match="is the data itself"):
        engine.train("kbgat", data["kbgat"], out=data["kbgat"])


def test_uploads_stay_in_the_workspace_and_overwrite_nothing(good):
    names = [
        add_to_workspace(Upload(name, good.read_bytes()))
        for name in ("mine.lens", "mine.lens", "../../up.lens")
    ]
    with pytest.raises(engine.LinkLensError, match=r"notes\.txt is not a LinkLens checkpoint"):
        add_to_workspace(Upload("notes.txt", b"hello"))
    assert names == ["mine", "mine-2", "up"]
    kept = {file.name for file in checkpoints_folder().iterdir()} - {".naming"}  # which is the lock
    assert kept == {f"{name}.lens" for name in names}


@pytest.mark.parametrize(
    "change",
    [{"triples": "many"}, {"dataset": ["a"]}, {"settings": {"dim": -1}}, {"evaluation": {"protocol": None}}],
)
def test_an_upload_whose_summary_is_wrong_is_not_kept(models, tmp_path, change):
    good = read_checkpoint(models["kbgat"].path)
    write_checkpoint(tmp_path / "odd.lens", replace(good, manifest=good.manifest | change))
    with pytest.raises(engine.LinkLensError, match="damaged"):
        add_to_workspace(Upload("odd.lens", (tmp_path / "odd.lens").read_bytes()))
    assert not list(checkpoints_folder().glob("*.lens"))


def test_a_snapshots_digest_is_what_format_1_gave_until_entities_are_described(tmp_path):
    facts = written(tmp_path / "f.tsv", "a\tr\tb\nb\tr\tc\n")
    assert digest_of(graph_of(facts), {"dim": 2}, 7).startswith("cdb96bb7f280b5fe")
    typed = [graph_of(facts, nodes=written(tmp_path / "n.csv", f"id,type\na,{name}")) for name in "XY"]
    assert digest_of(typed[0]) != digest_of(typed[1])
