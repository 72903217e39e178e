"""Wire dataclasses to JSON values and back, by their annotations. Images and grids travel beside the JSON."""

import dataclasses
import sys
import types
import typing
from collections.abc import Callable
from functools import cache
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from wayhawk.wire.errors import Refused
from wayhawk.wire.framing import Array
from wayhawk.wire.limits import check_limits
from wayhawk.wire.messages import Color, Depth, Floats

T = TypeVar("T")
Encoder = Callable[[Any, list[Array]], Any]
Decoder = Callable[[Any, list[Array]], Any]

_BINARY: dict[Any, Any] = {Color: np.uint8, Depth: np.float32, NDArray[np.bool_]: np.bool_}


def encode(message: object, arrays: list[Array]) -> Any:
    """Appends the message's images and grids to `arrays`; the value refers to them by index."""
    kind: Any = type(message)
    return _codec(kind, "")[0](message, arrays)


def decode(kind: type[T], value: object, arrays: list[Array], name: str) -> T:
    """Raises Refused, naming the field, unless `value` is a well-formed `kind` within its limits."""
    hint: Any = kind
    message: T = _codec(hint, name)[1](value, arrays)
    return message


@cache
def _codec(hint: Any, name: str) -> tuple[Encoder, Decoder]:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if hint in _BINARY:
        return _binary(_BINARY[hint], name)
    if hint == Floats:
        return lambda value, _: np.asarray(value, float).tolist(), lambda value, _: _floats(value, name)
    if dataclasses.is_dataclass(hint):
        return _record(hint, name)
    if origin in (typing.Union, types.UnionType):
        (present,) = set(arguments) - {type(None)}
        write, read = _codec(present, name)
        return (
            lambda value, arrays: None if value is None else write(value, arrays),
            lambda value, arrays: None if value is None else read(value, arrays),
        )
    if origin is dict:
        write, read = _codec(arguments[1], name)
        return (
            lambda value, arrays: {key: write(item, arrays) for key, item in value.items()},
            lambda value, arrays: {key: read(item, arrays) for key, item in _object(value, name).items()},
        )
    if origin is tuple:
        return (
            lambda value, _: [float(item) for item in value],
            lambda value, _: tuple(_floats(value, name, (len(arguments),)).tolist()),
        )
    if origin is Literal:
        return _scalar(str, lambda value: value in arguments, f"{name} must be one of {', '.join(arguments)}")
    if hint is float:
        return _scalar(float, _is_finite, f"{name} must be a finite number")
    return _scalar(hint, lambda value: type(value) is hint, f"{name} must be of type {hint.__name__}")


def _scalar(kind: Any, accepts: Callable[[Any], bool], complaint: str) -> tuple[Encoder, Decoder]:
    def read(value: Any, _: list[Array]) -> Any:
        if not accepts(value):
            raise Refused(complaint)
        return kind(value)

    return lambda value, _: kind(value), read


def _binary(dtype: Any, name: str) -> tuple[Encoder, Decoder]:
    def write(value: Array, arrays: list[Array]) -> int:
        arrays.append(np.asarray(value, dtype))
        return len(arrays) - 1

    def read(index: Any, arrays: list[Array]) -> Array:
        if type(index) is not int or not 0 <= index < len(arrays) or arrays[index].dtype != dtype:
            raise Refused(f"{name} must be the index of an array of {np.dtype(dtype).name}")
        return arrays[index]

    return write, read


def _record(kind: Any, name: str) -> tuple[Encoder, Decoder]:
    hints = typing.get_type_hints(kind)
    fields = dataclasses.fields(kind)
    codecs = {field.name: _codec(hints[field.name], f"{name}.{field.name}") for field in fields}
    required = {field.name for field in fields if field.default is field.default_factory}

    def write(value: Any, arrays: list[Array]) -> dict[str, Any]:
        return {key: codec[0](getattr(value, key), arrays) for key, codec in codecs.items()}

    def read(value: Any, arrays: list[Array]) -> Any:
        keys = _object(value, name).keys()
        if unknown := keys - codecs.keys():
            raise Refused(f"{name} has no field {min(unknown)[:40]!r}")
        if missing := required - keys:
            raise Refused(f"{name}.{min(missing)} is missing")
        message = kind(**{key: codecs[key][1](item, arrays) for key, item in value.items()})
        check_limits(message, name)
        return message

    return write, read


def _object(value: object, name: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Refused(f"{name} must be an object")
    return value


def _is_finite(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= sys.float_info.max


def _floats(value: Any, name: str, shape: tuple[int, ...] | None = None) -> Floats:
    """A list of finite numbers, or a list of such lists of one length."""
    rows = value if isinstance(value, list) and value and isinstance(value[0], list) else [value]
    if not all(
        isinstance(row, list) and len(row) == len(rows[0]) and all(map(_is_finite, row)) for row in rows
    ):
        raise Refused(f"{name} must be a list of finite numbers")
    array = np.array(value, dtype=float)
    if shape not in (None, array.shape):
        raise Refused(f"{name} must have shape {shape}")
    return array
