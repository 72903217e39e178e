import numpy as np
import onnxruntime
import pytest

from wayhawk_export.graph import Graph
from wayhawk_export.graph_check import check_for_tensorrt
from wayhawk_export.quantization import Channels, LinearInputs, quantize_columns, quantize_for_pixels, smooth
from wayhawk_export.transformer import encode
from wayhawk_export.weights import Layer, Linear, Norm
from wayhawk_models.backends.onnx_runtime import CPU, session_options
from wayhawk_models.bundle import Tensor
from wayhawk_models.errors import ModelError

WIDTH = 64
STATE = Tensor(shape=(1, 5, WIDTH), meaning="")
NORM = Norm(np.ones(WIDTH), np.zeros(WIDTH), 1e-5)


def model_of(arithmetic, write):
    graph = Graph.start(arithmetic, {"x": STATE}, {"y": STATE})
    graph.output("y", write(graph))
    return graph.model


def run(model, x):
    session = onnxruntime.InferenceSession(model.SerializeToString(), session_options(1), providers=[CPU])
    return session.run(None, {"x": np.asarray(x, np.float32)})[0]


def test_int8_products_cannot_saturate():
    random = np.random.default_rng(0)
    for rows in (2, 7, 64):
        weight = (random.standard_t(3, (rows, 500)) + random.normal(size=500)).astype(np.float32)
        steps, step_sizes = quantize_columns(weight)
        assert np.abs(steps[0:-1:2].astype(int) + steps[1::2]).max() * 255 < 2**15
        assert (np.abs(steps * step_sizes - weight) <= 0.501 * step_sizes).all()
    # The worst case for AVX2: every input and every weight at its largest.
    summing = Linear(np.ones((WIDTH, WIDTH), np.float32), np.zeros(WIDTH))
    total = run(model_of("int8", lambda graph: graph.linear("x", summing)), np.ones(STATE.shape))
    np.testing.assert_allclose(total, WIDTH, rtol=0.01)


def test_rounding_errors_cancel_over_a_patch_of_one_colour():
    weight = np.random.default_rng(0).normal(size=(3072, 200)).astype(np.float32)
    steps, step_sizes = quantize_for_pixels(weight)
    assert np.abs(steps[::2].astype(int) + steps[1::2]).max() * 255 < 2**15
    by_colour = (steps - weight / step_sizes).reshape(-1, 3, 200).sum(axis=0)
    assert np.abs(by_colour).max() <= 0.51


def test_smoothing_leaves_the_function_as_it_was():
    random = np.random.default_rng(0)

    def linear(inputs, outputs):
        return Linear(random.normal(0, inputs**-0.5, (inputs, outputs)), random.normal(size=outputs))

    def channels(count):
        return Channels(
            -random.uniform(1, 30, count), random.normal(size=count), random.lognormal(1, 2, count)
        )

    attention = (NORM, linear(WIDTH, 3 * WIDTH), linear(WIDTH, WIDTH))
    layer = Layer(4, "quick_gelu", *attention, NORM, linear(WIDTH, 96), linear(96, WIDTH))
    smoothed = smooth(layer, LinearInputs(*map(channels, (WIDTH, WIDTH, WIDTH, 96))))
    x = random.normal(size=STATE.shape)
    before, after = (
        run(model_of("fp32", lambda graph, each=each: encode(graph, "x", [each], 5)[0]), x)
        for each in (layer, smoothed)
    )
    assert smoothed.hidden_gain is not None
    assert not np.allclose(layer.expand.weight, smoothed.expand.weight)
    np.testing.assert_allclose(after, before, atol=1e-4)


def decomposed_norm(graph):
    half = graph.narrow("x")
    variance = graph.op("ReduceMean", graph.op("Mul", half, half), axes=[-1])
    return graph.widen(graph.op("Div", half, graph.op("Sqrt", variance)))


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize(
    ("write", "complaint"),
    [
        (decomposed_norm, "normalises in FP16"),
        (lambda g: g.widen(g.op("Add", g.narrow("x"), g.constant(-1e5, np.float16))), "beyond FP16's range"),
        (lambda g: g.widen(g.op("Add", g.narrow("x"), g.narrow(g.constant(7e4)))), "beyond FP16's range"),
        (lambda g: g.op("Hardmax", "x"), "not among the operators"),
    ],
)
def test_the_graph_check_rejects(write, complaint):
    with pytest.raises(ModelError, match=complaint):
        check_for_tensorrt(model_of("fp16", write))


def test_the_graph_check_allows_large_numbers_and_norms_in_fp32_only():
    def write(graph):
        return graph.widen(graph.narrow(graph.norm(graph.op("Add", "x", graph.constant(1e6)), NORM)))

    check_for_tensorrt(model_of("fp16", write))
    with pytest.raises(ModelError, match="operator set"):
        check_for_tensorrt(model_of("int8", write))
