"""Which model a name stands for, where its files are, and how they get there.

A model is written `name@revision`. The name is one on the Hugging Face Hub, with a commit, or a
folder, with a digest of its weights. Only `require`, when it is allowed to, uses the network.
"""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from threading import RLock
from typing import Any
from urllib.parse import quote

from iserca.disk import home
from iserca.edits import Role
from iserca.errors import InputError, reason
from iserca.progress import Progress, silent


@dataclass(frozen=True)
class BuiltIn:
    """A model that the base install runs."""

    name: str
    revision: str
    megabytes: int
    files: tuple[str, ...] = ("model.safetensors", "tokenizer.json")

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}"


ENGLISH = BuiltIn(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", 91
)
MULTILINGUAL = BuiltIn(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    480,
)
PHOTOGRAPHS = BuiltIn(
    "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056", 88, ("model.safetensors",)
)
BUILT_IN = {model.name: model for model in (ENGLISH, MULTILINGUAL, PHOTOGRAPHS)}
CHOICES = {Role.TEXT: (ENGLISH.name, MULTILINGUAL.name), Role.PICTURE: (PHOTOGRAPHS.name,)}

_INERT = ("*.safetensors", "*.json", "*.txt", "*.model")  # files that can hold no code


class NotDownloadedError(InputError):
    """A model, or a part of it, is not on this computer."""

    def __init__(self, model: str) -> None:
        super().__init__(model)  # in `args`, so that it pickles
        self.model = model
        name = split(model)[0]
        size = f", {BUILT_IN[name].megabytes} MB," if name in BUILT_IN else ""
        self.need = f"This needs the model {name}{size} from the Hugging Face Hub."

    def __str__(self) -> str:
        return f"{self.need} Allow the download with --download."


def split(model: str) -> tuple[str, str | None]:
    """The name and the revision. Projects of format 1 give no revision."""
    match = re.fullmatch(r"(.+)@([0-9a-f]{40})", model)
    return (match[1], match[2]) if match else (model, None)


def require(model: str, allowed: bool = False, progress: Progress = silent) -> str:
    """Make sure that all of a model is here, and give it as `name@revision`."""
    try:
        return locate(model)[0]
    except NotDownloadedError:
        if not allowed:
            raise
    try:
        _download(model, progress)
    except Exception as error:  # the hub's client has many kinds, and so has its HTTP library
        raise InputError(
            f"Cannot get the model {split(model)[0]!r}: {reason(error)}. "
            "Check its name and the connection."
        ) from error
    return locate(model)[0]


def locate(model: str) -> tuple[str, Path]:
    """A whole model that is here: its `name@revision`, and its folder."""
    from huggingface_hub import try_to_load_from_cache

    name, revision = split(model)
    # Merely looking at a network path sends Windows credentials to its host.
    if name not in BUILT_IN and not re.match(r"[\\/]{2}", name) and Path(name).is_dir():
        return _in_folder(Path(name).resolve(), revision)
    if not re.fullmatch(r"[\w.-]+(/[\w.-]+)?", name):
        raise InputError(f"{name!r} is neither a folder nor a model's name.")
    with suppress(OSError, ValueError):
        revision, files = _contents(model)
        # Other programs share the cache, and may have fetched or deleted single files.
        paths = [try_to_load_from_cache(name, file, revision=revision) for file in files]
        if all(isinstance(path, str) for path in paths):
            return f"{name}@{revision}", Path(paths[0]).parents[files[0].count("/")]
    raise NotDownloadedError(model)


def _in_folder(folder: Path, revision: str | None) -> tuple[str, Path]:
    weights = sorted(folder.glob("*.safetensors"))
    if not weights:
        raise InputError(f"Cannot load a model from {folder}: it holds no .safetensors file.")
    digest = hashlib.sha1(usedforsecurity=False)
    for path in weights:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    if revision not in (None, digest.hexdigest()):
        raise InputError(f"The model in {folder} is no longer the one that made these vectors.")
    return f"{folder}@{digest.hexdigest()}", folder


def _contents(model: str) -> tuple[str, list[str]]:
    """The revision and its files. For models that are not built in, a download notes them."""
    name, revision = split(model)
    if name in BUILT_IN:
        return revision or BUILT_IN[name].revision, list(BUILT_IN[name].files)
    noted, files = json.loads(_note(model).read_text())
    return noted, files


def _note(model: str) -> Path:
    return home.folder("models") / f"{quote(model, safe='')}.json"


def _download(model: str, progress: Progress) -> None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, model_info
    from tqdm import tqdm

    name, revision = split(model)
    progress(f"Downloading {name}", None)
    if name not in BUILT_IN:
        info = model_info(name, revision=revision)
        listed = [file.rfilename for file in info.siblings]
        files = [file for file in listed if any(fnmatch(file, kind) for kind in _INERT)]
        if not any(file.endswith(".safetensors") for file in files):
            raise ValueError("it has no .safetensors weights, and other kinds can hold code")
        for spelling in (model, f"{name}@{info.sha}"):
            _note(spelling).write_text(json.dumps([info.sha, files]))

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, total: int | None = None, initial: int = 0, **_: Any) -> None:
            super().__init__(total=total, initial=initial, disable=True)

        def update(self, n: float = 1) -> None:
            self.n += n
            progress(f"Downloading {name}", self.n / self.total if self.total else None)

    Bar.set_lock(RLock())  # its own is a semaphore, which a killed worker would leave behind
    revision, files = _contents(model)
    for file in files:
        # Without a network this fails at once, where the download would retry for half a minute.
        get_hf_file_metadata(hf_hub_url(name, file, revision=revision))
        hf_hub_download(name, file, revision=revision, tqdm_class=Bar)
