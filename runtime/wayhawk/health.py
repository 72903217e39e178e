"""How the aircraft responds as its knowledge grows old."""

from typing import NamedTuple

from wayhawk import rates


class Health(NamedTuple):
    speed_share: float
    reason: str | None


def assess(pose_age: float, depth_age: float, detection_age: float) -> Health:
    """Before any of this, an overrun costs selector calls and then detections, as due detections go first."""
    if pose_age > rates.MAX_POSE_AGE:
        return Health(0.0, "holding: no recent pose")
    if depth_age > rates.MAX_DEPTH_AGE:
        return Health(0.0, "holding: no recent depth")
    if detection_age > rates.MAX_DETECTION_AGE:
        return Health(0.0, "holding: no recent look for people")
    if detection_age > rates.SLOW_DETECTION_AGE:
        return Health(0.5, "slowed: detections are late")
    return Health(1.0, None)
