import io
import json
import os
from dataclasses import replace

import pytest
import safetensors.torch
import torch
from reading import graph_of, written
from releases import FOLDER

from linklens import engine
from linklens.engine.checkpoint import file as checkpoint
from linklens.engine.checkpoint.file import read_checkpoint, write_checkpoint
from linklens.engine.checkpoint.packing import digest_of
from linklens.engine.checkpoint.summary import read_summary
from linklens.engine.model import add_to_workspace
from linklens.engine.store.workspace import Upload, checkpoints_folder
from linklens.engine.training.progress import TerminalReporter
from linklens.engine.training.resume import Snapshots

RELEASED = FOLDER / "0.1.0" / "workspace" / "checkpoints"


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


@pytest.mark.parametrize("share", [0.3, 0.6, 0.9])
def test_a_file_with_4_kb_zeroed_is_damaged(models, checkpoints, kind, tmp_path, share):
    content = bytearray(checkpoints[kind].read_bytes())
    start = int(share * len(content)) - 4096
    content[start : start + 4096] = bytes(4096)
    (tmp_path / "holed.lens").write_bytes(content)
    with pytest.raises(engine.LinkLensError, match="is truncated or damaged"):
        engine.load(tmp_path / "holed.lens")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'seed\\": 0', b'seed\\": 1'),
        (b'format\\": 2', b'format\\": 1'),
        (b"checksum", b"checksun"),
        (b"kbgat.residual", b"kbgat.residuam"),
        (b'"person 3"', b'"persom 3"'),
    ],
)
def test_the_checksum_covers_the_manifest_the_tensors_names_and_the_text(good, tmp_path, old, new):
    (tmp_path / "changed.lens").write_bytes(good.read_bytes().replace(old, new))
    with pytest.raises(engine.LinkLensError, match="is truncated or damaged"):
        engine.load(tmp_path / "changed.lens")


def test_only_a_file_without_a_checksum_is_blamed_for_an_error_in_restoring_it(good, monkeypatch):
    monkeypatch.setattr("linklens.engine.model.upgraded", lambda stored: stored.misspelt)
    with pytest.raises(AttributeError, match="misspelt"):
        engine.load(good)
    with pytest.raises(engine.LinkLensError, match="may be damaged"):
        engine.load(RELEASED / "kbgat.lens")


def test_a_released_summary_reads_back_as_it_was_written():
    stored, summary = checkpoint.read_manifest(RELEASED / "nmn.lens"), read_summary(RELEASED / "nmn.lens")
    confidence = summary.evaluation.open_setting.confidence
    assert json.dumps(confidence) == json.dumps(stored["evaluation"]["open_setting"]["confidence"])
    assert json.dumps(summary.settings) == json.dumps(stored["settings"])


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
    with pytest.raises(engine.LinkLensError, match=r"damaged|does not fit.*dim cannot be"):
        add_to_workspace(Upload("odd.lens", (tmp_path / "odd.lens").read_bytes()))
    assert not list(checkpoints_folder().glob("*.lens"))


def test_a_snapshots_digest_follows_the_descriptions_and_the_settings(tmp_path):
    facts = written(tmp_path / "f.tsv", "a\tr\tb\nb\tr\tc\n")
    typed = [graph_of(facts, nodes=written(tmp_path / "n.csv", f"id,type\na,{name}")) for name in "XXY"]
    assert digest_of(typed[0], 7) == digest_of(typed[1], 7) != digest_of(typed[2], 7)
    assert digest_of(typed[0], 7) != digest_of(typed[0], 8)


def test_a_snapshot_of_format_1_starts_the_training_from_the_beginning(capsys):
    snapshots = Snapshots(RELEASED / "kbgat.lens", "another digest")  # a snapshot is a file of that format
    snapshots.read(TerminalReporter())
    assert not snapshots.stages
    assert "An earlier LinkLens saved the last step, so training starts" in capsys.readouterr().err
