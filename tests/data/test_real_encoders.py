"""The real models, downloaded once, against their reference implementations."""

import csv
import shutil
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest
from PIL import Image
from sklearn.datasets import load_sample_images

from iserca.arrays import unit
from iserca.errors import InputError
from iserca.features import encoders
from iserca.features.pretrained import libraries, models, networks

pytestmark = [
    pytest.mark.embed,
    pytest.mark.skipif(not libraries.is_installed(), reason="needs the extra `embed`"),
]

# Model-written. No two of them share a telling word, so counting words cannot group them.
TEXTS = [
    *("The puppy barked all night", "Shares fell sharply today", "Simmer the soup gently"),
    *("A kitten chased its tail", "Investors fear higher inflation", "Bake bread until golden"),
    *("Horses graze in the meadow", "Banks raised interest rates", "Fry onions with garlic"),
    *("Our rabbit has floppy ears", "The stock market rallied", "Whisk eggs into the batter"),
]
LONG = ". ".join(TEXTS * 5)


def photographs():
    """A temple and a flower, whole and in part."""
    return [
        Image.fromarray(part)
        for photo in load_sample_images().images
        for part in (photo, photo[:, 100:400], photo[100:380, 200:])
    ]


def cosines(ours, reference):
    return (ours * unit(np.asarray(reference))).sum(axis=1)


def sentence_vectors(name, texts):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(name).encode(texts)


def dinov2_vectors(pictures, **preprocessing):
    from transformers import AutoImageProcessor, AutoModel

    prepare = AutoImageProcessor.from_pretrained(models.PHOTOGRAPHS.name, **preprocessing)
    model = AutoModel.from_pretrained(models.PHOTOGRAPHS.name).requires_grad_(False)
    return model(**prepare(pictures, return_tensors="pt")).pooler_output


@pytest.fixture(params=["ONNX Runtime", "NumPy"])
def runtime(request, monkeypatch):
    monkeypatch.setattr(networks, "HAS_RUNTIME", networks.HAS_RUNTIME and request.param != "NumPy")
    yield
    encoders._load.cache_clear()


def test_the_english_encoder_is_close_to_the_reference(runtime):
    texts = [*TEXTS, LONG]
    reference = sentence_vectors(models.ENGLISH.name, texts)
    ours = encoders.encode_texts(encoders.require(models.ENGLISH.name, True), pa.array(texts))
    assert cosines(ours, reference).min() > 0.98
    # Format 1 named this model, with no revision, and stored vectors of full precision.
    exact = encoders.encode_texts(models.ENGLISH.name, pa.array(texts))
    assert cosines(exact, reference).min() > 0.9999


def test_the_multilingual_encoder_is_close_to_the_reference():
    texts = [
        *TEXTS[:3],
        "Der Welpe bellte die ganze Nacht",
        "株価が急落した",
        "Варите суп медленно",
    ]
    ours = encoders.encode_texts(encoders.require(models.MULTILINGUAL.name, True), pa.array(texts))
    assert cosines(ours, sentence_vectors(models.MULTILINGUAL.name, texts)).min() > 0.98
    assert (ours[3:] @ ours[:3].T).argmax(axis=1).tolist() == [0, 1, 2]


def test_the_picture_encoder_is_close_to_the_reference(runtime):
    model, photos = encoders.require(models.PHOTOGRAPHS.name, True), photographs()
    assert cosines(encoders.encode_pictures(model, photos), dinov2_vectors(photos)).min() > 0.98

    small, side = [photo.resize((64, 64)) for photo in photos], encoders.SMALL_SIDE
    reference = dinov2_vectors(small, size={"shortest_edge": side}, do_center_crop=False)
    assert cosines(encoders.encode_pictures(model, small, side), reference).min() > 0.98

    squares = [photo.resize((224, 224)) for photo in photos[:2]]  # as format 1 encoded them
    reference = dinov2_vectors(squares, do_resize=False)
    exact = encoders.encode_pictures(models.PHOTOGRAPHS.name, squares)
    assert cosines(exact, reference).min() > 0.9999


def test_a_list_of_names_sorts_texts_without_torch(write, tmp_path):
    names = ["animals", "money", "cooking"]
    words = [
        "fit",
        write("\n".join(["text", *TEXTS])),
        "--groups",
        write("\n".join(names), "n.txt"),
    ]
    code = "import sys, iserca_app.cli as cli; sys.exit(cli.main() or 'torch' in sys.modules)"
    out = tmp_path / "out.csv"
    subprocess.run([sys.executable, "-c", code, *words, "--download", "--out", out], check=True)
    rows = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert [row["label"] for row in rows] == names * 4


def test_another_text_model_gets_its_prefix_and_a_folder_must_be_whole(tmp_path):
    name = "intfloat/e5-small-v2"
    model = encoders.require(name, True)
    reference = sentence_vectors(name, [f"query: {text}" for text in TEXTS])
    assert cosines(encoders.encode_texts(model, pa.array(TEXTS)), reference).min() > 0.9999

    left_out = shutil.ignore_patterns("token*", "vocab*")
    folder = shutil.copytree(models.locate(model)[1], tmp_path / "model", ignore=left_out)
    with pytest.raises(InputError, match="Cannot load"):
        encoders.encode_texts(encoders.require(str(folder)), pa.array(TEXTS))


def test_a_timm_model_gets_its_own_preprocessing():
    timm = pytest.importorskip("timm")
    import torch

    name, photos = "timm/resnet18.a1_in1k", photographs()
    ours = encoders.encode_pictures(encoders.require(name, True), photos)
    model = timm.create_model(f"hf-hub:{name}", pretrained=True, num_classes=0).eval()
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    reference = model(torch.stack(list(map(prepare, photos)))).detach()
    assert cosines(ours, reference).min() > 0.9999


@pytest.mark.parametrize("kind", ["clip", "swin", "vit"])
def test_other_picture_models_give_their_own_summary(kind, tmp_path):
    """Tiny models of random weights, saved as the real ones are."""
    import transformers as t

    tiny = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    prepare = t.ViTImageProcessor(size={"height": 32, "width": 32}, image_mean=[0.3] * 3)
    pixels = prepare(photos := photographs(), return_tensors="pt")["pixel_values"]
    if kind == "clip":
        sight = tiny | {"image_size": 32, "patch_size": 8}
        model = t.CLIPModel(t.CLIPConfig(text_config=tiny, vision_config=sight)).eval()
        reference = model.visual_projection(model.vision_model(pixels).pooler_output)
    elif kind == "swin":
        sizes = {"embed_dim": 8, "depths": [1], "num_heads": [2], "window_size": 4}
        model = t.SwinForImageClassification(t.SwinConfig(image_size=32, **sizes)).eval()
        reference = model.swin(pixels).last_hidden_state.mean(dim=1)
    else:
        model = t.ViTForImageClassification(t.ViTConfig(image_size=32, **tiny)).eval()
        reference = model.vit(pixels).last_hidden_state[:, 0]
    model.save_pretrained(tmp_path)
    prepare.save_pretrained(tmp_path)
    ours = encoders.encode_pictures(encoders.require(str(tmp_path)), photos)
    assert cosines(ours, reference.detach()).min() > 0.9999
