"""The shapes and ranges that a message from a peer must keep to."""

from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Camera, Frame, Pose, Setpoint, Vehicle
from wayhawk.wire.simulator import Episode, Survey

MAX_IMAGE_SIDE = 4096
MAX_STEP_SECONDS = 10.0
MAX_DISTANCE = 1e5


def check_limits(message: object, name: str) -> None:
    for holds, rule in _rules(message):
        if not holds:
            raise Refused(f"{name}: {rule}")


def _rules(message: object) -> list[tuple[bool, str]]:
    match message:
        case Pose(position=position, orientation=orientation, velocity=velocity):
            return [
                (position.shape == velocity.shape == (3,), "position and velocity have three numbers each"),
                (orientation.shape == (4,) and bool(orientation.any()), "orientation is a quaternion"),
            ]
        case Setpoint(velocity=velocity):
            return [(velocity.shape == (3,), "velocity has three numbers")]
        case Camera(width=width, height=height):
            return [
                (0 < min(width, height) <= max(width, height) <= MAX_IMAGE_SIDE, _SIDES),
                (min(message.fx, message.fy) >= 1, "focal lengths are in pixels, and at least 1"),
                (0 <= message.min_depth < message.max_depth, "min_depth lies between 0 and max_depth"),
                (message.depth_noise >= 0, "depth_noise is not negative"),
            ]
        case Frame(camera=Camera(width=width, height=height), color=color, depth=depth):
            return [
                (color is None or color.shape == (height, width, 3), "color is height x width x 3"),
                (depth is None or depth.shape == (height, width), "depth is height x width"),
            ]
        case Vehicle():
            return [
                (all(0 < size <= 100 for size in vars(message).values()), "sizes and limits are 0 to 100")
            ]
        case Episode(start=start, noise_seed=seed):
            return [
                (
                    max(map(abs, start)) <= MAX_DISTANCE,
                    f"the start is within {MAX_DISTANCE:g} m of the origin",
                ),
                (seed >= 0, "noise_seed is not negative"),
            ]
        case Survey(boxes=boxes, occupied=occupied, origin=origin, cell=cell):
            return [
                (all(box.shape == (2, 3) for box in boxes.values()), "each box is two corners"),
                (
                    occupied.ndim == 3 and origin.shape == (3,) and cell > 0,
                    "the grid has three axes and a cell",
                ),
            ]
    return []


_SIDES = f"an image has 1 to {MAX_IMAGE_SIDE} pixels a side"
