"""Pretrained encoders. The marked tests run the real models, and download them once."""

import csv
import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw

from iserca.data.opening import store_features
from iserca.edits import Confirm, Role, Setup
from iserca.errors import InputError
from iserca.evaluation.purity import neighbor_purity
from iserca.features import encoders
from iserca.saved import open_project

# Model-written. No two of them share a telling word, so counting words cannot group them.
TEXTS = [
    *("The puppy barked all night", "Shares fell sharply today", "Simmer the soup gently"),
    *("A kitten chased its tail", "Investors fear higher inflation", "Bake bread until golden"),
    *("Horses graze in the meadow", "Banks raised interest rates", "Fry onions with garlic"),
    *("Our rabbit has floppy ears", "The stock market rallied", "Whisk eggs into the batter"),
]
KINDS = np.arange(12) % 3


def needs_extra(test):
    skip = pytest.mark.skipif(not encoders.is_installed(), reason="needs the extra `embed`")
    return pytest.mark.embed(skip(test))


@pytest.fixture
def texts(write, opened):
    return opened(write("text\n" + "\n".join(TEXTS)))


def encoded_setup(project, model=None):
    [(column, role)] = project.setup.roles.items()
    return Setup({column: role}, {column: model or encoders.DEFAULT_MODELS[role]})


def test_without_the_extra_the_message_says_how_to_get_it(texts, monkeypatch):
    monkeypatch.setattr(encoders, "is_installed", lambda: False)
    with pytest.raises(InputError, match=r"pip install .*\[embed\]"):
        store_features(texts.path, encoded_setup(texts))


def test_encoding_shows_the_time_left_resumes_and_is_kept(texts, monkeypatch):
    seen, said = [], []

    def encode(model, cells):
        seen.extend(cells.to_pylist())
        return np.array([[len(text), 1] for text in cells.to_pylist()], np.float32)

    def stop_late(doing, done):
        said.append(doing)
        if done > 0.5:
            raise KeyboardInterrupt

    monkeypatch.setattr(encoders, "encode_texts", encode)
    monkeypatch.setitem(encoders.ROWS_A_STEP, "texts", 2)
    setup = encoded_setup(texts)
    with pytest.raises(KeyboardInterrupt):
        store_features(texts.path, setup, stop_late)
    assert said[-1] == "Encoding texts: 8 of 12, about 1 s left"
    store_features(texts.path, setup)
    assert texts.features(setup).X[:, 0].tolist() == list(map(len, TEXTS))
    assert seen == TEXTS


@needs_extra
def test_the_text_encoder_groups_by_meaning_and_apply_uses_it(texts, write, tmp_path):
    setup = encoded_setup(texts)
    encoders.download(setup.encoders["text"])
    assert encoders.download_size(setup.encoders["text"]) == 0
    store_features(texts.path, setup)
    features = texts.features(setup)
    assert neighbor_purity(features.X, KINDS, 3) > 0.8  # chance is 0.27
    np.testing.assert_allclose(features.of(texts.dataset), features.X, atol=1e-5)

    names = ["animals", "money", "cooking"]
    sets = [Confirm(np.flatnonzero(kind == KINDS), name) for kind, name in enumerate(names)]
    texts.save_edits(0, [setup, *sets], 4)
    saved, out = open_project(texts.path), tmp_path / "out.csv"
    new = write("text\nMy dog and cat are asleep\nBond prices dropped\nBoil the pasta\n", "new.csv")
    with saved.project:
        saved.label_file(new, out)
    assert [row["label"] for row in csv.DictReader(out.read_text().splitlines())] == names


@needs_extra
def test_the_picture_encoder_groups_by_shape_whatever_the_place_and_color(tmp_path, opened):
    rng = np.random.default_rng(0)
    for number, kind in enumerate(KINDS):
        picture = Image.new("RGB", (160, 160), tuple(rng.integers(170, 256, 3)))
        circle, color = (
            (*rng.uniform(50, 110, 2), rng.uniform(30, 48)),
            tuple(rng.integers(0, 110, 3)),
        )
        ImageDraw.Draw(picture).regular_polygon(circle, (3, 4, 60)[kind], fill=color)
        picture.save(tmp_path / f"{number}.png")
    project = opened(tmp_path)
    setup = encoded_setup(project)
    encoders.download(setup.encoders["file"])
    store_features(project.path, setup)
    by_pixels = neighbor_purity(project.features(project.setup).X, KINDS, 3)
    assert neighbor_purity(project.features(setup).X, KINDS, 3) > max(0.7, by_pixels + 0.2)


@needs_extra
def test_a_model_loads_from_a_folder_and_only_for_its_own_kind(texts, photos, opened, tmp_path):
    from huggingface_hub import try_to_load_from_cache

    encoders.download(model := encoders.DEFAULT_MODELS[Role.TEXT])
    cached = tmp_path / try_to_load_from_cache(model, "config.json")
    folder = str(shutil.copytree(cached.parent, tmp_path / "model"))
    by_name, by_folder = (texts.features(encoded_setup(texts, one)).X for one in (model, folder))
    np.testing.assert_allclose(by_name, by_folder, atol=1e-6)
    pictures = opened(photos, subfolders="ignore")
    with pytest.raises(InputError, match="not made for pictures"):
        pictures.features(Setup({"file": Role.PICTURE}, {"file": folder}))


@needs_extra
def test_nothing_is_downloaded_unasked(texts, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(cache := tmp_path / "cache"))
    encoders._load.cache_clear()
    assert 80e6 < encoders.download_size(encoders.DEFAULT_MODELS[Role.TEXT]) < 100e6
    with pytest.raises(InputError, match="not on this computer"):
        store_features(texts.path, encoded_setup(texts))
    assert not list(cache.rglob("*.safetensors"))
