"""One aircraft's configuration file. Metres and seconds; only keys that end in `_deg` are degrees."""

import difflib
import math
from pathlib import Path
from typing import Annotated, Any, Literal

import tomli
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from wayhawk.settings import Fence, Settings
from wayhawk.wire.errors import Refused
from wayhawk.wire.messages import Camera, Vehicle

MAX_FILE_BYTES = 64_000

_File = Annotated[Path, Field(strict=False)]
_Offset = Annotated[float, Field(ge=-1, le=1)]


class _Table(BaseModel):
    # Strict, so that `true` is never read as one metre.
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


class VehicleTable(_Table):
    radius: float = Field(default=Vehicle.radius, ge=0.05, le=1)
    half_height: float = Field(default=Vehicle.half_height, ge=0.02, le=1)
    max_speed: float = Field(default=0.5, ge=0.1, le=5)
    max_acceleration: float = Field(default=1.5, ge=0.2, le=5)
    max_yaw_rate_deg: float = Field(default=60, ge=10, le=180)
    response_time: float = Field(default=0.5, ge=0.1, le=2)


class CameraTable(_Table):
    width: int = Field(default=Camera.width, ge=64, le=4096)
    height: int = Field(default=Camera.height, ge=48, le=4096)
    horizontal_view_deg: float = Field(default=69, ge=20, le=150)
    offset: tuple[_Offset, _Offset, _Offset] = Field(default=Camera.offset, strict=False)
    pitch_deg: float = Field(default=0, ge=-30, le=30)
    min_depth: float = Field(default=Camera.min_depth, gt=0, le=1)
    max_depth: float = Field(default=Camera.max_depth, ge=1.5, le=40)
    depth_noise: float = Field(default=Camera.depth_noise, ge=0, le=0.1)
    calibration: _File | None = None


class FenceTable(_Table):
    radius: float = Field(default=Fence.radius, ge=1, le=500)
    floor: float = Field(default=Fence.floor, ge=-50, le=120)
    ceiling: float = Field(default=Fence.ceiling, ge=-50, le=120)

    @model_validator(mode="after")
    def _has_room(self) -> "FenceTable":
        if self.ceiling < self.floor + 0.5:
            raise ValueError(f"ceiling ({self.ceiling:g}) must be 0.5 m or more above floor ({self.floor:g})")
        return self


class SafetyTable(_Table):
    margin: float = Field(default=Settings.margin, ge=0.1, le=1)
    person_distance: float = Field(default=Settings.person_distance, ge=2, le=20)
    min_battery_percent: float = Field(default=25, ge=5, le=90)
    max_odometry_disagreement: float = Field(default=0.3, ge=0.05, le=2)
    command_timeout: float = Field(default=0.5, ge=0.2, le=3)
    """The longest that the autopilot may keep flying the last setpoint."""
    open_sky: bool = False
    """Nothing is overhead anywhere inside the fence, so a failsafe may climb and return."""


class MavlinkTable(_Table):
    baud: int = Field(default=921_600, ge=115_200, le=3_000_000)
    system_id: int | None = Field(default=None, ge=1, le=254)
    signing_key_file: _File | None = None


class ComputerTable(_Table):
    spare_cores: int = Field(default=0, ge=0, le=64)
    """Cores that the models leave to other programs, such as visual odometry."""


class AircraftConfig(_Table):
    version: Literal[1]
    body: VehicleTable = Field(default=VehicleTable(), alias="vehicle")
    lens: CameraTable = Field(default=CameraTable(), alias="camera")
    fence: FenceTable = FenceTable()
    safety: SafetyTable = SafetyTable()
    mavlink: MavlinkTable = MavlinkTable()
    computer: ComputerTable = ComputerTable()

    @property
    def calibration(self) -> Path | None:
        return self.lens.calibration

    def vehicle(self) -> Vehicle:
        body = self.body
        yaw_rate = math.radians(body.max_yaw_rate_deg)
        return Vehicle(body.radius, body.half_height, body.max_speed, body.max_acceleration, yaw_rate)

    def camera(self) -> Camera:
        """With nominal intrinsics, which a camera's own calibration replaces."""
        lens = self.lens
        focal = lens.width / 2 / math.tan(math.radians(lens.horizontal_view_deg) / 2)
        return Camera(
            width=lens.width,
            height=lens.height,
            fx=focal,
            fy=focal,
            cx=(lens.width - 1) / 2,
            cy=(lens.height - 1) / 2,
            offset=lens.offset,
            pitch=math.radians(lens.pitch_deg),
            min_depth=lens.min_depth,
            max_depth=lens.max_depth,
            depth_noise=lens.depth_noise,
        )

    def settings(self) -> Settings:
        return Settings(
            vehicle=self.vehicle(),
            fence=Fence(self.fence.radius, self.fence.floor, self.fence.ceiling),
            margin=self.safety.margin,
            person_distance=self.safety.person_distance,
            response_time=self.body.response_time,
            command_timeout=self.safety.command_timeout,
        )


def load_config(path: Path | None) -> AircraftConfig:
    """Without a file, the defaults for a real flight."""
    if path is None:
        return AircraftConfig(version=1)
    document = _read_toml(path)
    for table, key in (("camera", "calibration"), ("mavlink", "signing_key_file")):
        keys = document.get(table)
        if isinstance(keys, dict) and isinstance(keys.get(key), str):
            keys[key] = path.parent / Path(keys[key]).expanduser()
    try:
        return AircraftConfig.model_validate(document)
    except ValidationError as error:
        raise Refused(f"{path}: {'; '.join(_explain(item) for item in error.errors()[:5])}") from None


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise Refused(f"{path} is over {MAX_FILE_BYTES} bytes, too large for an aircraft configuration")
        return tomli.loads(data.decode("utf-8-sig"))
    except OSError as error:
        raise Refused(f"cannot read the configuration {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise Refused(f"{path} is not UTF-8 text, as TOML must be: save it as UTF-8") from None
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise Refused(f"{path} is not valid TOML: {error}") from None


def _explain(error: Any) -> str:
    key = ".".join(map(str, error["loc"]))
    if key == "version":
        return "the file must begin with `version = 1`, the only version that this Wayhawk reads"
    if error["type"] == "extra_forbidden":
        guesses = difflib.get_close_matches(key.lower(), _known_keys(), n=1)
        return f"unknown key {key}" + "".join(f" (is it {guess}?)" for guess in guesses)
    if error["type"] == "value_error":
        return f"{key}: {error['ctx']['error']}"
    return f"{key} = {error['input']!r:.40}: {error['msg'].removeprefix('Input ')}"


def _known_keys() -> list[str]:
    tables = AircraftConfig(version=1).model_dump(by_alias=True, exclude={"version"})
    return [*tables, *(f"{table}.{key}" for table, keys in tables.items() for key in keys)]
