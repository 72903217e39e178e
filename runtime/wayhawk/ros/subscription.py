"""A subscription that takes on its publishers' reliability."""

import os
from collections.abc import Callable
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy


class MatchingSubscription:
    """A reliable subscriber hears nothing from a best-effort publisher, and a best-effort one loses a whole
    image with any one of its fragments. So it is reliable exactly when all the publishers are.
    """

    def __init__(self, node: Any, kind: Any, topic: str, receive: Callable[[Any], None]) -> None:
        self._node = node
        self._reliability = ReliabilityPolicy.BEST_EFFORT
        self._create: Callable[[], Any] = lambda: node.create_subscription(
            kind, topic, receive, QoSProfile(depth=2, reliability=self._reliability)
        )
        self._subscription = self._create()
        self.topic: str = self._subscription.topic_name
        self._publishers: list[Any] = []

    def match(self) -> None:
        """Call now and then, on the executor's thread."""
        self._publishers = self._node.get_publishers_info_by_topic(self.topic)
        offers = {info.qos_profile.reliability for info in self._publishers}
        reliable = offers == {ReliabilityPolicy.RELIABLE}
        wanted = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        if wanted != self._reliability:
            self._node.destroy_subscription(self._subscription)
            self._reliability = wanted
            self._subscription = self._create()

    def silence(self) -> str:
        offers = [f"{info.qos_profile.reliability.name} {info.topic_type}" for info in self._publishers]
        offered = f"it is published as {', '.join(offers)}" if offers else "nothing publishes it"
        if not offers and os.environ.get("ROS_LOCALHOST_ONLY") == "1":
            offered += " with ROS_LOCALHOST_ONLY=1"
        return f"{self.topic} is silent (subscribed as {self._reliability.name}; {offered})"
