"""The default encoders beside transformers on torch, on one core. Needs the extra `embed`."""

import argparse
import os
import time
from pathlib import Path

import numpy as np
import torch
import transformers

from iserca import Labeler, neighbor_purity
from iserca.arrays import unit
from iserca.edits import Batch, Role, Setup
from iserca.features import defaults, encoders, meaning, pixels
from iserca.features.matrix import build_features
from iserca.features.pretrained import models
from iserca.io.reading import read
from iserca.table.columns import columns_with


def torch_texts(name):
    """In batches of 32 of like length, which is the peer at its best."""
    model = transformers.AutoModel.from_pretrained(name)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)

    def encode(texts):
        order, vectors = np.argsort(list(map(len, texts))), []
        for at in range(0, len(texts), 32):
            some = [texts[row] for row in order[at : at + 32]]
            inputs = tokenizer(
                some, padding=True, truncation=True, max_length=256, return_tensors="pt"
            )
            tokens = model(**inputs).last_hidden_state
            vectors.append((tokens * inputs["attention_mask"][..., None]).sum(dim=1))
        return torch.cat(vectors).numpy()[np.argsort(order)]

    return encode


def torch_pictures(name):
    model = transformers.AutoModel.from_pretrained(name)
    prepare = transformers.AutoImageProcessor.from_pretrained(name)

    def encode(pictures):
        batches = (pictures[at : at + 8] for at in range(0, len(pictures), 8))
        outputs = [model(**prepare(some, return_tensors="pt")).pooler_output for some in batches]
        return torch.cat(outputs).numpy()

    return encode


def timed(encode, items):
    encode(items[:2])  # loads the model
    began = time.process_time()
    vectors = unit(encode(items))
    return vectors, len(items) / (time.process_time() - began)


def compare(title, ours, theirs, classes=None):
    (X, rate), (reference, peer_rate) = ours, theirs
    cosines = (X * reference).sum(axis=1)
    purities = [
        "" if classes is None else f"{neighbor_purity(V, classes, 7):.3f}" for V in (X, reference)
    ]
    speeds = f"{rate:.1f} | {peer_rate:.1f} | {rate / peer_rate:.1f}"
    print(f"| {title} | {speeds} | {cosines.mean():.3f} | {' | '.join(purities)} |", flush=True)


def measure(path):
    dataset = read(path)
    plain = Setup(dataset.roles)
    classes, names = dataset.categories(plain.truth)
    [offer] = defaults.offers(dataset, plain)
    model = encoders.require(str(offer.model), allowed=True)
    title = f"{dataset.name}, {dataset.n_rows:,} {offer.role}s"
    if offer.role == Role.PICTURE:
        pictures, side = (
            pixels.best_pictures(dataset, 0, dataset.n_rows),
            pixels.encoder_side(dataset),
        )
        ours = timed(lambda some: encoders.encode_pictures(model, some, side), pictures)
        peer = timed(torch_pictures(models.PHOTOGRAPHS.name), pictures)
        compare(f"{title}, at {side} pixels", ours, peer, classes)
        if side != encoders.SIDE:
            ours = timed(lambda some: encoders.encode_pictures(model, some), pictures[:48])
            compare(f"48 of them at {encoders.SIDE} pixels", ours, (peer[0][:48], peer[1]))
        sorted_by_names = ""
    else:
        cells = dataset.values(columns_with(dataset.roles, Role.TEXT)[0])
        ours = timed(lambda some: encoders.encode_texts(model, some), cells)
        compare(title, ours, timed(torch_texts(offer.model.name), cells.to_pylist()), classes)
        features = build_features(dataset, offer.taken(plain))
        labeler = Labeler(features.X, scale=features.scale)
        labeler.apply(Batch(tuple(meaning.groups_named(features, sorted(names)))))
        right = np.mean(np.array(labeler.names()) == np.array(names)[classes])
        sorted_by_names = f"; {right:.1%} right from the {len(names)} names alone"
    before = neighbor_purity(build_features(dataset, plain).X, classes, 7)
    return f"{dataset.name}: purity {before:.3f} without an encoder{sorted_by_names}."


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="texts or pictures, with true classes")
    files = parser.parse_args().files
    os.cpu_count = lambda: 1  # which is how many threads the encoders start
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    transformers.logging.disable_progress_bar()
    print("| Data | Rows a second | On torch | Times | Cosine | Purity | On torch |")
    print("|---|---|---|---|---|---|---|")
    print("", *[measure(path) for path in files], sep="\n")


if __name__ == "__main__":
    main()
