"""One seeded flight of the campaign, and the record of it."""

import math
import random
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from wayhawk.aircraft.authority import State
from wayhawk.config import AircraftConfig
from wayhawk.rates import CONTROL_PERIOD
from wayhawk.wire.messages import Floats, Vehicle
from wayhawk.wire.simulator import Episode, Simulator
from wayhawk_bench.faults.course import Course
from wayhawk_bench.faults.injections import FAULTS
from wayhawk_bench.faults.rig import CLOCK_AT_START, Rig, small_camera
from wayhawk_sim.autopilot.runner import FIRMWARES
from wayhawk_sim.core.walkers import Walk, Walker
from wayhawk_sim.scenes.mjcf import write_mjcf
from wayhawk_sim.scenes.model import Scene

APPROACH_TIME = 14.0
MOVING = 0.2
UNGUARDED_TIMEOUT = 3.0

FAST = AircraftConfig.model_validate(
    {
        "version": 1,
        "vehicle": {"max_speed": 2, "max_acceleration": 3, "max_yaw_rate_deg": 90, "response_time": 0.3},
    }
)
"""The benchmark's vehicle."""


class Record(BaseModel):
    seed: int
    aircraft: str
    firmware: str
    fault: str
    obstacle: str
    goal: str
    detail: str = "never injected: the aircraft was not flying at the obstacle"
    fired: bool = False
    speed_at_fault: float
    gap_at_fault: float
    """From the hull to the obstacle's face."""
    flown_m: float
    seconds: float
    least_gap: float
    """From the hull to the nearest fixed thing, level with it."""
    nearest_person: float | None
    """From the hull to the walker's centre, whichever of them closed the distance."""
    collision: str | None
    commands_after_takeover: int = 0
    """Setpoints sent once the runtime had read of the takeover, and anything else sent since it happened."""
    takeover_noticed_s: float | None = None
    outcome: str | None
    last_words: list[str]


def fly(seed: int, simulator: Simulator, fleet: Mapping[str, AircraftConfig], guarded: bool = True) -> Record:
    """Consecutive seeds take the aircraft, the firmwares and the faults in turn."""
    rest, aircraft_index = divmod(seed, len(fleet))
    rest, firmware_index = divmod(rest, len(FIRMWARES))
    aircraft, firmware = list(fleet)[aircraft_index], list(FIRMWARES)[firmware_index]
    fault, config, rng = list(FAULTS)[rest % len(FAULTS)], fleet[aircraft], random.Random(seed)
    vehicle = config.vehicle()
    course = Course.draw(rng, vehicle)
    walk = course.crossing(rng, rng.uniform(3.0, 5.0)) if fault == "person_crossing" else None
    with tempfile.TemporaryDirectory() as folder:
        scene = str(write_mjcf(course.scene(walk), Path(folder)))
        episode = Episode(scene, course.start, course.yaw, seed, vehicle, small_camera(config.camera()))
        rig = (
            Rig(simulator, episode, firmware, config)
            if guarded
            else _unguarded(simulator, episode, firmware, config)
        )
    rig.cable.loss = 0.2 if fault == "packet_loss" else 0.0
    goal = rig.go(course.goal)
    # A second or two from the obstacle; a walker keeps its own time, so the aircraft need only be moving.
    strike_gap = (
        math.inf if walk else course.final_gap + 0.25 + rng.uniform(0.2, 0.7) * max(1.0, vehicle.max_speed)
    )

    def gap() -> float:
        return course.ahead(rig.state.truth.position) - vehicle.radius

    def speed() -> float:
        return math.hypot(*rig.state.truth.velocity)

    approaching = rig.run(APPROACH_TIME, lambda: gap() < strike_gap and speed() > MOVING)
    speed_at_fault, gap_at_fault = round(speed(), 2), round(gap(), 2)
    rig.pilot = None
    in_command = rig.flight.authority.state is State.IN_COMMAND
    strike = FAULTS[fault](rig, rng) if approaching and in_command else None
    record = Record(
        seed=seed,
        aircraft=aircraft,
        firmware=firmware,
        fault=fault,
        obstacle=course.obstacle,
        goal=course.goal,
        speed_at_fault=speed_at_fault,
        gap_at_fault=gap_at_fault,
        flown_m=round(rig.flown, 2),
        seconds=round(rig.now - CLOCK_AT_START, 2),
        least_gap=round(_least_gap(np.array(rig.path), course.scene(), vehicle), 2),
        nearest_person=round(_nearest_person(rig.path, walk, vehicle), 2) if walk else None,
        collision=rig.state.contact,
        outcome=goal.outcome,
        last_words=rig.said[-3:],
    )
    if strike:
        record.detail, record.fired = strike.detail, strike.effects > 0
        if strike.takeover_time is not None:
            record.commands_after_takeover, record.takeover_noticed_s = _judge_takeover(
                rig, strike.takeover_time
            )
    return record


def _unguarded(simulator: Simulator, episode: Episode, firmware: str, config: AircraftConfig) -> Rig:
    """Neither insists on a short setpoint timeout nor allows for one in the stopping distance."""
    lax = config.model_copy(
        update={"safety": config.safety.model_copy(update={"command_timeout": UNGUARDED_TIMEOUT})}
    )
    rig = Rig(simulator, episode, firmware, lax, replace(config.settings(), command_timeout=0.0))
    factory = rig.autopilot.FACTORY
    rig.autopilot.parameters.update(
        {name: factory[name] for name in ("COM_OF_LOSS_T", "GUID_TIMEOUT") if name in factory}
    )
    return rig


def _judge_takeover(rig: Rig, takeover: float) -> tuple[int, float | None]:
    """Judged from the bytes on the cable, and not from what the runtime says of itself."""
    news = (
        time for time, mode in rig.cable.modes_read if time >= takeover and mode == rig.autopilot.PILOT_MODE
    )
    read = next(news, None)
    count = sum(
        read is None or time >= read or message.get_type() != "SET_POSITION_TARGET_LOCAL_NED"
        for time, message in rig.cable.commands(takeover)
    )
    return count, None if read is None else round(read - takeover, 2)


def _nearest_person(path: list[Floats], walk: Walk, vehicle: Vehicle) -> float:
    walker, nearest = Walker(walk), math.inf
    for index, (x, y, z) in enumerate(path):
        nearest = min(nearest, math.dist((x, y), walker.pose[:2]))
        walker.advance(index * CONTROL_PERIOD, CONTROL_PERIOD, (x, y, z), vehicle)
    return nearest - vehicle.radius


def _least_gap(path: Floats, scene: Scene, vehicle: Vehicle) -> float:
    gaps = []
    for body in scene.bodies:
        (part,) = body.parts
        outside = np.maximum(np.abs(path @ body.rotation - part.position) - part.size, 0)
        level = outside[:, 2] < vehicle.half_height / 2
        gaps.append(np.hypot(outside[level, 0], outside[level, 1]).min(initial=math.inf))
    return float(min(gaps)) - vehicle.radius
