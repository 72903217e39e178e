"""The autopilot's parameters on which the pilot's control and every failsafe depend."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from wayhawk.config import AircraftConfig
from wayhawk.mavlink.firmware import Firmware


@dataclass(frozen=True)
class Limit:
    name: str
    allows: Callable[[float], bool]
    advice: str


@dataclass(frozen=True)
class Rule:
    purpose: str
    limits: tuple[Limit, ...]
    """One for each name that the setting has had; a firmware answers to one of them."""
    required: bool = True
    """False for a setting that some versions lack."""


def rules_for(firmware: Firmware, config: AircraftConfig, takeoff: bool) -> list[Rule]:
    timeout = config.safety.command_timeout

    def action(
        name: str, event: str, advice: str, safe: set[int], returns: set[int], required: bool = True
    ) -> Rule:
        allowed = safe | returns if config.safety.open_sky else safe
        purpose = f"{event} must not make it climb, fall or fly on"
        return Rule(purpose, (Limit(name, allowed.__contains__, advice),), required)

    def stops(name: str) -> Rule:
        limit = Limit(name, lambda seconds: 0.2 <= seconds <= timeout + 1e-6, f"{timeout:g}")
        return Rule("it must stop soon if Wayhawk dies", (limit,))

    def needs_radio(name: str) -> Rule:
        limit = Limit(name, lambda bits: not int(bits) & 4, "a value without bit 2 (4)")
        return Rule("it must not fly on without the pilot's radio", (limit,))

    if firmware.is_px4:
        sticks = (
            Limit("COM_RC_OVERRIDE", lambda bits: int(bits) & 3 == 3, "3"),
            Limit("MAN_OVERRIDE_SPD", lambda speed: speed > 0, "1"),
        )
        return [
            Rule("the sticks must take over", sticks),
            Rule("the sticks must be read", (Limit("COM_RC_IN_MODE", lambda mode: mode != 4, "0"),)),
            needs_radio("COM_RCL_EXCEPT"),
            stops("COM_OF_LOSS_T"),
            action("COM_OBL_RC_ACT", "losing Wayhawk", "0 (Position)", {0, 4, 5}, {3}),
            action("NAV_RCL_ACT", "losing the radio", "3 (Land)", {1, 3, 7}, {2}),
            action("NAV_DLL_ACT", "losing the ground station", "1 (Hold)", {0, 1, 3}, {2}),
            action("COM_LOW_BAT_ACT", "an empty battery", "2 (Land)", {2}, {3}),
            action("COM_FLTT_LOW_ACT", "low flight time", "1 (Warning)", {0, 1}, {3}, required=False),
            action("GF_ACTION", "its own fence", "2 (Hold)", {0, 1, 2, 5}, {3}),
        ]
    rules = [
        Rule("the pilot needs a mode switch", (Limit("FLTMODE_CH", lambda channel: channel > 0, "5"),)),
        needs_radio("FS_OPTIONS"),
        stops("GUID_TIMEOUT"),
        action("FS_THR_ENABLE", "losing the radio", "3 (Land)", {3, 7}, {1, 4, 5, 6}),
        action("FS_GCS_ENABLE", "losing the ground station", "5 (Land)", {0, 5, 7}, {1, 3, 4, 6}),
        action("FS_EKF_ACTION", "losing its position", "1 (Land)", {1, 2, 3}, set()),
        action("FS_DR_ENABLE", "dead reckoning", "1 (Land)", {0, 1}, {2, 3, 4, 6}, required=False),
        action("BATT_FS_LOW_ACT", "a low battery", "1 (Land)", {0, 1}, {2, 3, 4, 6}),
        action("BATT_FS_CRT_ACT", "an empty battery", "1 (Land)", {1}, {2, 3, 4, 6}),
        action("FENCE_ACTION", "its own fence", "4 (Brake)", {0, 2, 4}, {1, 3, 5}, required=False),
    ]
    if takeoff:
        climb = max(config.body.max_speed, 0.5)
        speeds = (
            Limit("WPNAV_SPEED_UP", lambda speed: speed <= 100 * climb + 1e-3, f"{100 * climb:g}"),
            Limit("WP_SPD_UP", lambda speed: speed <= climb + 1e-5, f"{climb:g}"),
        )
        rules.append(Rule("it takes off at this speed", speeds))
    return rules


def unanswered(rules: list[Rule], values: Mapping[str, float]) -> list[Rule]:
    return [rule for rule in rules if not any(limit.name in values for limit in rule.limits)]


def unsafe(rules: list[Rule], values: Mapping[str, float]) -> list[str]:
    return [
        f"{limit.name} is {values[limit.name]:g}, but {rule.purpose}: set it to {limit.advice}"
        for rule in rules
        for limit in rule.limits
        if limit.name in values and not limit.allows(values[limit.name])
    ]
