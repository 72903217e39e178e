"""Finds ROS 2, which comes from the system and never from pip."""

import os

from wayhawk.wire.errors import Refused

NETWORK_VARIABLE = "WAYHAWK_ROS_NETWORK"


def require_ros() -> None:
    """Also keeps ROS on loopback, unless asked: whoever publishes a goal moves the aircraft."""
    try:
        import rclpy  # noqa: F401
    except ImportError as error:
        raise Refused(
            f"ROS 2 does not import ({error}): run 'source /opt/ros/DISTRO/setup.bash', "
            "with a venv made from the system's Python"
        ) from None
    if os.environ.get(NETWORK_VARIABLE) != "1":
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
        if os.environ.get("ROS_DISTRO") == "humble":
            os.environ["ROS_LOCALHOST_ONLY"] = "1"
