"""Ways to run an image tower."""

from collections.abc import Callable

from wayhawk_models.vision import Array, Image

Outputs = dict[str, Array]
Runner = Callable[[Image], Outputs]
"""Takes an image of the tower's size. Safe to call from any thread; the outputs are the caller's to keep."""
