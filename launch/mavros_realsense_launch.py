"""MAVROS, the RealSense driver and Wayhawk together. Takes the arguments of wayhawk_launch.py as well.

ros2 launch launch/mavros_realsense_launch.py config:=launch/x500_d435.toml firmware:=px4
"""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription
from launch.launch_description_sources import AnyLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

from launch import LaunchDescription

CAMERA = {
    "enable_sync": True,
    "depth_module.depth_profile": "848x480x15",
    "rgb_camera.color_profile": "848x480x15",
}


def generate_launch_description() -> LaunchDescription:
    mavros = [FindPackageShare("mavros"), "/launch/", LaunchConfiguration("firmware"), ".launch"]
    wayhawk = str(Path(__file__).resolve().with_name("wayhawk_launch.py"))
    return LaunchDescription(
        [
            DeclareLaunchArgument("firmware", choices=["px4", "apm"], description="apm is ArduPilot"),
            DeclareLaunchArgument("fcu_url", default_value="/dev/ttyTHS1:921600"),
            GroupAction([IncludeLaunchDescription(AnyLaunchDescriptionSource(mavros))]),
            Node(
                package="realsense2_camera",
                executable="realsense2_camera_node",
                namespace="camera",
                name="camera",
                parameters=[CAMERA],
            ),
            IncludeLaunchDescription(AnyLaunchDescriptionSource(wayhawk)),
        ]
    )
