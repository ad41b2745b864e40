"""Runs a graph at full precision on NumPy, for Pythons that ONNX Runtime is not built for."""

from collections.abc import Callable
from functools import partial

import numpy as np

from iserca.features.pretrained.graph import Network, OnnxGraph, Tensor


def _layer_norm(x: Tensor, gain: Tensor, bias: Tensor, epsilon: float) -> Tensor:
    x = x - x.mean(axis=-1, keepdims=True)
    return np.asarray(x / np.sqrt((x * x).mean(axis=-1, keepdims=True) + epsilon) * gain + bias)


def _gelu(x: Tensor) -> Tensor:
    """The tanh form, which is within 0.001 and needs no error function."""
    return np.asarray(0.5 * x * (1 + np.tanh(x * (0.79788456 + 0.03567741 * x * x))))


def _attention(query: Tensor, key: Tensor, value: Tensor, num_heads: int) -> Tensor:
    q, k, v = (x.reshape(*x.shape[:2], num_heads, -1).swapaxes(1, 2) for x in (query, key, value))
    scores = (q * q.shape[-1] ** -0.5) @ k.swapaxes(2, 3)
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    mixed = weights @ v / weights.sum(axis=-1, keepdims=True)
    return np.asarray(mixed.swapaxes(1, 2).reshape(query.shape))


_OPERATORS: dict[str, Callable[..., Tensor]] = {
    "Add": np.add,
    "MatMul": partial(np.tensordot, axes=1),  # one product for the whole batch
    "Gather": np.take,
    "Gelu": _gelu,
    "LayerNormalization": _layer_norm,
    "com.microsoft.MultiHeadAttention": _attention,
}


class NumpyGraph(OnnxGraph):
    def __init__(self) -> None:
        self._nodes: list[tuple[Callable[..., Tensor], tuple[str | Tensor, ...]]] = []

    def add(self, operator: str, *inputs: str | Tensor, **attributes: float) -> str:
        self._nodes.append((partial(_OPERATORS[operator], **attributes), inputs))
        return str(len(self._nodes) - 1)

    def network(self, output: str) -> Network:
        def run(tokens: Tensor) -> Tensor:
            values = {self.INPUT: tokens}
            for name, (operator, inputs) in enumerate(self._nodes):
                values[str(name)] = operator(
                    *(values[x] if isinstance(x, str) else x for x in inputs)
                )
            return values[output]

        return run
