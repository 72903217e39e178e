"""The emulated autopilots are as strict as the firmware, and an independent client can fly them."""

import math

import pytest
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from tests.runtime.aircraft.rig import REST_HEIGHT, PointMass, emulated, wait_for
from wayhawk.wire.simulator import Episode
from wayhawk_sim.autopilot.runner import FIRMWARES

SET_MODE, ARM, TAKEOFF = 176, 400, 22
VELOCITY, POSITION = 1479, 2552


class Client:
    def __init__(self, firmware, height):
        self.body = PointMass()
        self.autopilot = FIRMWARES[firmware](
            0.0, self.body.reset(Episode("", (0, 0, height), 0)), prepared=False
        )
        self.codec = mavlink.MAVLink(self, 255, 190)

    def write(self, packet):
        self.autopilot.receive(self.body.time, packet)

    def accepts(self, command, *values):
        self.codec.command_long_send(1, 1, command, 0, *values, *[0] * (7 - len(values)))
        answers = self.codec.parse_buffer(b"".join(self.autopilot.transmit()))
        return [m.result for m in answers if m.get_type() == "COMMAND_ACK"] == [0]

    def aim(self, mask, vector, frame=1, system=1):
        self.codec.set_position_target_local_ned_send(
            0, system, 1, frame, mask, *vector, *vector, 0, 0, 0, 0, 0
        )

    def fly(self, seconds, *aim):
        for _ in range(round(seconds / 0.05)):
            if aim:
                self.aim(*aim)
            state = self.body.step(self.autopilot.control(), 0.05)
            self.autopilot.sense(self.body.time, state)
        return self.body.position


def test_px4_enters_offboard_only_on_a_stream_and_leaves_when_it_stops():
    client = Client("px4", 1.5)
    assert not client.accepts(SET_MODE, 1, 6)
    assert client.fly(1, VELOCITY, (1, 0, 0)) == pytest.approx([0, 0, 1.5])
    assert client.accepts(SET_MODE, 1, 6)
    client.fly(1, VELOCITY, (1, 0, 0))
    assert client.fly(3) == pytest.approx([0, 2, 1.5], abs=0.1)
    assert client.autopilot.mode == "Position"


@pytest.mark.parametrize(
    "aim",
    [
        (POSITION, (1, 0, 0), 8),
        (VELOCITY, (1, 0, 0), 7),
        (VELOCITY, (1, 0, 0), 1, 2),
        (2559, (1, 0, 0)),
        (VELOCITY, (math.nan, 0, 0)),
    ],
    ids=["body position", "offset frame", "another system", "yaw alone", "NaN"],
)
def test_px4_does_not_count_a_setpoint_that_it_rejects(aim):
    client = Client("px4", 1.5)
    client.fly(1, *aim)
    assert not client.accepts(SET_MODE, 1, 6)


def test_px4_as_shipped_ignores_the_sticks_in_offboard_and_will_not_hurry_its_heartbeat():
    client = Client("px4", 1.5)
    client.fly(1, VELOCITY, (0, 0, 0))
    assert client.accepts(SET_MODE, 1, 6)
    client.autopilot.move_sticks()
    assert client.autopilot.mode == "Offboard"
    assert not client.accepts(511, 0, 100_000)


def test_arducopter_leaves_the_ground_only_for_a_takeoff_and_a_setpoint_ends_the_climb():
    client = Client("ardupilot", REST_HEIGHT)
    assert not client.accepts(TAKEOFF, 0, 0, 0, 0, 0, 0, 5)
    assert client.accepts(SET_MODE, 1, 4)
    assert client.accepts(ARM, 1)
    assert client.fly(2, VELOCITY, (0, 0, -1))[2] == REST_HEIGHT
    assert client.accepts(TAKEOFF, 0, 0, 0, 0, 0, 0, 5)
    client.fly(0.5)
    client.aim(VELOCITY, (0, 0, 0))
    assert client.fly(5)[2] == pytest.approx(1.5, abs=0.1)


@pytest.mark.parametrize(
    ("mask", "vector", "north"), [(VELOCITY, (1, 0, 0), 3), (POSITION, (200, 0, -1.5), 200)]
)
def test_on_arducopter_a_velocity_expires_and_a_position_does_not(mask, vector, north):
    client = Client("ardupilot", 1.5)
    assert client.accepts(SET_MODE, 1, 4)
    client.aim(mask, vector)
    assert client.fly(10)[1] == pytest.approx(north, abs=0.1)


@pytest.mark.parametrize("firmware", FIRMWARES)
def test_return_climbs_far_above_any_roof(firmware):
    client = Client(firmware, 1.5)
    assert client.accepts(20)
    assert client.fly(2)[2] > 10


@pytest.mark.slow
@pytest.mark.parametrize("firmware", FIRMWARES)
def test_mavsdk_reads_it_and_flies_it(firmware):
    mavsdk = pytest.importorskip("mavsdk")
    from mavsdk.plugins.action import Action
    from mavsdk.plugins.offboard import Offboard, VelocityNedYaw
    from mavsdk.plugins.param import Param
    from mavsdk.plugins.telemetry import FlightMode, Telemetry

    body = PointMass()
    station = mavsdk.Configuration.create_with_component_type(mavsdk.ComponentType.GROUND_STATION)
    with (
        mavsdk.Mavsdk(station) as sdk,
        emulated(firmware, body, Episode("", (5, 5, 1.0), math.pi / 2)) as port,
    ):
        sdk.add_any_connection(f"udpin://127.0.0.1:{port}")
        system = sdk.first_autopilot(30)
        telemetry, offboard = Telemetry(system), Offboard(system)
        name, value = ("COM_RC_OVERRIDE", 3) if firmware == "px4" else ("FS_THR_ENABLE", 3)
        assert Param(system).get_param_int(name) == value
        telemetry.set_rate_position_velocity_ned(30)
        telemetry.set_rate_attitude_euler(30)

        offboard.set_velocity_ned(VelocityNedYaw(1.0, -0.5, 0.0, 90.0))
        offboard.start()
        wait_for(lambda: telemetry.flight_mode() == FlightMode.OFFBOARD)
        wait_for(lambda: telemetry.attitude_euler().yaw_deg > 75)
        assert body.velocity == pytest.approx([-0.5, 1, 0], abs=0.1)
        assert 0 < body.yaw < math.radians(15)
        place = telemetry.position_velocity_ned().position
        assert place.north_m == pytest.approx(-2 * place.east_m, abs=0.01)
        assert (place.north_m > 0.3, place.down_m) == (True, pytest.approx(-1))

        Action(system).land()
        wait_for(lambda: body.state.landed)
