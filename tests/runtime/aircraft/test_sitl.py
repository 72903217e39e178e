"""Flies the real firmware. It has never been run by this project: docs/mavlink.md says how to run it."""

import contextlib
import os
import time

import numpy as np
import pytest

from tests.runtime.aircraft.rig import config
from wayhawk.aircraft import preflight, readiness
from wayhawk.aircraft.authority import Authority, State
from wayhawk.mavlink.link import Link
from wayhawk.mavlink.port import DevicePort
from wayhawk.rates import CONTROL_PERIOD
from wayhawk.wire.messages import Setpoint

URL = os.environ.get("WAYHAWK_SITL")


@pytest.mark.skipif(
    not URL, reason="set WAYHAWK_SITL to the URL of a simulated PX4 or ArduCopter: it will be armed"
)
def test_the_real_firmware_takes_off_flies_east_stops_when_we_fall_silent_and_lands():
    with contextlib.closing(DevicePort(URL, 921_600)) as port:
        link = Link(port, config(), takeoff=True)
        assert preflight.connect(link, 90) + readiness.unsafe_parameters(link) == []
        autopilot = link.autopilot
        authority = Authority(link, config().vehicle(), lambda text, _: print(text), 2.0, dry_run=False)

        def fly(seconds, setpoint=None, until=None, silent=False):
            deadline = time.monotonic() + seconds
            while (now := time.monotonic()) < deadline and authority.state is not until:
                link.receive(now)
                authority.update(
                    now, readiness.estimator_problems(now, link) + readiness.pose_problems(now, link)
                )
                if not silent:
                    authority.command(now, setpoint)
                time.sleep(CONTROL_PERIOD)
            assert until in (None, authority.state)
            return autopilot.pose

        start = fly(90, until=State.IN_COMMAND)
        assert start.position[2] == pytest.approx(2.25, abs=0.3)
        eastward = Setpoint(np.array([0.5, 0, 0]))
        moved = fly(4, eastward)
        assert moved.position - start.position == pytest.approx([1.8, 0, 0], abs=0.5)
        turned = fly(2, Setpoint(yaw_rate=0.5))
        assert (turned.yaw - moved.yaw) % (2 * np.pi) == pytest.approx(0.9, abs=0.3)
        before = fly(2, eastward)
        assert np.linalg.norm(fly(4, silent=True).position - before.position) < 0.8
        if autopilot.firmware.is_px4:  # it has left Offboard, so the pilot's switch is played here
            assert authority.state is State.LATCHED
            authority.resume()
            fly(2)
            link.send_command(176, autopilot.firmware.set_mode_parameters(autopilot.firmware.command_mode))
            fly(5, until=State.IN_COMMAND)
        fly(60, Setpoint(land=True), until=State.WAITING)
        assert not autopilot.airborne
