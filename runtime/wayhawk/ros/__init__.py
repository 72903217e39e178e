"""The ROS 2 node, and the subscriptions that it shares with the `ros` camera source."""
