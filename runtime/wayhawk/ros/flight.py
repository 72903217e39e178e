"""One control period behind the ROS node: the handover, the goal and the navigator, with no ROS in it."""

import logging
import math

from wayhawk.aircraft.authority import Notify
from wayhawk.language.parser import parse_goal
from wayhawk.logs.recorder import FlightRecorder
from wayhawk.mission import Land, Mission
from wayhawk.navigator import Navigator
from wayhawk.rates import MAX_DEPTH_AGE, MAX_POSE_AGE
from wayhawk.ros.handover import Handover, State
from wayhawk.settings import Settings
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Frame, Pose, Setpoint

REPEAT_WINDOW = 3.0
"""`ros2 topic pub` repeats itself every second, which would turn "forward 1 m" into a fly-away."""

_logger = logging.getLogger(__name__)


class RosFlight:
    def __init__(
        self,
        navigator: Navigator,
        handover: Handover,
        settings: Settings,
        recorder: FlightRecorder,
        notify: Notify,
        dry_run: bool = False,
    ) -> None:
        self.navigator, self.handover = navigator, handover
        self.goal = ""
        self.outcome = ""
        """Empty while the goal is waiting or being flown."""
        self.problems = ["no pose yet"]
        """Every present reason not to take command."""
        self.hazard: str | None = None
        """A reason to stop that lasts for the rest of the flight."""
        self._settings, self._recorder, self._notify, self._dry_run = settings, recorder, notify, dry_run
        self._waiting: Mission | None = None
        self._state = handover.state
        self._heard = ("", -math.inf)

    def order(self, now: float, text: str) -> bool:
        """Replaces the present goal, unless it is a repeat. Before a handover, the goal waits for it."""
        (before, when), self._heard = self._heard, (text, now)
        if text == before and now - when < REPEAT_WINDOW:
            return False
        if self.handover.state in (State.HOLDING, State.LATCHED):
            raise Refused(f"{self.handover.reason}: call resume first")
        mission = parse_goal(text)
        if Land() in mission.steps:
            raise Refused("the ROS node cannot land, as it changes no flight mode: leave that to the pilot")
        self.cancel(now)
        self._waiting, self.goal, self.outcome = mission, text, ""
        self._notify(f"goal: {text}", False)
        return True

    def cancel(self, now: float) -> None:
        """Also clears the place that the navigator would hold, which the pilot may fly far from."""
        self._waiting = None
        self._conclude("aborted")
        self.navigator.cancel()
        self._recorder.cancel(now)

    def resume(self, now: float) -> None:
        """Allows a new handover. The goal that was interrupted is not taken up again."""
        self._follow_handover(now, None)
        self.handover.resume(now)
        self._follow_handover(now, None)

    def tick(self, now: float, pose: Pose | None, frame: Frame | None) -> Setpoint | None:
        """What to publish, if anything."""
        handover = self.handover
        self.problems = self._assess(now, pose, frame)
        if self.hazard:
            handover.suspend(self.hazard)
        if not self._dry_run:
            handover.update(now, ready=not self.problems)
        self._follow_handover(now, pose)
        setpoint = self._navigate(now, pose, frame) if pose else Setpoint()
        if handover.state is State.IN_COMMAND and pose:
            handover.compare(now, setpoint.velocity, pose.velocity)
        if self._dry_run or handover.state is State.LATCHED:
            return None
        if handover.state is State.WAITING:
            # PX4 refuses Offboard without a stream. ArduCopter in Guided would obey one.
            return None if self.problems or handover.in_command_mode else Setpoint()
        return setpoint

    def _assess(self, now: float, pose: Pose | None, frame: Frame | None) -> list[str]:
        problems = [self.hazard] if self.hazard else []
        if pose is None or now - pose.time > MAX_POSE_AGE:
            problems.append("no fresh pose")
        elif pose.position[2] < self._settings.fence.floor:
            problems.append("the aircraft is below the fence's floor: the pilot takes off")
        if frame is None or now - frame.time > MAX_DEPTH_AGE:
            problems.append("no fresh depth")
        if not self.handover.knows_mode(now):
            problems.append("no flight mode comes from MAVROS on /diagnostics, or on the mode topic")
        return problems

    def _follow_handover(self, now: float, pose: Pose | None) -> None:
        before, state = self._state, self.handover.state
        self._state = state
        if state is before:
            return
        if state in (State.HOLDING, State.LATCHED):
            self._notify(f"{self.handover.reason}: {state.value} until you resume", True)
            self.cancel(now)
            return
        self._notify(state.value, False)
        if state is State.IN_COMMAND and pose:
            self.navigator.took_off(pose.position, pose.position)
            self._recorder.took_off(now, pose.position, pose.position)

    def _navigate(self, now: float, pose: Pose, frame: Frame | None) -> Setpoint:
        try:
            if self._waiting and (self._dry_run or self.handover.state is State.IN_COMMAND):
                mission, self._waiting = self._waiting, None
                self.navigator.begin(mission)
                self._recorder.goal(now, mission.text)
            setpoint = self.navigator.tick(now, pose, lambda color: frame)
        except Exception as error:
            if self.hazard is None:
                _logger.exception("the navigator failed")
            self.hazard = f"the navigator failed ({error!r})"
            return Setpoint()
        if not self._waiting and self.navigator.status.outcome:
            self._conclude(self.navigator.status.outcome)
        return setpoint

    def _conclude(self, outcome: str) -> None:
        if self.goal and not self.outcome:
            self.outcome = outcome
            self._notify(f"{outcome.replace('_', ' ')}: {self.goal}", outcome != "arrived")
