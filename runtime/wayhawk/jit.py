"""Numba set-up shared by every geometry kernel."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(arguments: str) -> Callable[[Function], Function]:
    """Compiles at import for exactly these argument types, so that nothing compiles in flight."""
    compile_now = numba.njit(f"({arguments},)", cache=True, nogil=True, error_model="numpy")
    return cast(Callable[[Function], Function], compile_now)


def inlined(function: Function) -> Function:
    return cast(Function, numba.njit(inline="always")(function))
