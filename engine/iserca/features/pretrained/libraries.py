"""Models that are not built in, run by the libraries of the extra `embed`.

A model's own code is never run, since a project that is handed around names its models.
"""

import re
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image

from iserca.arrays import Floats
from iserca.errors import InputError

_SAFELY = {"local_files_only": True, "trust_remote_code": False}


def is_installed() -> bool:
    return find_spec("sentence_transformers") is not None


def require_extra(name: str) -> None:
    if not is_installed():
        raise InputError(
            f"The model {name!r} needs the extra `embed`. "
            'In ISERCA\'s folder, run: python -m pip install ".[embed]"'
        )


def _quieten() -> None:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


def text_encoder(name: str, folder: Path) -> Callable[[Sequence[str]], Floats]:
    from sentence_transformers import SentenceTransformer

    _quieten()
    model = SentenceTransformer(str(folder), model_kwargs={"use_safetensors": True}, **_SAFELY)
    # Without its files, transformers makes a tokenizer to which every word is unknown.
    if len(model.tokenizer) <= 2 * len(model.tokenizer.all_special_tokens):
        raise ValueError("its tokenizer's files are missing")
    prompts = {task.lower(): prompt for task, prompt in model.prompts.items()}
    # The E5 family gives its prefix only in prose, where the library cannot find it.
    prefix = prompts.get("clustering") or ("query: " if re.search(r"\be5-", name) else None)
    return lambda texts: np.asarray(model.encode(list(texts), prompt=prefix), np.float32)


def picture_encoder(folder: Path) -> Callable[[Sequence[Image.Image]], Floats]:
    import torch
    from transformers import AutoImageProcessor, AutoModel

    _quieten()
    prepare = AutoImageProcessor.from_pretrained(folder, **_SAFELY)
    model, loading = AutoModel.from_pretrained(
        folder, use_safetensors=True, output_loading_info=True, dtype=torch.float32, **_SAFELY
    )
    untrained = loading["missing_keys"]  # these weights are random. Classifiers lack the pooler
    if any("pooler" not in key and "num_batches_tracked" not in key for key in untrained):
        raise ValueError("some of its weights are missing")
    has_pooler = not any("pooler" in key for key in untrained)
    run = getattr(model, "get_image_features", model)  # CLIP and its kind also have a text half

    def encode(pictures: Sequence[Image.Image]) -> Floats:
        with torch.inference_mode():
            output = run(**prepare([one.convert("RGB") for one in pictures], return_tensors="pt"))
        pooled = output.get("pooler_output") if has_pooler else None
        summary = output.last_hidden_state[:, 0] if pooled is None else pooled
        return np.asarray(summary.flatten(1).numpy())

    return encode
