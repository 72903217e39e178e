"""The reasons, as far as the autopilot shows them, not to be in command."""

from wayhawk.mavlink import parameters
from wayhawk.mavlink.link import Link
from wayhawk.rates import MAX_POSE_AGE


def link_problems(now: float, link: Link) -> list[str]:
    if link.autopilot is None:
        return [link.silence()]
    if not link.autopilot.connected(now):
        return ["the autopilot's heartbeat has stopped"]
    if link.other_aircraft:
        return [f"system {link.other_aircraft} is on this link too: set mavlink.system_id to the one to fly"]
    return []


def unsafe_parameters(link: Link) -> list[str]:
    return parameters.unsafe(link.rules, link.autopilot.parameters) if link.autopilot else []


def unread_parameters(link: Link) -> list[str]:
    rules = parameters.unanswered(link.rules, link.autopilot.parameters) if link.autopilot else []
    names = [rule.limits[0].name for rule in rules if rule.required]
    return [f"the autopilot has not sent {', '.join(names)}"] if names else []


def estimator_problems(now: float, link: Link) -> list[str]:
    if link.autopilot is None or link.autopilot.estimator_good(now):
        return []
    return ["the autopilot has no position estimate: give it visual odometry, optical flow or GPS"]


def pose_problems(now: float, link: Link, max_age: float = MAX_POSE_AGE) -> list[str]:
    autopilot = link.autopilot
    if autopilot is None:
        return []
    if not autopilot.clock.synced:
        return ["the autopilot does not answer: check the wire or route to it, and its signing key"]
    if autopilot.pose is None or now - autopilot.pose.time > max_age:
        return ["no fresh pose comes from the autopilot: check its position source and the link's rate"]
    return []
