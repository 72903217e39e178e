"""INT8 weights, and the rescaling that lets activations survive eight bits."""

from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from wayhawk_export.weights import Layer, Linear, Norm
from wayhawk_models.vision import Array

MIGRATION = 0.5
"""SmoothQuant's alpha: the share of a channel's range that moves from the activation into the weights."""
OUTLIER_RATIO = 6
"""How many times the typical channel a hidden channel must reach to count as an outlier."""

T = TypeVar("T")


class Channels(NamedTuple):
    """What calibration saw in each channel of one activation."""

    low: Array
    mean: Array
    high: Array


@dataclass(frozen=True)
class LinearInputs(Generic[T]):
    """Something about the input of each of a layer's four matrix products."""

    query_key_value: T
    attention_out: T
    expand: T
    contract: T


def quantize_columns(weight: Array) -> tuple[NDArray[np.int8], Array]:
    """Whole steps, and each column's step size.

    Without VNNI, x86 adds the products of two neighbouring rows in 16 bits and saturates. Holding each such
    pair's sum within 128 rules that out for any input (255 * 128 < 2**15), and costs less than the usual cure
    of giving up a whole bit.
    """
    step_sizes = _step_sizes(weight, 127)
    return np.rint(weight / step_sizes).astype(np.int8), step_sizes


def quantize_for_pixels(weight: Array) -> tuple[NDArray[np.int8], Array]:
    """Likewise for rows that are RGB pixels in turn.

    Each rounding error is carried to the next pixel of its colour, so errors cancel over smooth areas.
    """
    step_sizes = _step_sizes(weight, 126)  # A carried error can add a whole step to each weight of a pair.
    running = np.rint(
        np.cumsum((weight / step_sizes).reshape(-1, 3, weight.shape[1]), axis=0, dtype=np.float64)
    )
    return np.diff(running, axis=0, prepend=0).reshape(weight.shape).astype(np.int8), step_sizes


def _step_sizes(weight: Array, steps: int) -> Array:
    reach = np.maximum(np.abs(weight).max(axis=0), np.abs(weight[0:-1:2] + weight[1::2]).max(axis=0))
    return np.asarray(np.maximum(reach / steps, 1e-12), np.float32)


def smooth(layer: Layer, seen: LinearInputs[Channels]) -> Layer:
    """The same function, with the channels that enter each matrix product centred and evened out."""
    query_key_value, shift, scale = _absorb(layer.query_key_value, seen.query_key_value)
    attention_norm = _rescale_norm(layer.attention_norm, shift, scale)

    # Attention averages the values, so shifting and scaling them does the same to its output.
    attention_out, shift, scale = _absorb(layer.attention_out, seen.attention_out)
    shift = np.pad(shift, (2 * len(shift), 0))
    scale = np.pad(scale, (2 * len(scale), 0), constant_values=1)
    query_key_value = Linear(query_key_value.weight / scale, (query_key_value.bias - shift) / scale)

    expand, shift, scale = _absorb(layer.expand, seen.expand)
    mlp_norm = _rescale_norm(layer.mlp_norm, shift, scale)

    # Nothing before the activation can take a scale. It costs a pass of its own, so only outliers earn one.
    contract, hidden_gain = layer.contract, None
    if seen.contract.high.max() > OUTLIER_RATIO * np.median(seen.contract.high):
        contract, _, scale = _absorb(contract, seen.contract._replace(mean=np.zeros_like(seen.contract.mean)))
        hidden_gain = np.reciprocal(scale)
    return replace(
        layer,
        attention_norm=attention_norm,
        query_key_value=query_key_value,
        attention_out=attention_out,
        mlp_norm=mlp_norm,
        expand=expand,
        contract=contract,
        hidden_gain=hidden_gain,
    )


def _absorb(linear: Linear, seen: Channels) -> tuple[Linear, Array, Array]:
    """A shift and a scale for each input channel, and the linear that expects `(x - shift) / scale`."""
    activation_reach = _floored(np.maximum(seen.high - seen.mean, seen.mean - seen.low))
    weight_reach = _floored(np.abs(linear.weight).max(axis=1))
    scale = activation_reach**MIGRATION / weight_reach ** (1 - MIGRATION)
    return Linear(linear.weight * scale[:, None], linear.bias + seen.mean @ linear.weight), seen.mean, scale


def _floored(reach: Array) -> Array:
    # A channel that slept through calibration may wake in flight, so it is not magnified without limit.
    floored: Array = np.maximum(reach, 0.5 * np.median(reach) + 1e-6).astype(np.float32)
    return floored


def _rescale_norm(norm: Norm, shift: Array, scale: Array) -> Norm:
    return Norm(norm.gain / scale, (norm.bias - shift) / scale, norm.epsilon)
