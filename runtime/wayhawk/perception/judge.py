"""Judges a crop against rival descriptions, since no one threshold on a score works for every noun."""

import math
import re

import numpy as np
from scipy.special import expit, logsumexp

from wayhawk.mission import COLORS, MATERIALS
from wayhawk.perception.colors import color_evidence
from wayhawk.perception.looks import Look
from wayhawk.wire.messages import Floats
from wayhawk_models.vision import Array, Selector

SAME_MEANING = 0.93
"""The text cosine above which a rival is taken for another name of the goal."""
BENEFIT_OF_DOUBT = 0.3
"""Logits. Among hundreds of rivals, some near-synonym often edges out the right name."""
MOST_EVIDENCE = 5.0
BEST_VIEW_SHARE = 0.4
WEAK_SCORE, USUAL_SCORE = 0.03, 0.12
PIXELS_SHARE = 0.65
"""Of the verdict on colour; the rest is the selector's."""
WORN = ("safety vest", "hard hat", "jacket", "shirt", "hat", "gloves", "life jacket", "face mask", "child")
"""The selector often names a person by these, so they count as a person and not against one."""


class Judge:
    def __init__(self, selector: Selector, looks: tuple[Look, ...]) -> None:
        self._scale = selector.logit_scale
        self.looks = looks
        self._contests = [_contests(selector, look) for look in looks]

    def evidence(self, embedding: Array) -> list[Floats]:
        """For each look, the log-odds of its kind and then of each of its attributes."""
        return [
            np.clip(
                [self._margin(embedding, *contest) for contest in contests], -MOST_EVIDENCE, MOST_EVIDENCE
            )
            for contests in self._contests
        ]

    def fits(
        self, views: list[tuple[list[Floats], float]], scores: dict[str, float], colors: Floats | None = None
    ) -> dict[Look, float]:
        """Pools weighted views with the detector's scores. A look fits as well as its weakest word does."""
        weights, fits = np.array([weight for _, weight in views]), {}
        for index, look in enumerate(self.looks):
            each = np.array([view[index] for view, _ in views])
            odds = np.average(each, axis=0, weights=weights)
            # A poor view hides the right thing far more often than it flatters the wrong one.
            odds += BEST_VIEW_SHARE * (each[weights >= weights.max() / 3].max(axis=0) - odds)
            odds[0] += np.clip(0.5 * math.log(scores.get(look.noun, WEAK_SCORE) / USUAL_SCORE), -0.7, 0.9)
            if look.color is not None and colors is not None:
                odds[1] += PIXELS_SHARE * (color_evidence(colors, look.color) - odds[1])
            fits[look] = float(expit(odds.min()))
        return fits

    def _margin(self, embedding: Array, names: Array, rivals: Array) -> float:
        best, others = self._scale * (names @ embedding).max(), self._scale * (rivals @ embedding)
        return float(best - logsumexp(others) + BENEFIT_OF_DOUBT)


def _contests(selector: Selector, look: Look) -> list[tuple[Array, Array]]:
    """Kind and attributes are judged apart: "red crate" would beat plain "barrel" on any red barrel."""
    contests = [_kind_contest(selector, look.noun)]
    for value, choices in ((look.color, COLORS), (look.material, MATERIALS)):
        if value is not None:
            phrases = selector.encode([f"{choice} {look.noun}" for choice in choices])
            chosen = np.array(choices) == value
            contests.append((phrases[chosen], phrases[~chosen]))
    return contests


def _kind_contest(selector: Selector, noun: str) -> tuple[Array, Array]:
    vocabulary = selector.vocabulary
    own = selector.encode([noun])
    words = _stems(noun)
    head = re.split(r" (?:with|without|for|to|that|in|holding|wearing) ", words)[0].rstrip() + " "
    names = [_stems(name) for name in vocabulary.names]

    def concepts(chosen: list[bool] | np.ndarray) -> np.ndarray:
        return np.isin(vocabulary.concepts, vocabulary.concepts[chosen])

    synonyms = concepts([name == head for name in names])
    # An office chair is a chair, but a chair may be no office chair: the wider word counts for neither side.
    agreeing = synonyms | concepts([name.endswith(head) for name in names])
    if (synonyms & concepts([name == "person" for name in vocabulary.names])).any():
        agreeing |= concepts([name in WORN for name in vocabulary.names])
    wider = [head.endswith(name) if synonyms.any() else name in words for name in names]
    neutral = concepts(wider) | concepts(vocabulary.embeddings @ own[0] >= SAME_MEANING)
    return np.vstack([own, vocabulary.embeddings[agreeing]]), vocabulary.embeddings[~(agreeing | neutral)]


def _stems(phrase: str) -> str:
    """Padded with spaces, and cut so that singular and plural agree."""
    stems = (
        re.sub(r"(?<=l)(f|ves)$|(ies|y|es|e|(?<!s)s)$", "", word)
        for word in re.findall(r"\w+", phrase.lower())
    )
    return f" {' '.join(stems)} "
