"""Reads the calibration files of ROS, OpenCV and Kalibr."""

import re
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError, field_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from wayhawk.cameras.lens import Lens, is_fisheye
from wayhawk.wire.errors import Refused

MAX_BYTES = 1 << 20
"""OpenCV's calibration sample can append every corner that it found."""


class _Matrices(BaseModel):
    """The files of ROS and of OpenCV, which share most of their names."""

    image_width: int
    image_height: int
    camera_matrix: list[float] = Field(
        min_length=9, max_length=9, validation_alias=AliasChoices("camera_matrix", "cameraMatrix", "K")
    )
    distortion_coefficients: list[float] = Field(
        validation_alias=AliasChoices("distortion_coefficients", "distCoeffs", "dist_coeffs", "D")
    )
    distortion_model: str | None = None
    fisheye_model: bool | None = None

    @field_validator("camera_matrix", "distortion_coefficients", mode="before")
    @classmethod
    def _unwrap(cls, matrix: Any) -> Any:
        return matrix.get("data") if isinstance(matrix, dict) else matrix

    def lens(self) -> Lens:
        fx, _, cx, _, fy, cy = self.camera_matrix[:6]
        distortion = tuple(self.distortion_coefficients)
        if self.distortion_model is None and self.fisheye_model is None and len(distortion) == 4:
            raise Refused(
                "four distortion coefficients fit two models: "
                "add 'distortion_model: plumb_bob' or 'distortion_model: equidistant'"
            )
        fisheye = self.fisheye_model or is_fisheye(self.distortion_model or "")
        return Lens(self.image_width, self.image_height, fx, fy, cx, cy, distortion, fisheye)


class _Kalibr(BaseModel):
    camera_model: str
    intrinsics: list[float]
    distortion_model: str
    distortion_coeffs: list[float]
    resolution: tuple[int, int]

    def lens(self) -> Lens:
        if self.camera_model != "pinhole" or len(self.intrinsics) != 4:
            raise Refused(
                f"the camera model is {self.camera_model!r} with {len(self.intrinsics)} intrinsics: "
                "calibrate with pinhole-radtan or pinhole-equi"
            )
        fx, fy, cx, cy = self.intrinsics
        fisheye = is_fisheye(self.distortion_model)
        return Lens(*self.resolution, fx, fy, cx, cy, tuple(self.distortion_coeffs), fisheye)


def read_calibration(path: Path) -> Lens:
    try:
        return _lens(_document(path))
    except ValidationError as error:
        first = error.errors()[0]
        raise Refused(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    except (Refused, YAMLError) as error:
        raise Refused(f"{path}: {' '.join(str(error).split())}") from None
    except UnicodeDecodeError:
        raise Refused(f"{path}: it is not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise Refused(f"{path}: it is nested too deeply for a calibration file") from None
    except OSError as error:
        raise Refused(f"cannot read the calibration {path}: {error.strerror}") from None


def _document(path: Path) -> dict[str, Any]:
    with path.open(encoding="utf-8-sig") as file:
        text = file.read(MAX_BYTES + 1)
    if len(text) > MAX_BYTES:
        raise Refused(f"it is over {MAX_BYTES >> 20} MiB, too large for a calibration file")
    if text.lstrip().startswith("<"):
        raise Refused("it is XML: have OpenCV write a file whose name ends in .yaml")
    # OpenCV's first line is no valid directive. The base loader ignores tags, and leaves numbers to pydantic.
    document = YAML(typ="base", pure=True).load(re.sub(r"(?m)^%YAML:.*", "", text))
    if not isinstance(document, dict):
        raise Refused("it is not a ROS, OpenCV or Kalibr calibration file")
    return document


def _lens(document: dict[str, Any]) -> Lens:
    cameras = [name for name in document if re.fullmatch(r"cam\d+", str(name))]
    if len(cameras) > 1:
        raise Refused(f"it holds {', '.join(cameras[:8])}: keep only the colour camera's entry")
    if cameras:
        return _Kalibr.model_validate(document[cameras[0]]).lens()
    return _Matrices.model_validate(document).lens()
