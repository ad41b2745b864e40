"""Pretrained encoders for pictures and texts. They need the optional extra `embed`.

Nothing but `download` and `download_size` uses the network. Weights are read from safetensors
files alone and a model's own code is never run, since a handed-out project names its models.
"""

import time
from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from PIL import Image, ImageOps

from iserca.arrays import Floats
from iserca.edits import Role
from iserca.errors import InputError, reason
from iserca.progress import Progress, silent
from iserca.table.cells import meaningful
from iserca.table.thumbnails import SIDE

DEFAULT_MODELS = {
    Role.PICTURE: "facebook/dinov2-small",
    Role.TEXT: "sentence-transformers/all-MiniLM-L6-v2",
}
HOW_TO_INSTALL = (
    "Pretrained encoders need the extra `embed`. "
    'In ISERCA\'s folder, run: python -m pip install ".[embed]"'
)
ROWS_A_STEP = {"pictures": 8, "texts": 128}  # a second or two of work, the most that Cancel loses

_WEIGHTS = "model.safetensors"
_SETTINGS = (
    *("config.json", "preprocessor_config.json", "tokenizer.json", "tokenizer_config.json"),
    *("special_tokens_map.json", "vocab.txt"),
)
_LONGEST_TEXT = 256  # tokens; sentence encoders are trained on no more
_TEXTS_A_PASS = 32
_IMAGENET = {"image_mean": (0.485, 0.456, 0.406), "image_std": (0.229, 0.224, 0.225)}


def is_installed() -> bool:
    return all(find_spec(name) for name in ("torch", "transformers"))


def _require_extra() -> None:
    if not is_installed():
        raise InputError(HOW_TO_INSTALL)


def _local_folder(model: str) -> Path | None:
    _require_extra()
    from huggingface_hub import try_to_load_from_cache

    if not model.startswith(("//", "\\\\")) and Path(model).is_dir():
        return Path(model)
    try:
        cached = try_to_load_from_cache(model, _WEIGHTS)
    except ValueError:  # not a model's name
        return None
    return Path(cached).parent if isinstance(cached, str) else None


def download_size(model: str, progress: Progress = silent) -> int:
    """The bytes that `download` would fetch: 0 for a folder, or a model that is here already."""
    if _local_folder(model):
        return 0
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    progress(f"Looking up {model}", None)
    try:
        return int(get_hf_file_metadata(hf_hub_url(model, _WEIGHTS)).size or 1)
    except Exception as error:  # the hub's client has many kinds, and so has its HTTP library
        raise _unreachable(model, error) from error


def download(model: str, progress: Progress = silent) -> None:
    """Fetch a model from the Hugging Face Hub into its usual cache, unless it is here."""
    if _local_folder(model):
        return
    from huggingface_hub import hf_hub_download, snapshot_download

    progress(f"Downloading {model}", None)
    try:
        snapshot_download(model, allow_patterns=list(_SETTINGS))
        hf_hub_download(model, _WEIGHTS)  # last, so that the weights mark a whole download
    except Exception as error:
        raise _unreachable(model, error) from error


def _unreachable(model: str, error: Exception) -> InputError:
    return InputError(
        f"Cannot get the model {model!r}: {reason(error)}. Check its name and the connection, "
        f"or choose a folder that holds its {_WEIGHTS}."
    )


@cache
def _load(model: str, for_texts: bool) -> tuple[Any, Any]:
    """The network, and what prepares its input: a tokenizer, or the pictures' normalization."""
    folder = _local_folder(model)
    if folder is None:
        raise InputError(f"The model {model!r} is not on this computer. Download it first.")
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    safely = {"local_files_only": True, "trust_remote_code": False}
    try:
        network = transformers.AutoModel.from_pretrained(folder, use_safetensors=True, **safely)
        if network.main_input_name != ("input_ids" if for_texts else "pixel_values"):
            raise ValueError(f"it is not made for {'texts' if for_texts else 'pictures'}")
        if for_texts:
            return network.float(), transformers.AutoTokenizer.from_pretrained(folder, **safely)
        settings = transformers.ImageProcessingMixin.get_image_processor_dict(folder, **safely)[0]
        return network.float(), _IMAGENET | settings
    except (OSError, ValueError, KeyError, RuntimeError) as error:
        raise InputError(f"Cannot load the model {model!r}: {reason(error)}.") from error


def encode_texts(model: str, cells: pa.Array) -> Floats:
    """The mean of each text's token vectors, at unit length."""
    network, tokenizer = _load(model, for_texts=True)
    import torch

    texts = meaningful(cells).fill_null("").to_pylist()
    order = np.argsort([len(text) for text in texts], kind="stable")  # like lengths pad less
    vectors = []
    for start in range(0, len(texts), _TEXTS_A_PASS):
        some = [texts[at] for at in order[start : start + _TEXTS_A_PASS]]
        inputs = tokenizer(
            some, padding=True, truncation=True, max_length=_LONGEST_TEXT, return_tensors="pt"
        )
        with torch.inference_mode():
            tokens = network(**inputs).last_hidden_state
        vectors.append((tokens * inputs["attention_mask"][..., None]).sum(dim=1).numpy())
    return _unit(np.concatenate(vectors)[np.argsort(order)])


def encode_pictures(model: str, pictures: Sequence[Image.Image]) -> Floats:
    """The network's summary of the middle square of each picture, at unit length."""
    network, settings = _load(model, for_texts=False)
    import torch

    squares = [np.asarray(ImageOps.fit(one.convert("RGB"), (SIDE, SIDE))) for one in pictures]
    pixels = (np.array(squares) / 255 - settings["image_mean"]) / settings["image_std"]
    with torch.inference_mode():
        output = network(pixel_values=torch.from_numpy(pixels).float().permute(0, 3, 1, 2))
    states = output.last_hidden_state  # tokens with the summary first, or a map of channels
    return _unit((states[:, 0] if states.ndim == 3 else states.mean(dim=(2, 3))).numpy())


def _unit(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.maximum(lengths, 1e-12)


def countdown(doing: str, progress: Progress) -> Callable[[int, int], None]:
    """A reporter of (done, total) that adds the time left."""
    marks: list[tuple[float, int]] = []

    def report(done: int, total: int) -> None:
        marks.append((time.monotonic(), done))
        text = f"{doing}: {done:,} of {total:,}"
        if len(marks) > 2:  # the first step also loads the model
            (began, first), (now, _) = marks[1], marks[-1]
            seconds = (now - began) / (done - first) * (total - done)
            left = f"{seconds / 60:.0f} min" if seconds > 90 else f"{max(seconds, 1):.0f} s"
            text += f", about {left} left"
        progress(text, done / total)

    return report
