"""The runtime's state as Foxglove's well-known messages, which it draws with no set-up."""

from collections.abc import Sequence

import cv2
import numpy as np
from foxglove import messages as fox
from scipy.spatial.transform import Rotation

from wayhawk.logs.format import pack_depth
from wayhawk.status import Detection, KnownObject, Status
from wayhawk.wire.messages import Camera, Color, Depth, Floats, Pose

WORLD, BODY, OPTICAL = "world", "body", "camera"
JPEG_QUALITY = 90
GREEN = fox.Color(r=0.1, g=0.9, b=0.3, a=1.0)
WHITE = fox.Color(r=1.0, g=1.0, b=1.0, a=1.0)


def nanoseconds(time: float) -> int:
    return max(0, round(time * 1e9))


def body_transform(pose: Pose) -> fox.FrameTransform:
    w, x, y, z = pose.orientation.tolist()
    return _transform(pose.time, WORLD, BODY, pose.position, (x, y, z, w))


def camera_transform(time: float, camera: Camera) -> fox.FrameTransform:
    offset, rotation = camera.placed(Pose(time, np.zeros(3), np.array([1.0, 0.0, 0.0, 0.0])))
    return _transform(time, BODY, OPTICAL, offset, Rotation.from_matrix(rotation).as_quat())


def calibration(time: float, camera: Camera) -> fox.CameraCalibration:
    fx, fy, cx, cy = camera.fx, camera.fy, camera.cx, camera.cy
    return fox.CameraCalibration(
        timestamp=_stamp(time),
        frame_id=OPTICAL,
        width=camera.width,
        height=camera.height,
        distortion_model="plumb_bob",
        D=[0.0] * 5,
        K=[fx, 0, cx, 0, fy, cy, 0, 0, 1],
        R=[1, 0, 0, 0, 1, 0, 0, 0, 1],
        P=[fx, 0, cx, 0, 0, fy, cy, 0, 0, 0, 1, 0],
    )


def color_image(time: float, color: Color) -> fox.CompressedImage:
    bgr = cv2.cvtColor(color, cv2.COLOR_RGB2BGR)
    _, jpeg = cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))
    return fox.CompressedImage(timestamp=_stamp(time), frame_id=OPTICAL, data=jpeg.tobytes(), format="jpeg")


def depth_image(time: float, depth: Depth) -> fox.RawImage:
    height, width = depth.shape
    return fox.RawImage(
        timestamp=_stamp(time),
        frame_id=OPTICAL,
        width=width,
        height=height,
        encoding="16UC1",
        step=2 * width,
        data=pack_depth(depth),
    )


def annotations(time: float, detections: Sequence[Detection]) -> fox.ImageAnnotations:
    stamp, outlines, labels = _stamp(time), [], []
    for detection in detections:
        left, top, right, bottom = detection.pixels.tolist()
        corners = [
            fox.Point2(x=x, y=y) for x, y in ((left, top), (right, top), (right, bottom), (left, bottom))
        ]
        loop, text = fox.PointsAnnotationType.LineLoop, f"{detection.phrase} {detection.score:.2f}"
        outlines.append(
            fox.PointsAnnotation(timestamp=stamp, type=loop, points=corners, outline_color=GREEN, thickness=2)
        )
        labels.append(
            fox.TextAnnotation(
                timestamp=stamp, position=corners[0], text=text, font_size=14, text_color=WHITE
            )
        )
    return fox.ImageAnnotations(timestamp=stamp, points=outlines, texts=labels)


def occupied(time: float, points: Floats) -> fox.PointCloud:
    kind = fox.PackedElementFieldNumericType.Float32
    fields = [
        fox.PackedElementField(name=name, offset=4 * axis, type=kind) for axis, name in enumerate("xyz")
    ]
    return fox.PointCloud(
        timestamp=_stamp(time),
        frame_id=WORLD,
        pose=_placed(np.zeros(3)),
        point_stride=12,
        fields=fields,
        data=points.astype("<f4").tobytes(),
    )


def decisions(time: float, status: Status) -> fox.SceneUpdate:
    """One entity, so that each update replaces the last: the objects, the path and the destination."""
    path = fox.LinePrimitive(
        pose=_placed(np.zeros(3)),
        thickness=0.04,
        color=GREEN,
        points=[fox.Point3(x=x, y=y, z=z) for x, y, z in status.path.tolist()],
    )
    destinations = [] if status.destination is None else [status.destination]
    entity = fox.SceneEntity(
        timestamp=_stamp(time),
        frame_id=WORLD,
        id="decisions",
        lines=[path],
        cubes=[_cube(known) for known in status.objects],
        texts=[_label(known) for known in status.objects],
        spheres=[
            fox.SpherePrimitive(pose=_placed(point), size=_vector(np.full(3, 0.2)), color=GREEN)
            for point in destinations
        ],
    )
    return fox.SceneUpdate(entities=[entity])


def note(time: float, text: str, warning: bool = False) -> fox.Log:
    level = fox.LogLevel.Warning if warning else fox.LogLevel.Info
    return fox.Log(timestamp=_stamp(time), level=level, message=text, name="wayhawk")


def _cube(known: KnownObject) -> fox.CubePrimitive:
    color = fox.Color(r=1.0, g=0.6, b=0.1, a=0.15 + 0.45 * known.belief)
    size = _vector(known.box[1] - known.box[0])
    return fox.CubePrimitive(pose=_placed(known.box.mean(axis=0)), size=size, color=color)


def _label(known: KnownObject) -> fox.TextPrimitive:
    text = f"{known.label} {known.belief:.2f}"
    return fox.TextPrimitive(
        pose=_placed(known.box[1]), billboard=True, font_size=0.2, color=WHITE, text=text
    )


def _transform(
    time: float, parent: str, child: str, translation: Floats, rotation: Sequence[float]
) -> fox.FrameTransform:
    x, y, z, w = rotation
    return fox.FrameTransform(
        timestamp=_stamp(time),
        parent_frame_id=parent,
        child_frame_id=child,
        translation=_vector(translation),
        rotation=fox.Quaternion(x=x, y=y, z=z, w=w),
    )


def _placed(point: Floats) -> fox.Pose:
    return fox.Pose(position=_vector(point), orientation=fox.Quaternion(w=1.0))


def _vector(values: Floats) -> fox.Vector3:
    x, y, z = values.tolist()
    return fox.Vector3(x=x, y=y, z=z)


def _stamp(time: float) -> fox.Timestamp:
    return fox.Timestamp(*divmod(nanoseconds(time), 10**9))
