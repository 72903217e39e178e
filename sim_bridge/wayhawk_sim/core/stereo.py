"""Turns exact depth into what a stereo camera reports."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from wayhawk.wire.messages import Camera, Depth

HOLE_SHARE = 0.05
EDGE_STEP = 0.1
"""A jump of this share of the nearer depth, along a row, hides some pixels from the second lens."""
EDGE_LOSS = 0.6
NOISE_GRAIN = 4 / 640
PATCH_GRAIN = 6 / 640
"""Both are the width of a Gaussian blur, as a share of the image's width."""


def smooth_noise(random: np.random.Generator, rows: int, columns: int, blur: float) -> NDArray[np.float32]:
    """Blurred white noise of mean 0 and deviation 1, which tiles without a seam."""
    frequency = np.fft.fftfreq(rows)[:, None] ** 2 + np.fft.rfftfreq(columns) ** 2
    spectrum = np.fft.rfft2(random.normal(size=(rows, columns))) * np.exp(
        -2 * (np.pi * blur) ** 2 * frequency
    )
    field = np.fft.irfft2(spectrum, (rows, columns))
    return np.asarray((field - field.mean()) / field.std(), np.float32)


@lru_cache(maxsize=4)
def _banks(height: int, width: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """A normal and a uniform field, larger than the image: a frame costs a window and no random numbers."""
    random = np.random.default_rng(0)
    rows, columns = height + 288, width + 384
    patches = smooth_noise(random, rows, columns, PATCH_GRAIN * width)
    shares = np.linspace(0, 1, 201)
    uniform = np.interp(patches, np.quantile(patches[::3, ::3], shares), shares).astype(np.float32)
    return smooth_noise(random, rows, columns, NOISE_GRAIN * width), uniform


def _window(bank: NDArray[np.float32], camera: Camera, random: np.random.Generator) -> NDArray[np.float32]:
    top, left = random.integers(bank.shape[0] - camera.height), random.integers(bank.shape[1] - camera.width)
    return bank[top : top + camera.height, left : left + camera.width]


def limit_range(depth: Depth, camera: Camera) -> Depth:
    """In place."""
    np.copyto(depth, np.inf, where=depth > camera.max_depth)
    np.copyto(depth, -np.inf, where=depth < camera.min_depth)
    return depth


def stereo_depth(exact: Depth, camera: Camera, random: np.random.Generator) -> Depth:
    """Overwrites `exact`."""
    normal, uniform = _banks(camera.height, camera.width)
    beyond = exact > camera.max_depth
    np.minimum(exact, camera.max_depth, out=exact)

    reach = max(1, round(camera.width / 320))
    ratio = exact[:, reach:] / exact[:, :-reach]
    edges = (ratio > 1 + EDGE_STEP) | (ratio < 1 / (1 + EDGE_STEP))
    edge_share = np.count_nonzero(edges) / exact.size
    loss = min(EDGE_LOSS, HOLE_SHARE / 2 / max(edge_share, 1e-9))
    edges &= _window(uniform, camera, random)[:, reach:] < loss
    # Patches make up whatever share the edges leave.
    holes = _window(uniform, camera, random) < (HOLE_SHARE - loss * edge_share) / (1 - loss * edge_share)
    holes[:, reach:] |= edges

    error = exact * exact
    error *= _window(normal, camera, random)
    error *= camera.depth_noise
    exact += error
    np.copyto(exact, np.inf, where=beyond)
    np.copyto(limit_range(exact, camera), np.nan, where=holes)
    return exact
