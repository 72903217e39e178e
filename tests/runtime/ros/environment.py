"""Starts processes in the venv that install_ros.sh makes, with discovery on loopback only."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PYTHON = Path(os.environ.get("WAYHAWK_ROS_VENV", ROOT / ".venv" / "ros")) / "bin" / "python"
HIDDEN_SCENE = ROOT.parent / "shared" / "scenes" / "small_warehouse" / "scene.xml"


def ros_environment(scratch):
    if not PYTHON.exists():
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("no ROS 2: run tests/runtime/ros/install_ros.sh")
    return {name: value for name, value in os.environ.items() if not name.startswith("ROS_")} | {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_DOMAIN_ID": str(1 + os.getpid() % 100),
        "ROS_LOG_DIR": str(scratch / "ros"),
        "PYTHONPATH": str(ROOT),
    }
