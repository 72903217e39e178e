"""A camera's intrinsics and distortion."""

import math
from dataclasses import dataclass, replace

from wayhawk.wire.errors import Refused

MAX_SIDE = 16384
BROWN_LENGTHS = (0, 4, 5, 8, 12, 14)


@dataclass(frozen=True)
class Lens:
    """Pixel centres lie at whole coordinates, as in OpenCV, ROS and Kalibr."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    """OpenCV's k1, k2, p1, p2, k3, ...; for a fisheye, k1 to k4 of the equidistant model."""
    fisheye: bool = False

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, (self.fx, self.fy, self.cx, self.cy, *self.distortion))):
            raise Refused("the calibration holds a number that is not finite")
        if self.fx <= 0 or self.fy <= 0:
            raise Refused("the camera is uncalibrated: its focal length is not above zero")
        if not (0 < self.width <= MAX_SIDE and 0 < self.height <= MAX_SIDE):
            raise Refused(f"the image size {self.width}x{self.height} is outside 1 to {MAX_SIDE}")
        if not (1 <= self.cx < self.width and 1 <= self.cy < self.height):
            raise Refused(
                f"the principal point ({self.cx:g}, {self.cy:g}) is not a pixel of the "
                f"{self.width}x{self.height} image: is the matrix transposed, or for another size?"
            )
        if len(self.distortion) not in ((4,) if self.fisheye else BROWN_LENGTHS):
            expected = "4" if self.fisheye else "4, 5, 8, 12 or 14"
            raise Refused(f"there are {len(self.distortion)} distortion coefficients, not {expected}")

    @property
    def distorts(self) -> bool:
        return self.fisheye or any(self.distortion)

    def resized(self, width: int, height: int) -> "Lens":
        """The same view at another resolution."""
        if (width, height) == (self.width, self.height):
            return self
        across, down = width / self.width, height / self.height
        if abs(across / down - 1) > 0.01:
            raise Refused(
                f"the calibration is for {self.width}x{self.height} and the images are {width}x{height}: "
                "another shape means another crop of the sensor, so calibrate at this size"
            )
        return replace(
            self,
            width=width,
            height=height,
            fx=self.fx * across,
            fy=self.fy * down,
            cx=(self.cx + 0.5) * across - 0.5,
            cy=(self.cy + 0.5) * down - 0.5,
        )


def is_fisheye(model: str) -> bool:
    """Reads the name that ROS or Kalibr gives to a distortion model."""
    if model.lower() in ("equidistant", "equi", "fisheye"):
        return True
    if model.lower() in ("plumb_bob", "rational_polynomial", "radtan", "none", ""):
        return False
    raise Refused(
        f"the distortion model {model!r} is not supported: "
        "use plumb_bob, radtan, rational_polynomial or equidistant"
    )
