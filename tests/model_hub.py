"""A model hub on this computer, which serves a tiny stand-in for the multilingual model."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import huggingface_hub.hf_api  # noqa: F401  It keeps the address that it finds on import
import numpy as np
import pytest
from safetensors.numpy import save
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from iserca.features import encoders
from iserca.features.pretrained.models import MULTILINGUAL

# Model-written. The tiny model knows that a topic's words belong together, and its name with them.
TOPICS = {
    "Tiere": "Hund Katze Pferd Maus Kuh Vogel Fisch Schaf",
    "Geld": "Bank Zins Münze Kredit Aktie Konto Lohn Preis",
    "Essen": "Brot Suppe Käse Apfel Reis Nudel Kuchen Salat",
}
WIDTH = 24


def tiny_model():
    rng = np.random.default_rng(0)
    words, vectors = ["[UNK]", "[CLS]"], list(rng.normal(size=(2, WIDTH)))
    for name, members in TOPICS.items():
        center = rng.normal(size=WIDTH)
        words += [name, *members.split()]
        vectors += list(center + 0.4 * rng.normal(size=(9, WIDTH)))
    weights = {
        "embeddings.word_embeddings.weight": np.array(vectors),
        "embeddings.position_embeddings.weight": np.zeros((512, WIDTH)),
        "embeddings.token_type_embeddings.weight": np.zeros((2, WIDTH)),
    }
    block = "encoder.layer.0."
    attention = ("self.query", "self.key", "self.value", "output.dense")
    for name in (*(f"attention.{a}" for a in attention), "intermediate.dense", "output.dense"):
        weights[f"{block}{name}.weight"] = rng.normal(0, 0.02, (WIDTH, WIDTH))
        weights[f"{block}{name}.bias"] = np.zeros(WIDTH)
    for name in ("embeddings.", f"{block}attention.output.", f"{block}output."):
        weights[f"{name}LayerNorm.weight"] = np.ones(WIDTH)
        weights[f"{name}LayerNorm.bias"] = np.zeros(WIDTH)
    tokenizer = Tokenizer(models.WordLevel({word: at for at, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A", None, [("[CLS]", 1)])
    return {
        "model.safetensors": save({name: w.astype(np.float32) for name, w in weights.items()}),
        "tokenizer.json": tokenizer.to_str().encode(),
    }


@pytest.fixture
def hub(tmp_path_factory, monkeypatch):
    """With an empty cache and data folder, for this process and those that it starts."""
    state = SimpleNamespace(files=tiny_model(), asked=[], cache=tmp_path_factory.mktemp("cache"))

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            state.asked.append((self.command, name := self.path.rpartition("/")[2]))
            content = state.files.get(name, b"")
            self.send_response(200 if content else 404)
            self.send_header("X-Repo-Commit", MULTILINGUAL.revision * bool(content))
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", address)
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(state.cache))
        monkeypatch.setenv("HF_ENDPOINT", address)
        monkeypatch.setenv("HF_HUB_CACHE", str(state.cache))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("ISERCA_HOME", str(tmp_path_factory.mktemp("home")))
        encoders._load.cache_clear()
        yield state
        server.shutdown()
    encoders._load.cache_clear()


@pytest.fixture
def german(tmp_path):
    """60 texts, of which text i is of topic i % 3."""
    rng, topics = np.random.default_rng(0), [words.split() for words in TOPICS.values()]
    texts = [
        "das ist für die {} und {} mit {} da".format(*rng.choice(topics[at % 3], 3, replace=False))
        for at in range(60)
    ]
    (path := tmp_path / "german.csv").write_text("\n".join(["text", *texts]), "utf-8")
    return path
