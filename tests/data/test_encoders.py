"""Choosing, fetching and running encoders, with a stand-in for the model and its hub."""

import csv
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from PIL import Image
from sklearn.datasets import load_digits, load_sample_images

from iserca.arrays import unit
from iserca.data.opening import store_features
from iserca.edits import Role, Setup
from iserca.errors import InputError
from iserca.features import defaults, encoders, pixels
from iserca.features.matrix import build_features
from iserca.features.pretrained import libraries, models, networks
from iserca.features.pretrained.models import MULTILINGUAL, NotDownloadedError
from iserca.io.reading import read
from iserca.table.store import as_vectors
from iserca_app.cli import main

ENCODED = Setup({"text": Role.TEXT}, {"text": str(MULTILINGUAL)})


def offered(dataset):
    return [offer.model for offer in defaults.offers(dataset, Setup(dataset.roles))]


def test_nothing_asks_the_hub_before_a_yes_and_the_yes_is_remembered(hub, german):
    dataset = read(german)
    plain = Setup(dataset.roles)
    setup, [note] = defaults.with_encoders(dataset, plain, download=False)
    assert (setup.encoders, "480 MB" in note) == ({}, True)
    with pytest.raises(NotDownloadedError, match=r"480 MB.*--download"):
        build_features(dataset, ENCODED)
    assert not hub.asked

    assert defaults.with_encoders(dataset, plain, download=True) == (ENCODED, [])
    hub.asked.clear()
    assert defaults.with_encoders(dataset, plain, download=False) == (ENCODED, [])
    assert build_features(dataset, ENCODED).X.shape == (60, 24)
    assert not hub.asked


def test_the_runtime_is_told_to_report_nothing_before_it_loads():
    code = """
import os, sys
class Watch:
    def find_spec(name, *_):
        if name == "onnxruntime":
            print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
            os._exit(0)
sys.meta_path.insert(0, Watch)
from iserca.features.pretrained.graph import load_network
load_network(b"")
"""
    env = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    assert subprocess.check_output([sys.executable, "-c", code], env=env).strip() == b"1"


@pytest.mark.parametrize("lost", MULTILINGUAL.files)
def test_a_model_that_is_partly_cached_is_completed(hub, german, lost):
    model = defaults.agree(MULTILINGUAL.name)
    (models.locate(model)[1] / lost).resolve().unlink()
    [offer] = defaults.offers(read(german), Setup(ENCODED.roles))
    assert not offer.is_agreed
    with pytest.raises(NotDownloadedError):
        encoders.encode_texts(model, pa.array(["Hund"]))
    hub.asked.clear()
    encoders.require(model, allowed=True)
    assert [name for method, name in hub.asked if method == "GET" and name in hub.files] == [lost]
    assert encoders.encode_texts(model, pa.array(["Hund"])).shape == (1, 24)


def test_a_failed_download_is_one_line_and_no_yes(hub, german):
    del hub.files["tokenizer.json"]
    with pytest.raises(InputError, match="Cannot get the model") as caught:
        defaults.agree(MULTILINGUAL.name)
    assert "\n" not in str(caught.value)
    assert not defaults.offers(read(german), Setup(ENCODED.roles))[0].is_agreed


def test_other_models_need_the_extra_before_any_download(hub, monkeypatch):
    monkeypatch.setattr(libraries, "is_installed", lambda: False)
    with pytest.raises(InputError, match=r"pip install .*\[embed\]"):
        encoders.require("some/model", allowed=True)
    assert not hub.asked


def test_a_folder_s_revision_is_its_weights(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"one")
    model = models.require(str(tmp_path))
    assert models.require(model) == model != str(tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"two")
    with pytest.raises(InputError, match="no longer the one"):
        models.require(model)


def test_a_vector_does_not_depend_on_the_rows_beside_it(hub):
    model, texts = defaults.agree(MULTILINGUAL.name), pa.array(["Hund Bank", None, "Brot " * 900])
    alone = [encoders.encode_texts(model, texts[at : at + 1])[0] for at in range(3)]
    np.testing.assert_array_equal(encoders.encode_texts(model, texts), alone)


def test_numpy_gives_the_runtime_s_vectors(hub, monkeypatch):
    defaults.agree(model := MULTILINGUAL.name)
    texts = pa.array(["Hund und Bank", "Brot", "Bank und Brot", "", "Hund"])
    vectors = encoders.encode_texts(model, texts)
    encoders._load.cache_clear()
    monkeypatch.setattr(networks, "HAS_RUNTIME", False)
    np.testing.assert_allclose(encoders.encode_texts(model, texts), vectors, atol=1e-4)


