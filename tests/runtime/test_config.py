import math
from pathlib import Path

import pytest

from wayhawk.config import load_config
from wayhawk.wire.errors import Refused

X500 = Path(__file__).parents[2] / "launch" / "x500_d435.toml"


def test_real_flights_default_to_half_a_metre_a_second_inside_a_fence():
    settings = load_config(None).settings()
    assert settings.vehicle.max_speed == 0.5
    assert settings.fence.floor < settings.fence.ceiling < 10
    assert settings.person_distance == 2


def test_the_shipped_x500_is_converted_to_metres_and_radians():
    config = load_config(X500)
    camera = config.camera()
    view = math.degrees(2 * math.atan(camera.width / 2 / camera.fx))
    assert view == pytest.approx(config.lens.horizontal_view_deg)
    assert (camera.max_depth, camera.offset) == (3, (0.12, 0, -0.03))
    assert config.vehicle().max_yaw_rate == pytest.approx(math.pi / 3)


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "x500.toml"
    path.write_bytes(X500.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_config(path) == load_config(X500)


def test_files_are_found_beside_the_configuration(tmp_path):
    path = tmp_path / "drone.toml"
    path.write_text('version = 1\n[camera]\ncalibration = "left.yaml"')
    assert load_config(path).calibration == tmp_path / "left.yaml"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "version = 1"),
        ("version = 2", "version = 1"),
        ("version = 1\n[vehicle]\nmax_sped = 1", r"vehicle.max_sped \(is it vehicle.max_speed"),
        ("version = 1\n[vehicle]\nradius = 420", "vehicle.radius = 420"),
        ("version = 1\n[vehicle]\nradius = true", "vehicle.radius = True"),
        ("version = 1\n[vehicle]\nradius = nan", "vehicle.radius = nan"),
        ("version = 1\n[vehicle]\nradius = 0,4", "line 3"),
        ("version = 1\n[camera]\noffset = [0, 0]", "camera.offset"),
        ("version = 1\n[camera]\noffset = [true, 0, 0]", "camera.offset"),
        ("version = 1\n[safety]\nperson_distance = 1", "safety.person_distance"),
        ("version = 1\n[fence]\nfloor = 3\nceiling = 2", "ceiling"),
        ("version = 1\na = " + "[" * 5000, "not valid TOML"),
        ("#" * 70_000, "too large"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_file_is_refused_in_one_line_that_names_the_cause(tmp_path, text, cause):
    path = tmp_path / "drone.toml"
    path.write_text(text)
    with pytest.raises(Refused, match=cause) as refusal:
        load_config(path)
    assert "\n" not in str(refusal.value)
