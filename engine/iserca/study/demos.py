"""Small data sets to try the program on."""

from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from iserca.errors import InputError, listing
from iserca.study.faces import EXPRESSIONS, LIGHTINGS, draw_faces
from iserca.study.toys import TOYS

if TYPE_CHECKING:
    from iserca.table.dataset import Dataset


class Demo(NamedTuple):
    title: str
    description: str


DEMOS = {
    "wine": Demo("Wine", "178 wines of three cultivars, in 13 measurements"),
    "iris": Demo("Iris", "150 flowers of three species, in 4 measurements"),
    "digits": Demo("Digits", "1,797 small pictures of handwritten digits"),
    "faces": Demo("Faces", "135 generated faces, to sort by mood or lighting"),
    "messages": Demo("Messages", "105 model-written texts, to sort by topic or tone"),
}
TO_DISCOVER = ("wine", "messages")  # these open with their truth hidden


def load_demo(name: str) -> "Dataset":
    """A demo or a lesson's toy. Wine, iris and digits are UCI's, and come with scikit-learn."""
    from iserca.edits import Role
    from iserca.io.options import ReadOptions
    from iserca.io.reading import from_arrays, read

    if name in TOYS:
        X, kinds, names = TOYS[name]()
        kind = {"kind": np.array(["alpha", "beta", "gamma"])[kinds]}
        return from_arrays(f"{name.capitalize()} (generated)", X.round(2), names, kind, "kind")
    if name not in DEMOS:
        raise InputError(f"There is no demo {name!r}. The demos are: {listing(list(DEMOS))}.")
    title = DEMOS[name].title
    if name == "messages":
        path = Path(str(files("iserca_assets") / "demos" / "messages.csv"))
        texts = read(path, ReadOptions(truth="topic"))
        columns = [replace(c, role=Role.IGNORE) if c.name == "tone" else c for c in texts.columns]
        return replace(texts, name=f"{title} (model-written)", columns=tuple(columns), sources=())
    if name == "faces":
        faces = draw_faces()
        pixels = faces.pictures.reshape(len(faces.pictures), -1)
        about = {
            "expression": np.array(EXPRESSIONS)[faces.expression],
            "lighting": np.array(LIGHTINGS)[faces.lighting],
            "person": faces.person + 1,
        }
        names = [f"pixel {number + 1}" for number in range(pixels.shape[1])]
        return from_arrays(title, pixels, names, about, "expression", faces.pictures.shape[1:])

    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    truth = {"wine": "cultivar", "iris": "species", "digits": "digit"}[name]
    classes = bunch.target_names[bunch.target].astype(str)
    return from_arrays(title, bunch.data, bunch.feature_names, {truth: classes}, truth)
