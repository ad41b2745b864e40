"""Writes an ONNX graph, and runs one.

The `onnx` package would add over 20 MB to the install for these few fields of onnx.proto.
"""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Tensor = NDArray[Any]
Network = Callable[[Tensor], Tensor]  # threads may share one

_DATA_TYPES = {"float32": 1, "int8": 3, "int64": 7}
_FLOAT, _INT = 1, 2  # types of attribute
_IR_VERSION = 9
_OPSETS = {"": 20, "com.microsoft": 1}  # the second holds the runtime's fused operators


def load_network(model: bytes) -> Network:
    """Each call runs on one core: whole rows side by side scale better than parts of one."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or the runtime reports its use to its makers
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    return lambda tokens: np.asarray(session.run(None, {OnnxGraph.INPUT: tokens})[0])


class OnnxGraph:
    """A network from one float tensor, named INPUT, to another."""

    INPUT = "tokens"

    def __init__(self) -> None:
        self._fields: list[bytes] = []

    def add(self, operator: str, *inputs: str | Tensor, **attributes: float) -> str:
        """Append a node, whose inputs are names or weights, and give the name of its output."""
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        domain, _, operator = operator.rpartition(".")
        output = str(len(self._fields))
        node = _message(
            *((1, name) for name in names),
            (2, output),
            (4, operator),
            *((5, _attribute(name, value)) for name, value in attributes.items()),
            (7, domain),
        )
        self._fields.append(_message((1, node)))
        return output

    def _constant(self, weights: Tensor) -> str:
        name = str(len(self._fields))
        tensor = _message(
            *((1, length) for length in weights.shape),
            (2, _DATA_TYPES[weights.dtype.name]),
            (8, name),
            (9, weights.tobytes()),
        )
        self._fields.append(_message((5, tensor)))
        return name

    def network(self, output: str) -> Network:
        floats = _message((1, _message((1, _DATA_TYPES["float32"]))))
        ends = (_message((1, name), (2, floats)) for name in (self.INPUT, output))
        graph = b"".join(
            [*self._fields, _message((2, "encoder"), *zip((11, 12), ends, strict=True))]
        )
        opsets = ((8, _message((1, domain), (2, version))) for domain, version in _OPSETS.items())
        return load_network(_message((1, _IR_VERSION), (7, graph), *opsets))


def _attribute(name: str, value: float) -> bytes:
    if isinstance(value, int):
        return _message((1, name), (3, value), (20, _INT))
    return _message((1, name), (2, value), (20, _FLOAT))


def _message(*fields: tuple[int, float | str | bytes]) -> bytes:
    """Numbered fields in the wire format of Protocol Buffers."""
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        elif isinstance(value, float):
            parts += [_varint(number << 3 | 5), np.float32(value).tobytes()]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
