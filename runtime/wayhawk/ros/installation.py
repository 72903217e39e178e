"""Finds ROS 2, which comes from the system and never from pip."""

from wayhawk.wire.errors import Refused


def require_ros() -> None:
    try:
        import rclpy  # noqa: F401
    except ImportError as error:
        raise Refused(
            f"ROS 2 does not import ({error}): run 'source /opt/ros/DISTRO/setup.bash', "
            "with a venv made from the system's Python"
        ) from None