def test_encoding_shows_the_time_left_resumes_and_is_kept(german, opened, monkeypatch):
    project, seen, said = opened(german), [], []

    def encode(model, cells):
        seen.extend(cells.to_pylist())
        return np.array([[len(text), 1] for text in cells.to_pylist()], np.float32)

    def stop_late(doing, done):
        said.append(doing)
        if done > 0.5:
            raise KeyboardInterrupt

    monkeypatch.setattr(encoders, "encode_texts", encode)
    monkeypatch.setitem(encoders.ROWS_A_STEP, "texts", 10)
    with pytest.raises(KeyboardInterrupt):
        store_features(project.path, ENCODED, progress=stop_late)
    assert said[-1] == "Encoding texts: 40 of 60, about 1 s left"
    store_features(project.path, ENCODED)
    assert seen == project.dataset.values("text").to_pylist()
    assert project.features(ENCODED).X[:, 0].tolist() == list(map(len, seen))


def test_vectors_without_a_revision_need_no_model_and_never_mix_with_others(hub, german):
    dataset, setup = read(german), replace(ENCODED, encoders={"text": MULTILINGUAL.name})
    key = f"encoded/0/{MULTILINGUAL.name}"
    foreign = unit(np.random.default_rng(0).normal(size=(60, 24)).astype(np.float32))
    dataset.store.write(0, {key: as_vectors(foreign)})
    np.testing.assert_array_equal(build_features(dataset, setup).X, foreign)

    encoders.require(MULTILINGUAL.name, allowed=True)
    with pytest.raises(InputError, match="no longer gives the vectors"):
        build_features(dataset, setup).of(read(german))
    own = encoders.encode_texts(MULTILINGUAL.name, dataset.values("text"))
    dataset.store.write(0, {key: as_vectors(own)})
    np.testing.assert_array_equal(build_features(dataset, setup).of(read(german)), own)


@pytest.mark.parametrize(
    ("text", "model"),
    [  # model-written
        ("I don't see the top-up that I made in my app", models.ENGLISH),
        ("Apache RewriteRule broken after Drupal upgrade", models.ENGLISH),
        ("Ik heb mijn pas nog niet en we zijn in de war", MULTILINGUAL),
        ("No me ha llegado la tarjeta que pedí ayer", MULTILINGUAL),
        ("昨日 注文した カード が まだ 届いて いません", MULTILINGUAL),
    ],
)
def test_the_offer_fits_the_language(table, text, model):
    assert offered(table("text\n" + "".join(f"{text} {n}\n" for n in range(30)))) == [model]


def test_photographs_are_offered_an_encoder_and_digits_are_not(tmp_path):
    rng, photo = np.random.default_rng(0), load_sample_images().images[1]
    crops = [photo[y : y + 128 : 4, x : x + 128 : 4] for y, x in rng.integers(0, 290, (80, 2))]
    np.save(tmp_path / "crops.npy", crops)
    np.save(tmp_path / "digits.npy", load_digits().images[:80])
    assert offered(read(tmp_path / "crops.npy")) == [models.PHOTOGRAPHS]
    assert offered(read(tmp_path / "digits.npy")) == []


def test_pictures_are_encoded_from_originals_that_are_still_the_same(tmp_path):
    temple, flower = map(Image.fromarray, load_sample_images().images)
    for name in "abc":
        temple.save(tmp_path / f"{name}.jpg")
    dataset = read(tmp_path)
    flower.save(tmp_path / "b.jpg")
    (tmp_path / "c.jpg").unlink()
    assert [one.width for one in pixels.best_pictures(dataset, 0, 3)] == [640, 224, 224]


def test_fit_sorts_by_names_once_it_may_download(hub, german, write, tmp_path, capsys):
    names, out = (
        write("Tiere\r\n\r\n Geld \r\nEssen\r\ngeld", "names.txt", "utf-16"),
        tmp_path / "o.csv",
    )
    words = list(map(str, ["fit", german, "--groups", names, "--out", out]))
    assert main(words) != 0
    assert ("--download" in capsys.readouterr().err, hub.asked, out.exists()) == (True, [], False)
    assert main([*words, "--download"]) == 0
    rows = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert [row["label"] for row in rows] == ["Tiere", "Geld", "Essen"] * 20
