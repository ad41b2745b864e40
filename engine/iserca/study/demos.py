"""Small data sets to try the program on."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from iserca.errors import InputError, listing
from iserca.study.faces import EXPRESSIONS, LIGHTINGS, draw_faces

if TYPE_CHECKING:
    from iserca.table.dataset import Dataset


class Demo(NamedTuple):
    title: str
    description: str


DEMOS = {
    "wine": Demo("Wine", "178 Italian wines from three cultivars, with 13 chemical measurements"),
    "iris": Demo("Iris", "150 flowers of three species, with four measurements"),
    "digits": Demo("Digits", "1,797 handwritten digits, as pictures of 8 by 8 pixels"),
    "faces": Demo("Faces", "135 generated faces, to sort by expression, lighting or person"),
}


def load_demo(name: str) -> "Dataset":
    """The faces are drawn here. The others come with scikit-learn, from the UCI repository."""
    from iserca.io.reading import from_arrays

    if name not in DEMOS:
        raise InputError(f"There is no demo {name!r}. The demos are: {listing(list(DEMOS))}.")
    title = DEMOS[name].title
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
