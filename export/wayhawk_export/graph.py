"""Writes ONNX graphs node by node, in one of several precisions.

Tracing would leave the precision of each operator to a converter. Written directly, a graph says exactly what
runs in FP32, FP16 or INT8, holds only operators that its back end has, and is ready in seconds.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import onnx
from numpy.typing import DTypeLike
from onnx import helper, numpy_helper

from wayhawk_export.quantization import quantize_columns
from wayhawk_export.weights import Linear, Norm
from wayhawk_models.bundle import Tensor

OPSET = 17  # The first with LayerNormalization; TensorRT 10.3 reads 9 to 20.
IR_VERSION = 8
FUSED = "com.microsoft"

Arithmetic = Literal["fp32", "fp16", "int8", "int8-weights"]
"""`int8` multiplies in integers, through ONNX Runtime's fused operators. `int8-weights` only stores them."""


@dataclass(frozen=True)
class Graph:
    arithmetic: Arithmetic
    model: onnx.ModelProto

    @classmethod
    def start(
        cls, arithmetic: Arithmetic, inputs: Mapping[str, Tensor], outputs: Mapping[str, Tensor]
    ) -> "Graph":
        opsets = [helper.make_opsetid("", OPSET)]
        if arithmetic == "int8":
            opsets.append(helper.make_opsetid(FUSED, 1))
        body = helper.make_graph([], "wayhawk", _declare(inputs), _declare(outputs))
        return cls(arithmetic, helper.make_model(body, opset_imports=opsets, ir_version=IR_VERSION))

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        return self.ops(kind, inputs, 1, **attributes)[0]

    def ops(self, kind: str, inputs: Sequence[str], count: int, **attributes: Any) -> list[str]:
        name = f"{kind}_{len(self.model.graph.node)}"
        outputs = [f"{name}_{index}" for index in range(count)]
        self.model.graph.node.append(helper.make_node(kind, inputs, outputs, name=name, **attributes))
        return outputs

    def constant(self, value: Any, dtype: DTypeLike = np.float32) -> str:
        name = f"constant_{len(self.model.graph.initializer)}"
        self.model.graph.initializer.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def output(self, name: str, value: str) -> None:
        self.model.graph.node.append(helper.make_node("Identity", [value], [name], name=name))

    def reshape(self, value: str, *shape: int) -> str:
        return self.op("Reshape", value, self.constant(shape, np.int64))

    def cut(self, value: str, axis: int, start: int, stop: int) -> str:
        return self.op("Slice", value, *(self.constant([bound], np.int64) for bound in (start, stop, axis)))

    def norm(self, value: str, norm: Norm) -> str:
        """Always in FP32: its squares overflow FP16."""
        gain, bias = self.constant(norm.gain), self.constant(norm.bias)
        return self.op("LayerNormalization", value, gain, bias, axis=-1, epsilon=norm.epsilon)

    def unit(self, value: str) -> str:
        return self.op("Div", value, self.op("ReduceL2", value, axes=[-1], keepdims=1))

    @property
    def narrow_type(self) -> DTypeLike:
        """The type of values between `narrow` and `widen`."""
        return np.float16 if self.arithmetic == "fp16" else np.float32

    def narrow(self, value: str) -> str:
        return self.op("Cast", value, to=onnx.TensorProto.FLOAT16) if self.arithmetic == "fp16" else value

    def widen(self, value: str) -> str:
        return self.op("Cast", value, to=onnx.TensorProto.FLOAT) if self.arithmetic == "fp16" else value

    def float_linear(self, value: str, linear: Linear, dtype: DTypeLike = np.float32) -> str:
        product = self.op("MatMul", value, self.constant(linear.weight, dtype))
        return self.op("Add", product, self.constant(linear.bias, dtype))

    def linear(self, value: str, linear: Linear) -> str:
        """In this graph's arithmetic, on a narrow value."""
        if self.arithmetic in ("fp32", "fp16"):
            return self.float_linear(value, linear, self.narrow_type)
        steps, step_sizes = quantize_columns(linear.weight)
        weight, scale = self.constant(steps, np.int8), self.constant(step_sizes)
        bias = self.constant(linear.bias)
        if self.arithmetic == "int8":
            return self.op("DynamicQuantizeMatMul", value, weight, scale, "", bias, domain=FUSED)
        product = self.op("MatMul", value, self.op("Cast", weight, to=onnx.TensorProto.FLOAT))
        return self.op("Add", self.op("Mul", product, scale), bias)


def _declare(tensors: Mapping[str, Tensor]) -> list[onnx.ValueInfoProto]:
    return [
        helper.make_tensor_value_info(
            name, helper.np_dtype_to_tensor_dtype(np.dtype(tensor.dtype)), tensor.shape
        )
        for name, tensor in tensors.items()
    ]
