import os
from pathlib import PureWindowsPath

import numpy as np
import pytest
from graphs import BRIEF, TINY, train_pair, twin_graphs, write_rows

from linklens import engine
from linklens.app.cli import main
from linklens.engine.alignment import multilingual
from linklens.engine.alignment.names import differing_scripts
from linklens.engine.graph.ngrams import gram_table

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WORDS = dict(
    pair.split(":")
    for pair in [
        "水:water",
        "音乐:music",
        "医院:hospital",
        "飞机:airplane",
        "苹果:apple",
        "老师:teacher",
        "月亮:moon",
        "足球:football",
        "咖啡:coffee",
        "冬天:winter",
        "图书馆:library",
        "大象:elephant",
        "银行:bank",
        "电脑:computer",
        "法国:France",
        "红色:red",
    ]
)
# Rings, so that structure alone tells nothing.
CHINESE, ENGLISH = (
    [(word, "next", following) for word, following in zip(words, [*words[1:], words[0]], strict=True)]
    for words in (list(WORDS), list(WORDS.values()))
)


def matched(model, **options):
    return {match.source: match.target for match in engine.align(model, **options).matches}


def test_spelling_forgives_case_accents_and_punctuation_and_keeps_every_name_apart():
    table = gram_table(
        ["Saint-Étienne (Loire)", "saint_etienne, loire", "!!!", "???", "東京都", "京都府", "कि", "का"]
    )
    cosines = (table @ table.T).toarray()
    np.testing.assert_allclose(cosines.diagonal(), 1, atol=1e-6)
    assert cosines[0, 1] == pytest.approx(1)
    assert cosines[2, 3] == 0
    assert 0.1 < cosines[4, 5] < 0.9
    assert cosines[6, 7] < 0.9


@pytest.mark.parametrize(
    ("ours", "theirs", "scripts"),
    [
        (["北京", "上海", "AKB48"], ["Beijing", "1984"], ("Han", "Latin")),
        (["Moscow"], ["Москва"], ("Latin", "Cyrillic")),
        (["Zürich", "Łódź", "北京"], ["Zurich"], None),
        (["1", "2"], ["Zurich"], None),
    ],
)
def test_scripts_differ_only_if_most_names_do(ours, theirs, scripts):
    assert differing_scripts(ours, theirs) == scripts


@pytest.mark.parametrize("installed", [False, True])
def test_characters_across_scripts_say_what_to_install(tmp_path, monkeypatch, installed):
    monkeypatch.setattr(multilingual, "is_installed", lambda: installed)
    note = train_pair(tmp_path, CHINESE, ENGLISH, list(WORDS.items())[:5]).summary.note
    assert "Han script and the second's in Latin" in note and "the setting names=multilingual" in note
    assert ("pip install sentence-transformers" in note) != installed
    with pytest.raises(engine.LinkLensError, match=r"has 0 from seeds.*names=multilingual\. Or give --links"):
        train_pair(tmp_path, CHINESE, ENGLISH, dim=300)


def test_multilingual_without_its_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(multilingual, "is_installed", lambda: False)
    with pytest.raises(engine.LinkLensError, match="pip install sentence-transformers"):
        train_pair(tmp_path, CHINESE, ENGLISH, names="multilingual")


@pytest.fixture(scope="module")
def encoder():
    from sentence_transformers import SentenceTransformer

    try:
        return SentenceTransformer(MINILM, device="cpu")
    except OSError:
        if os.environ.get("CI"):
            raise
        pytest.skip(f"{MINILM} could not be downloaded")


def test_multilingual_matches_across_scripts_and_encodes_each_name_once(encoder, tmp_path, monkeypatch):
    encoded, encode = [], type(encoder).encode
    monkeypatch.setattr(
        type(encoder),
        "encode",
        lambda self, names, **how: encoded.extend(names) or encode(self, names, **how),
    )
    first = train_pair(tmp_path, CHINESE, ENGLISH, names="multilingual", encoder=MINILM)
    assert matched(first) == WORDS
    assert sorted(encoded) == sorted([*WORDS, *WORDS.values()])

    encoded.clear()
    assert engine.align(train_pair(tmp_path, CHINESE, ENGLISH, encoder=MINILM)) == engine.align(first)
    train_pair(tmp_path, CHINESE, [*ENGLISH, ("red", "next", "blue")], encoder=MINILM)
    assert encoded == ["blue"]


def test_the_command_loads_an_encoder_by_name_even_with_windows_paths(encoder, tmp_path, monkeypatch):
    class WindowsPath(PureWindowsPath):
        def expanduser(self):
            return self

        def is_dir(self):
            return False

    monkeypatch.setattr(multilingual, "Path", WindowsPath)
    files = [write_rows(tmp_path / f"{name}.tsv", rows) for name, rows in (("zh", CHINESE), ("en", ENGLISH))]
    settings = [f"--set={key}={value}" for key, value in (TINY["nmn"] | BRIEF | {"encoder": MINILM}).items()]
    assert main(["train", "nmn", *map(str, files), *settings, f"--out={tmp_path / 'zh-en.lens'}"]) == 0
    monkeypatch.setattr(multilingual, "is_installed", lambda: False)  # the checkpoint needs no encoder
    assert matched(engine.load(tmp_path / "zh-en.lens")) == WORDS


def test_an_encoder_may_be_a_folder_whose_place_the_checkpoint_forgets(encoder, tmp_path):
    encoder.save(str(tmp_path / "mine"), create_model_card=False)
    model = train_pair(tmp_path, CHINESE, ENGLISH, encoder=tmp_path / "mine")
    assert matched(model, ranker="baseline") == WORDS
    assert model.summary.settings["encoder"] == "mine"
    (tmp_path / "empty").mkdir()
    with pytest.raises(engine.LinkLensError, match="Cannot load the encoder"):
        train_pair(tmp_path, CHINESE, ENGLISH, encoder=tmp_path / "empty")


def test_the_users_own_vectors_are_the_names(tmp_path):
    left, right, links = twin_graphs()
    ids = {entity for fact in left + right for entity in fact[::2]}
    vectors = np.random.default_rng(0).normal(size=(120, 10))
    rows = [(key, " ".join(map(str, vectors[int(key.split("/")[3])]))) for key in ids]
    names = write_rows(tmp_path / "own.tsv", rows)
    model = train_pair(tmp_path, left, right, links, names=names)
    assert model.summary.evaluation.results["baseline"]["hits@1"] == 1
    assert (model.summary.dataset, model.summary.settings["names"]) == ("left-right", "own.tsv")
    with pytest.raises(engine.LinkLensError, match="is the data itself"):
        train_pair(tmp_path, left, right, links, names=names, out=names)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"names": "labse"}, "Give chars, multilingual, none"),
        ({"names": "chars", "encoder": MINILM}, "goes with"),
    ],
)
def test_a_wrong_choice_of_names_is_refused(tmp_path, settings, message):
    with pytest.raises(engine.LinkLensError, match=message):
        train_pair(tmp_path, CHINESE, ENGLISH, **settings)
