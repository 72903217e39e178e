import math

import numpy as np
import pytest

from wayhawk_bench.suite import relations
from wayhawk_sim.scenes.model import Body, Part

START = np.array([0.0, 0.0, 1.5])


def thing(x, y, half=0.3, **looks):
    return relations.Item.of(
        Body(f"at {x} {y}", "crate", (Part("box", (half,) * 3, (0, 0, half)),), (x, y, 0), **looks)
    )


ANCHOR = thing(8, 0)
AROUND = {
    "behind": thing(10, 0),
    "left of": thing(8, 2),
    "in front of": thing(6, 0),
    "right of": thing(8, -2),
}


@pytest.mark.parametrize(
    ("side", "opposite"),
    [("behind", "in front of"), ("in front of", "behind"), ("left of", "right of"), ("right of", "left of")],
)
def test_sides_are_as_the_drone_sees_them(side, opposite):
    pair = [AROUND[side], AROUND[opposite]]
    assert relations.beside(pair, ANCHOR, side, START, 0.0) == [AROUND[side]]
    assert relations.beside(pair, ANCHOR, side, np.array([16, 0, 1.5]), math.pi) == [AROUND[opposite]]
    assert relations.beside(pair, ANCHOR, side, START, math.pi / 2) == []


def test_one_doubtful_object_spoils_a_description():
    right, far, doubtful = AROUND["left of"], thing(8, -9), thing(11, 2.5)
    assert relations.next_to([right, far], ANCHOR) == [right]
    assert relations.next_to([right, far, doubtful], ANCHOR) == []
    assert relations.beside([right, far, doubtful], ANCHOR, "left of", START, 0.0) == []
    assert relations.between([right, far], ANCHOR, thing(8, 4)) == [right]
    assert relations.between([right, far, thing(9.5, 2)], ANCHOR, thing(8, 4)) == []


@pytest.mark.parametrize(
    ("other", "clear"), [("blue", True), ("orange", False), (None, False), ("red", False)]
)
def test_colours_decide_only_when_they_are_unlike(other, clear):
    red = thing(0, 0, color="red")
    assert relations.colored([red, thing(5, 0, color=other)], "red") == [red] * clear


def test_sizes_and_ranks_need_a_margin():
    small, nearly, large = thing(3, 0, 0.2), thing(9, 0, 0.24), thing(10, 0, 0.4)
    assert relations.sized([small, nearly, large], large=True) == [large]
    assert relations.sized([small, nearly, large], large=False) == []
    picks = [relations.ranked([small, nearly, large], place, lambda b: b.centre[0]) for place in (0, 1, -1)]
    assert picks == [[small], [], []]
