"""Which pretrained encoder suits a column, and which ones the user has said yes to."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

import numpy as np

from iserca.disk import home
from iserca.edits import Role, Setup
from iserca.errors import InputError
from iserca.features import encoders, pixels
from iserca.features.keywords import is_function_word
from iserca.features.pretrained import models
from iserca.features.pretrained.models import BuiltIn
from iserca.features.words import sampled
from iserca.progress import Progress, silent
from iserca.table.cells import meaningful
from iserca.table.columns import columns_with
from iserca.table.dataset import Dataset

_TEXTS = 500  # that the language is judged by
_FOREIGN_SHARE = 0.25  # of the texts. Some English ones look foreign by their abbreviations


@dataclass(frozen=True)
class Offer:
    """An encoder for columns that have none."""

    model: BuiltIn
    columns: tuple[str, ...]
    is_agreed: bool  # the user said yes to it before, and it is still here

    @property
    def role(self) -> Role:
        return Role.PICTURE if self.model == models.PHOTOGRAPHS else Role.TEXT

    def taken(self, setup: Setup) -> Setup:
        chosen = {
            name: str(self.model) for name in self.columns if setup.roles.get(name) == self.role
        }
        return replace(setup, encoders=chosen | setup.encoders, kept=None) if chosen else setup

    @property
    def sentence(self) -> str:
        does = {
            models.ENGLISH: "can sort these texts by their meaning, not just their words",
            models.MULTILINGUAL: "for 50 languages can sort these texts by their meaning",
            models.PHOTOGRAPHS: "can sort these pictures by what they show, not by their pixels",
        }[self.model]
        cost = f"one download of {self.model.megabytes} MB, run on this computer"
        return f"A model {does}: {'it is on this computer already' if self.is_agreed else cost}."


def offers(dataset: Dataset, setup: Setup) -> list[Offer]:
    """At most one for the texts, and one for the pictures."""
    texts, pictures = (
        tuple(name for name in columns_with(setup.roles, role) if name not in setup.encoders)
        for role in (Role.TEXT, Role.PICTURE)
    )
    suited = {}
    if texts:
        is_english = all(_is_english(dataset, name) for name in texts)
        suited[models.ENGLISH if is_english else models.MULTILINGUAL] = texts
    if pictures and not pixels.are_small_and_aligned(dataset):
        suited[models.PHOTOGRAPHS] = pictures
    return [Offer(model, columns, _is_agreed(model)) for model, columns in suited.items()]


def _is_english(dataset: Dataset, name: str) -> bool:
    """Other languages have letters that English lacks, or short words of their own."""
    texts = meaningful(sampled(dataset, name, _TEXTS)[1]).drop_null().to_pylist()

    def is_foreign(text: str) -> bool:
        words = re.findall(r"[^\W\d_]+", re.sub(r"\S*[/@_]\S*|['’][a-z]{1,2}\b", " ", text[:1000]))
        english = [word for word in words if is_function_word(word.lower())]
        short = (w for w in words if 1 < len(w) < 4 and w.islower() and w not in english)
        return sum(not word.isascii() for word in words) + len(list(short)) > len(english)

    return not texts or bool(np.mean(list(map(is_foreign, texts))) < _FOREIGN_SHARE)


def _yes(model: BuiltIn) -> Path:
    return home.folder("agreed") / quote(model.name, safe="")


def _is_agreed(model: BuiltIn) -> bool:
    with suppress(InputError, OSError):
        return _yes(model).exists() and bool(encoders.require(str(model)))
    return False


def agree(model: str, progress: Progress = silent) -> str:
    """The user's yes: download the model, and make it the default where it suits."""
    pinned = encoders.require(model, True, progress)
    if built_in := models.BUILT_IN.get(models.split(model)[0]):
        with suppress(OSError):  # they are then asked again
            _yes(built_in).touch()
    return pinned


def with_encoders(
    dataset: Dataset, setup: Setup, download: bool, progress: Progress = silent
) -> tuple[Setup, list[str]]:
    """For commands: the setup with the encoders that the user allows, and notes on the others."""
    notes = []
    for offer in offers(dataset, setup):
        if download:
            agree(str(offer.model), progress)
        if download or offer.is_agreed:
            setup = offer.taken(setup)
        else:
            notes.append(f"{offer.sentence} Allow it with --download.")
    return setup, notes
