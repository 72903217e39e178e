"""Wayhawk's models beside the usual ways of running them, and what its speed costs in agreement."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from wayhawk_models.backends.onnx_runtime import OnnxRunner, usable_cores
from wayhawk_models.bundle import Bundle, image_graph
from wayhawk_models.detector import PatchDetector
from wayhawk_models.images import square_crop
from wayhawk_models.loading import default_directory
from wayhawk_models.selector import CropSelector
from wayhawk_models.vision import Array, Image, Proposals, Vision

PHRASES = ("person", "box", "barrel", "shelf", "ladder", "forklift")
CONFIDENT_SCORE = 0.1
"""An FP32 detection this strong should be found again..."""
PROPOSED_SCORE = 0.05
"""...by a proposal at least this strong for the same phrase..."""
SAME_BOX_OVERLAP = 0.5
"""...with this intersection over union."""


def compare_with_peers(
    vision: Vision, frames: Sequence[Image], threads: int | None, directory: Path | None = None
) -> dict[str, Any]:
    """`vision` must have been loaded from `directory` with the same `threads`.

    Returns `median_ms`, `ratios` (the peer's time over ours) and `agreement`. Peers run on the CPU.
    """
    from wayhawk_export import stock

    threads = threads or usable_cores()
    directory = directory or default_directory()
    detector, selector = (Bundle.open(directory, role).manifest.recipe for role in ("detector", "selector"))
    queries = vision.detector.encode(PHRASES)
    boxes = [_best_box(vision.detector.detect(frame, queries)) for frame in frames]
    stock_detect = stock.transformers_detector(detector, PHRASES, threads)
    stock_embed = stock.transformers_selector(selector, threads)
    onnx_detector = stock.onnx_detector(detector, vision.detector, threads)
    median_ms = time_side_by_side(
        {
            "detect": lambda index: vision.detector.detect(frames[index], queries),
            "detect_transformers": lambda index: stock_detect(frames[index]),
            "detect_onnx": lambda index: onnx_detector.detect(frames[index], queries),
            "select": lambda index: vision.selector.embed(frames[index], boxes[index]),
            "select_transformers": lambda index: stock_embed(square_crop(frames[index], boxes[index])),
        },
        len(frames),
    )
    return {
        "frames": len(frames),
        "threads": threads,
        "median_ms": median_ms,
        "ratios": {
            "detect_vs_transformers": median_ms["detect_transformers"] / median_ms["detect"],
            "detect_vs_onnx": median_ms["detect_onnx"] / median_ms["detect"],
            "select_vs_transformers": median_ms["select_transformers"] / median_ms["select"],
        },
        "agreement": measure_agreement(vision, in_fp32(vision, directory, threads), frames),
    }


def time_side_by_side(contestants: Mapping[str, Callable[[int], object]], rounds: int) -> dict[str, float]:
    """Median milliseconds. Taking turns spreads the machine's moods over all of them."""
    for run in contestants.values():
        run(0)
    seconds: dict[str, list[float]] = {name: [] for name in contestants}
    for index in range(rounds):
        for name, run in contestants.items():
            time.sleep(0.05)  # The last contestant's threads spin for a while before they sleep.
            start = time.perf_counter()
            run(index)
            seconds[name].append(time.perf_counter() - start)
    return {name: 1000 * statistics.median(times) for name, times in seconds.items()}


def in_fp32(vision: Vision, directory: Path, threads: int | None) -> Vision:
    """The same bundles' FP32 image towers, with this vision's text."""
    detector, selector = Bundle.open(directory, "detector"), Bundle.open(directory, "selector")
    detect, embed = (OnnxRunner(bundle.file(image_graph("fp32")), threads) for bundle in (detector, selector))
    ours = vision.selector
    return Vision(
        PatchDetector(detect, detector.image_size, vision.detector.encode),
        CropSelector(embed, selector.image_size, ours.encode, ours.vocabulary, ours.logit_scale),
        "FP32",
    )


def measure_agreement(
    vision: Vision, exact: Vision, frames: Sequence[Image], phrases: Sequence[str] = PHRASES
) -> dict[str, float | None]:
    """How many of `exact`'s answers `vision` keeps. The selector judges each frame's best box."""
    queries, vocabulary = exact.detector.encode(phrases), exact.selector.vocabulary
    kept: list[bool] = []
    score_changes: list[float] = []
    cosines, same_concept = [], []
    for frame in frames:
        expected, found = exact.detector.detect(frame, queries), vision.detector.detect(frame, queries)
        for row, phrase in np.argwhere(expected.scores >= CONFIDENT_SCORE):
            same_box = _overlap(expected.boxes[row], found.boxes) >= SAME_BOX_OVERLAP
            kept.append(found.scores[same_box, phrase].max(initial=0) >= PROPOSED_SCORE)
        score_changes += np.abs(found.scores.max(axis=0) - expected.scores.max(axis=0)).tolist()
        pair = [each.selector.embed(frame, _best_box(expected)) for each in (exact, vision)]
        cosines.append(float(pair[0] @ pair[1]))
        first, second = (vocabulary.concepts[np.argmax(vocabulary.embeddings @ each)] for each in pair)
        same_concept.append(first == second)
    return {
        "fp32_detections": len(kept),
        "detections_kept": float(np.mean(kept)) if kept else None,
        "best_score_change_mean": statistics.fmean(score_changes),
        "selector_cosine_median": statistics.median(cosines),
        "selector_cosine_min": min(cosines),
        "selector_same_concept": float(np.mean(same_concept)),
    }


def _best_box(proposals: Proposals) -> Array:
    box: Array = proposals.boxes[proposals.scores.max(axis=1).argmax()]
    return box


def _overlap(box: Array, others: Array) -> Array:
    shared = (np.minimum(box[2:], others[:, 2:]) - np.maximum(box[:2], others[:, :2])).clip(0).prod(axis=1)
    areas = (box[2:] - box[:2]).prod() + (others[:, 2:] - others[:, :2]).prod(axis=1)
    overlap: Array = shared / np.maximum(areas - shared, 1e-6)
    return overlap
