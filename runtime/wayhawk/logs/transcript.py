"""Turns the navigator's events into a log's messages."""

import json
import math
from collections import deque
from collections.abc import Callable
from typing import Any

import foxglove

from wayhawk.logs import views
from wayhawk.logs.format import ADAPTERS, COLOR_TOPIC, DEPTH_TOPIC, FrameHeader, Order, Record, Tick, Timing
from wayhawk.logs.sinks import LiveView, LogFile
from wayhawk.status import Commanded, Detected, Event, Status, Timed
from wayhawk.wire.messages import Floats, Frame

DECISIONS_PERIOD = 0.5
MAP_PERIOD = 2.0
MAX_MAP_POINTS = 200_000


class Transcript:
    """Each message is filed under the time of the newest tick, and carries its own capture time inside."""

    def __init__(self, file: LogFile, live: LiveView | None) -> None:
        self.occupied_points: Callable[[], Floats] | None = None
        self._file, self._live = file, live
        self._schemas: dict[str, foxglove.Schema] = {}
        self._now: float | None = None
        self._status = Status()
        self._frames: deque[tuple[float, bool]] = deque(maxlen=64)
        self._due = {"decisions": -math.inf, "map": -math.inf}

    def add(self, event: Event | Order) -> None:
        if isinstance(event, Order):
            self._now = event.time
            self._record(event)
            self.note("cancel" if event.goal is None else f"goal: {event.goal}")
        elif isinstance(event, Commanded):
            self._now = event.time
            self._tick(event)
        elif isinstance(event, Timed):
            self._record(Timing(event.stage, event.seconds))
        else:
            self._now = event.frame.time if self._now is None else self._now
            self._frame(event.frame)
            if isinstance(event, Detected):
                self._view("/camera/detections", views.annotations(event.frame.time, event.detections))

    def note(self, text: str, warning: bool = False) -> None:
        self._view("/notes", views.note(self._now or 0.0, text, warning))

    def draw_map(self) -> None:
        if self.occupied_points and self._now is not None and self._wants_bulk():
            points = self.occupied_points()
            points = points[:: 1 + len(points) // MAX_MAP_POINTS]
            self._view("/map", views.occupied(self._now, points), self._file.has_room_for_bulk())

    def _tick(self, event: Commanded) -> None:
        pose, setpoint, status = event.pose, event.setpoint, event.status
        self._record(
            Tick(
                time=event.time,
                pose_time=pose.time,
                position=tuple(pose.position.tolist()),
                orientation=tuple(pose.orientation.tolist()),
                velocity=tuple(pose.velocity.tolist()),
                resets=int(pose.resets),
                command=tuple(setpoint.velocity.tolist()),
                yaw_rate=float(setpoint.yaw_rate),
                land=bool(setpoint.land),
                activity=status.activity,
                step=status.step,
                outcome=status.outcome,
                degraded=status.degraded,
            )
        )
        self._view("/tf/body", views.body_transform(pose))
        if status.activity != self._status.activity:
            self.note(status.activity)
        if status.degraded and status.degraded != self._status.degraded:
            self.note(status.degraded, warning=True)
        self._status = status
        if self._is_due("decisions", event.time, DECISIONS_PERIOD):
            self._view("/decisions", views.decisions(event.time, status))
        if self._is_due("map", event.time, MAP_PERIOD):
            self.draw_map()

    def _frame(self, frame: Frame) -> None:
        key = (frame.time, frame.color is not None)
        if key in self._frames or not self._wants_bulk():  # The map and the detector often share a frame.
            return
        self._frames.append(key)
        keep = self._file.has_room_for_bulk()
        if keep:
            self._record(
                FrameHeader(frame.time, frame.camera, frame.color is not None, frame.depth is not None)
            )
        if frame.color is not None:
            self._view(COLOR_TOPIC, views.color_image(frame.time, frame.color), keep)
        if frame.depth is not None:
            self._view(DEPTH_TOPIC, views.depth_image(frame.time, frame.depth), keep)
        self._view("/camera/calibration", views.calibration(frame.time, frame.camera), keep)
        self._view("/tf/camera", views.camera_transform(frame.time, frame.camera), keep)

    def _wants_bulk(self) -> bool:
        return self._file.has_room_for_bulk() or self._live is not None

    def _is_due(self, name: str, now: float, period: float) -> bool:
        if now < self._due[name]:
            return False
        self._due[name] = now + period
        return True

    def _record(self, record: Record) -> None:
        adapter = ADAPTERS[record.topic]
        if record.topic not in self._schemas:
            schema = json.dumps(_inlined(adapter.json_schema())).encode()
            name = f"wayhawk.{type(record).__name__}"
            self._schemas[record.topic] = foxglove.Schema(name=name, encoding="jsonschema", data=schema)
        self._write(record.topic, adapter.dump_json(record), keep=True)

    def _view(self, topic: str, message: Any, keep: bool = True) -> None:
        if topic not in self._schemas:
            self._schemas[topic] = message.get_schema()
        self._write(topic, message.encode(), keep)

    def _write(self, topic: str, data: bytes, keep: bool) -> None:
        if self._now is None:
            return  # A timing from before the first tick has no place on the clock.
        for sink in (self._file if keep else None, self._live):
            if sink is not None:
                sink.write(topic, self._schemas[topic], data, views.nanoseconds(self._now))


def _inlined(schema: dict[str, Any], definitions: dict[str, Any] | None = None) -> dict[str, Any]:
    """The part of JSON Schema that Foxglove reads: one type a field, and no references or tuples."""
    definitions = schema.get("$defs", definitions)
    if "$ref" in schema and definitions:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    schema = schema.get("anyOf", [schema])[0]
    if schema["type"] == "object":
        fields = {name: _inlined(field, definitions) for name, field in schema["properties"].items()}
        return {"type": "object", "properties": fields}
    if schema["type"] == "array":
        return {"type": "array", "items": _inlined(schema["prefixItems"][0])}
    return {"type": schema["type"]}
