"""A BERT model's layers as an ONNX graph with 8-bit weights, which is three times as fast.

Sentence encoders are published as safetensors, and building the graph spares users PyTorch.
"""

from collections.abc import Callable
from typing import Any, Literal

import msgspec
import numpy as np
import onnx
from numpy.typing import NDArray

Tensor = NDArray[Any]
# Unsigned weights, because signed ones overflow on x86 processors without VNNI.
ZERO_POINT = 128


class Shape(msgspec.Struct):
    """What the graph needs of a model's config.json."""

    model_type: Literal["bert"]
    hidden_act: Literal["gelu"]
    hidden_size: int
    num_attention_heads: int
    num_hidden_layers: int
    layer_norm_eps: float


def build_graph(shape: Shape, tensor: Callable[[str], Tensor]) -> bytes:
    """From the summed embeddings of one text's tokens to their final states."""
    graph = _Graph(shape, tensor)
    states = graph.normalise("embeddings", "embeddings")
    for number in range(shape.num_hidden_layers):
        states = graph.layer(f"encoder.layer.{number}", states)
    return graph.serialise(states)


class _Graph:
    def __init__(self, shape: Shape, tensor: Callable[[str], Tensor]) -> None:
        self._shape, self._tensor = shape, tensor
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def layer(self, name: str, states: str) -> str:
        parts = [
            self._dense(f"{name}.attention.self.{part}", states)
            for part in ("query", "key", "value")
        ]
        heads = self._shape.num_attention_heads
        attended = self._node("MultiHeadAttention", parts, domain="com.microsoft", num_heads=heads)
        states = self._output(f"{name}.attention.output", attended, states)
        widened = self._node("Gelu", [self._dense(f"{name}.intermediate.dense", states)])
        return self._output(f"{name}.output", widened, states)

    def normalise(self, name: str, states: str) -> str:
        scale, bias = (self._tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        inputs = [states, self._constant(scale), self._constant(bias)]
        return self._node("LayerNormalization", inputs, epsilon=self._shape.layer_norm_eps)

    def serialise(self, output: str) -> bytes:
        size: list[int | str] = [1, "tokens", self._shape.hidden_size]
        first, last = (
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, size)
            for name in ("embeddings", output)
        )
        graph = onnx.helper.make_graph(self._nodes, "encoder", [first], [last], self._constants)
        operators = [onnx.helper.make_opsetid("", 20), onnx.helper.make_opsetid("com.microsoft", 1)]
        model = onnx.helper.make_model(graph, opset_imports=operators, ir_version=10)
        return bytes(model.SerializeToString())

    def _output(self, name: str, states: str, residual: str) -> str:
        summed = self._node("Add", [self._dense(f"{name}.dense", states), residual])
        return self.normalise(name, summed)

    def _dense(self, name: str, states: str) -> str:
        weights = self._tensor(f"{name}.weight").T
        scales = np.abs(weights).max(axis=0) / (ZERO_POINT - 1)
        steps = (np.rint(weights / scales) + ZERO_POINT).astype(np.uint8)
        zeros = np.full(len(scales), ZERO_POINT, np.uint8)
        constants = map(self._constant, (steps, scales, zeros, self._tensor(f"{name}.bias")))
        return self._node("DynamicQuantizeMatMul", [states, *constants], domain="com.microsoft")

    def _constant(self, value: Tensor) -> str:
        self._constants.append(onnx.numpy_helper.from_array(value, f"c{len(self._constants)}"))
        return self._constants[-1].name

    def _node(self, operator: str, inputs: list[str], **attributes: Any) -> str:
        output = f"n{len(self._nodes)}"
        self._nodes.append(onnx.helper.make_node(operator, inputs, [output], **attributes))
        return output
