"""Small public data sets to try the program on."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from iserca.data.dataset import Dataset


class Demo(NamedTuple):
    title: str
    description: str


DEMOS = {
    "wine": Demo("Wine", "178 Italian wines from three cultivars, with 13 chemical measurements"),
    "iris": Demo("Iris", "150 flowers of three species, with four measurements"),
    "digits": Demo("Digits", "1,797 handwritten digits, as pictures of 8 by 8 pixels"),
}


def load_demo(name: str) -> "Dataset":
    """One of DEMOS. The first three come with scikit-learn, from the UCI repository."""
    from sklearn import datasets

    from iserca.data.building import build_dataset
    from iserca.data.errors import InputError, listing
    from iserca.data.options import ReadOptions
    from iserca.data.progress import silent
    from iserca.data.readers.arrays import matrix_source
    from iserca.data.store import MemoryStore

    if name not in DEMOS:
        raise InputError(f"There is no demo {name!r}. The demos are: {listing(list(DEMOS))}.")
    bunch = getattr(datasets, f"load_{name}")()
    truth = {"wine": "cultivar", "iris": "species", "digits": "digit"}[name]
    classes = bunch.target_names[bunch.target].astype(str)
    source = matrix_source(bunch.data, bunch.feature_names, {truth: classes})
    return build_dataset(DEMOS[name].title, source, ReadOptions(truth=truth), silent, MemoryStore())
