"""BERT and DINOv2 from their published weights."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from iserca.arrays import Floats, Ints
from iserca.features.pretrained.graph import OnnxGraph, Tensor
from iserca.features.pretrained.numpy_graph import NumpyGraph

HAS_RUNTIME = find_spec("onnxruntime") is not None  # its builds lag behind new Pythons
_PATCH = 14
_BATCH_TOKENS = 256
_LARGEST_WEIGHT = 63  # 7 bits: with 8, sums of products overflow on x86 processors without VNNI


class _Layers:
    def __init__(self, file: Path, quantized: bool, heads: int, epsilon: float) -> None:
        graph = OnnxGraph() if HAS_RUNTIME else NumpyGraph()
        self.add, self.network = graph.add, graph.network
        self.weights: dict[str, Tensor] = load_file(file)
        self._quantized, self._heads, self._epsilon = quantized and HAS_RUNTIME, heads, epsilon

    def blocks(self) -> list[str]:
        numbers = {name.split(".")[2] for name in self.weights if name.startswith("encoder.layer.")}
        return [f"encoder.layer.{number}" for number in range(len(numbers))]

    def linear(self, x: str, name: str, gain: Tensor | float = 1.0) -> str:
        matrix, bias = self.weights[f"{name}.weight"].T * gain, self.weights[f"{name}.bias"] * gain
        if not self._quantized:
            return self.add("Add", self.add("MatMul", x, matrix), bias)
        step = np.maximum(np.abs(matrix).max(axis=0) / _LARGEST_WEIGHT, 1e-30)
        levels = np.rint(matrix / step).astype(np.int8)
        return self.add("com.microsoft.DynamicQuantizeMatMul", x, levels, step, "", bias)

    def norm(self, x: str, name: str) -> str:
        gain, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.add("LayerNormalization", x, gain, bias, epsilon=self._epsilon)

    def first_token(self, x: str) -> str:
        return self.add("Gather", x, np.zeros(1, np.int64), axis=1)

    def attention(self, asking: str, x: str, name: str) -> str:
        sources = {"query": asking, "key": x, "value": x}
        parts = [self.linear(source, f"{name}.{part}") for part, source in sources.items()]
        return self.add("com.microsoft.MultiHeadAttention", *parts, num_heads=self._heads)


def batches(lengths: Ints) -> list[Ints]:
    """Texts of one length that can run together.

    On the runtime each goes alone: an 8-bit network scales its activations by the whole input,
    so a text's vector would depend on the texts beside it.
    """
    found: list[Ints] = []
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        size = 1 if HAS_RUNTIME else max(_BATCH_TOKENS // length, 1)
        found += np.split(rows, range(size, len(rows), size))
    return found


def bert(file: Path, quantized: bool) -> Callable[[Ints], Floats]:
    """Token ids, shape (texts, tokens) -> each text's mean vector, by the weights of a MiniLM."""
    layers = _Layers(file, quantized, heads=12, epsilon=1e-12)
    x = layers.norm(OnnxGraph.INPUT, "embeddings.LayerNorm")
    for block in layers.blocks():
        y = layers.linear(
            layers.attention(x, x, f"{block}.attention.self"), f"{block}.attention.output.dense"
        )
        x = layers.norm(layers.add("Add", x, y), f"{block}.attention.output.LayerNorm")
        y = layers.add("Gelu", layers.linear(x, f"{block}.intermediate.dense"))
        y = layers.linear(y, f"{block}.output.dense")
        x = layers.norm(layers.add("Add", x, y), f"{block}.output.LayerNorm")
    network = layers.network(x)
    words, places, kinds = (
        layers.weights[f"embeddings.{name}_embeddings.weight"]
        for name in ("word", "position", "token_type")
    )

    def encode(ids: Ints) -> Floats:
        tokens = words[ids] + places[: ids.shape[1]] + kinds[0]
        return np.asarray(network(tokens).mean(axis=1))

    return encode


def dinov2(file: Path, quantized: bool, side: int) -> Callable[[Floats], Floats]:
    """Normalized pixels, shape (side, side, 3) -> the class token of DINOv2-small."""
    layers = _Layers(file, quantized, heads=6, epsilon=1e-6)
    weights, x = layers.weights, OnnxGraph.INPUT
    for block in layers.blocks():
        first, second = (weights[f"{block}.layer_scale{number}.lambda1"] for number in (1, 2))
        asking = y = layers.norm(x, f"{block}.norm1")
        if block == layers.blocks()[-1]:  # nothing reads the other tokens after it
            x, asking = layers.first_token(x), layers.first_token(y)
        y = layers.attention(asking, y, f"{block}.attention.attention")
        x = layers.add("Add", x, layers.linear(y, f"{block}.attention.output.dense", first))
        y = layers.linear(layers.norm(x, f"{block}.norm2"), f"{block}.mlp.fc1")
        x = layers.add("Add", x, layers.linear(layers.add("Gelu", y), f"{block}.mlp.fc2", second))
    network = layers.network(layers.norm(x, "layernorm"))

    grid = side // _PATCH
    places = weights["embeddings.position_embeddings"][0]
    summary = weights["embeddings.cls_token"][0] + places[:1]
    offsets = _resized(places[1:], grid) + weights["embeddings.patch_embeddings.projection.bias"]
    filters = weights["embeddings.patch_embeddings.projection.weight"].transpose(2, 3, 1, 0)
    filters = filters.reshape(-1, filters.shape[-1])

    def encode(pixels: Floats) -> Floats:
        patches = pixels.reshape(grid, _PATCH, grid, -1).swapaxes(1, 2).reshape(grid * grid, -1)
        tokens = np.vstack([summary, patches @ filters + offsets])
        return np.asarray(network(tokens[None])[0, 0])

    return encode


def _resized(places: Floats, grid: int) -> Floats:
    """Position vectors for another square grid, by Keys' cubic convolution with a = -0.75."""
    trained = round(len(places) ** 0.5)
    taps = np.arange(-2, trained + 2)
    d = np.abs(((np.arange(grid) + 0.5) * trained / grid - 0.5)[:, None] - taps)
    kernel = np.where(
        d < 1, (1.25 * d - 2.25) * d * d + 1, -0.75 * (d - 1) * (d - 2) ** 2 * (d < 2)
    )
    mixing = kernel @ np.eye(trained)[taps.clip(0, trained - 1)]
    square = places.reshape(trained, trained, -1)
    resized = np.einsum("ia,jb,abc->ijc", mixing, mixing, square, optimize=True)
    return np.asarray(resized.reshape(grid * grid, -1), np.float32)
