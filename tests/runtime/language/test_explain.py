import subprocess
import sys

import pytest

from wayhawk.language.describe import describe
from wayhawk.language.parser import parse_goal


@pytest.mark.parametrize(
    ("goal", "lines"),
    [
        ("the 2nd biggest red steel drum", ["go to the second largest red metal drum"]),
        ("the box on the pallet by the door", ["go to the box on (the pallet near the door)"]),
        ("the box on the pallet and by the door", ["go to the box on the pallet and near the door"]),
        ("the cone farthest from the desk", ["go to the cone farthest from the desk"]),
        ("another cone that is not on your left", ["go to the other cone not left of the drone"]),
        ("something to sit on that's not red", ["go to something to sit on, not the red thing to sit on"]),
        ("go 3 ft back and 2 m right", ["move 0.914 m back and 2 m right"]),
        ("turn right, wait 2 min, come home", ["turn right 90 degrees", "wait 120 s", "return to the start"]),
        (
            "skip the desk, avoid the forklift, and land",
            ["land", "keep 2 m away from the forklift", "never go to the desk"],
        ),
    ],
)
def test_describes(goal, lines):
    assert describe(parse_goal(goal)) == lines


def explain(goal):
    command = [sys.executable, "-X", "importtime", "-m", "wayhawk", "explain", goal]
    done = subprocess.run(command, capture_output=True, text=True)
    timings = [line for line in done.stderr.splitlines() if line.startswith("import time:")]
    errors = [line for line in done.stderr.splitlines() if line not in timings]
    return done, {line.split("|")[-1].strip() for line in timings}, errors


def test_explain_prints_the_reading_and_loads_nothing_heavy():
    done, modules, _ = explain("Don't go to the desk; go to the pallet jack, then land")
    assert done.returncode == 0
    assert done.stdout == "1. go to the pallet jack\n2. land\nThroughout: never go to the desk\n"
    assert "lark" in modules
    assert not modules & {"numpy", "onnxruntime", "numba", "tokenizers"}


def test_explain_refuses_in_one_line():
    done, _, errors = explain("fyl to the crate")
    assert (done.returncode, done.stdout) == (2, "")
    assert errors == ['wayhawk: cannot follow "fyl to the crate": did you mean "fly"?']
