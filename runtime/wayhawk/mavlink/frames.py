"""Between the autopilot's NED world and FRD body, and our ENU and FLU."""

import math

import numpy as np

from wayhawk.wire.messages import Floats


def swap_ned_enu(x: float, y: float, z: float) -> Floats:
    """Its own inverse."""
    return np.array([y, x, -z])


def enu_orientation(w: float, x: float, y: float, z: float) -> Floats:
    """A half turn about north-east on the left of the quaternion, and one about forward on its right."""
    return np.array([part / math.sqrt(2) for part in (w + z, x + y, x - y, w - z)])
