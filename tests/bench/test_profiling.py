import json
import time
from collections import Counter
from contextlib import closing
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner

from wayhawk.logs.recorder import FlightRecorder
from wayhawk.settings import Settings
from wayhawk.status import Commanded, Mapped, Status, Timed
from wayhawk.wire.messages import Frame, Pose, Setpoint, yaw_quaternion
from wayhawk_bench.peers.accuracy import NOUNS, depth_errors, detector_recall
from wayhawk_bench.peers.views import View
from wayhawk_bench.profiling import jetson
from wayhawk_bench.profiling.command import command
from wayhawk_bench.profiling.flight import core_shares
from wayhawk_bench.profiling.meter import Meter
from wayhawk_bench.profiling.work import count_work
from wayhawk_bench.scaling import parts, plot
from wayhawk_bench.scaling.halls import SMALL_CAMERA
from wayhawk_models.vision import Proposals

RAILS = "sys/bus/i2c/drivers/ina3221/1-0040/hwmon/hwmon1"
THERMAL = "sys/devices/virtual/thermal"
ORIN = {
    "var/lib/nvpmodel/status": "pmode:0002",
    "etc/nvpmodel.conf": "< POWER_MODEL ID=0 NAME=15W >\n< POWER_MODEL ID=2 NAME=MAXN_SUPER >\n"
    "# < POWER_MODEL ID=2 NAME=example >",
    "sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq": "1728000",
    "sys/devices/system/cpu/cpu5/cpufreq/scaling_cur_freq": "<unknown>",
    "sys/class/devfreq/17000000.gpu/cur_freq": "1020000000",
    f"{THERMAL}/thermal_zone1/type": "gpu-thermal",
    f"{THERMAL}/thermal_zone1/temp": "51250",
    f"{THERMAL}/thermal_zone2/temp": "-256000",
    f"{THERMAL}/thermal_zone3/temp/unreadable": "",
    f"{RAILS}/in1_label": "VDD_IN",
    f"{RAILS}/in1_input": "5000",
    f"{RAILS}/curr1_input": "2400",
    f"{RAILS}/in7_label": "sum of shunt voltages",
}


def test_a_jetsons_sensors_are_read_in_their_units(tmp_path):
    with jetson.recording(tmp_path) as bare:
        pass
    assert bare == {"power_mode": None}
    for name, text in ORIN.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    with jetson.recording(tmp_path) as report:
        pass
    assert report.pop("power_mode") == {"id": 2, "name": "MAXN_SUPER"}
    assert {kind: {name: each["mean"] for name, each in rows.items()} for kind, rows in report.items()} == {
        "clocks_mhz": {"cpu0": 1728, "17000000.gpu": 1020},
        "temperatures_c": {"gpu-thermal": 51.25},
        "watts": {"VDD_IN": 12},
    }


def test_time_is_charged_once_to_the_innermost_function(monkeypatch):
    clock, meter = [0], Meter()
    monkeypatch.setattr(time, "thread_time", lambda: clock[0])

    def spend(seconds, *inner):
        clock[0] += seconds
        for each in inner:
            each()

    model = meter.wrap("model", lambda: spend(100))
    job = meter.wrap("job", lambda: spend(10, model, model))
    meter.wrap("tick", spend)(1, job, job)
    assert meter.seconds == {"tick": 1, "job": 20, "model": 400}


def test_a_loop_that_fell_behind_is_charged_at_its_full_rate():
    spent = {"control": 0.1, "map": 0.2, "plan": 1.0, "log": 0.3, "simulator_client": 5.0, "models": 9.0}
    shares = core_shares(spent, Counter(control=200, map=50, plan=40), 10.0, mono=False)
    assert shares["parts"] == pytest.approx({"control": 0.01, "map": 0.04, "plan": 0.1, "log": 0.06})
    assert shares["share_of_core"] == pytest.approx(0.21)


class Told:
    def __init__(self, *answers):
        self.answers = answers

    def encode(self, phrases):
        return np.eye(len(phrases))

    def detect(self, image, queries):
        scores = [score * queries[NOUNS.index(kind)] for kind, _, score in self.answers]
        return Proposals(np.array([box for _, box, _ in self.answers], np.float32), np.array(scores))


def test_recall_needs_the_right_kind_in_the_right_place():
    left, right = np.array([0.0, 0, 10, 10]), np.array([20.0, 0, 30, 10])
    view = View(None, None, (("crate", left), ("barrel", right)))
    ours = Told(("crate", left + 1, 0.05), ("crate", right, 0.9), ("barrel", right + 3, 0.9))
    exact = Told(("crate", left, 0.5), ("barrel", right, 0.01))
    assert detector_recall({"ours": ours, "fp32": exact}, [view])["recall_percent"] == {
        "0.025": {"ours": 50, "fp32": 50, "lost": 0, "gained": 0},
        "0.1": {"ours": 0, "fp32": 50, "lost": 1, "gained": 0},
    }


def test_depth_is_scored_where_the_truth_is_known():
    view = View(None, np.array([[2, 2, np.inf, np.nan]], np.float32), ())
    models = {"ours": lambda _: np.full((2, 2), 2.2, "f4"), "peer": lambda _: np.full((9, 9), 4.4, "f4")}
    errors = depth_errors(models, [view])
    assert errors["ours_against_percent"] == pytest.approx({"peer": 50})
    assert errors["against_truth_percent"] == pytest.approx({"ours": 10, "peer": 120}, rel=1e-4)


def test_octomap_is_given_the_same_wall_in_the_same_voxels():
    pytest.importorskip("octomap")
    from wayhawk_bench.peers.mapping import compare_maps

    depth = np.full((120, 160), 2.0, np.float32)
    depth[:30] = np.nan
    pose = Pose(0.0, np.array([3.33, -7.07, 1.5]), yaw_quaternion(0.6))
    same = compare_maps([Mapped(Frame(0.0, SMALL_CAMERA, None, depth), pose)])["accuracy"]["map"][
        "same_percent"
    ]
    assert same["occupied"] > 99
    assert 40 < same["free"] < 100  # Any ray through a voxel frees it in OctoMap.


@pytest.mark.parametrize("arithmetic", ["fp32", "int8"])
def test_operations_are_counted_alike_in_fused_and_plain_graphs(arithmetic, tmp_path):
    onnx = pytest.importorskip("onnx")
    from wayhawk_export.graph import Graph
    from wayhawk_export.transformer import encode
    from wayhawk_export.weights import Layer, Linear, Norm
    from wayhawk_models.bundle import Tensor

    def linear(inputs, outputs):
        return Linear(np.ones((inputs, outputs), np.float32), np.zeros(outputs, np.float32))

    norm, state = Norm(np.ones(8), np.zeros(8), 1e-5), Tensor(shape=(1, 5, 8), meaning="")
    layer = Layer(2, "gelu", norm, linear(8, 24), linear(8, 8), norm, linear(8, 32), linear(32, 8))
    graph = Graph.start(arithmetic, {"x": state}, {"y": state})
    planes = graph.reshape(encode(graph, "x", [layer], 5)[0], 1, 2, 4, 5)
    planes = graph.op("Conv", planes, graph.constant(np.ones((2, 2, 3, 3))), pads=[1] * 4)
    graph.output("y", graph.reshape(planes, 1, 5, 8))
    onnx.save(graph.model, tmp_path / "graph.onnx")
    work = count_work(tmp_path / "graph.onnx", {"x": np.ones(state.shape, np.float32)}, 1)
    products, attention, convolution = 2 * 5 * 8 * (24 + 8 + 32 + 32), 4 * 5 * 5 * 8, 2 * 40 * 2 * 9
    assert work.int8_operations == (products if arithmetic == "int8" else 0)
    assert work.int8_operations + work.float_operations == products + attention + convolution


def test_a_flight_in_spells_is_measured_and_plotted():
    rows = parts.hour(0.1, spells=2)
    assert [row["simulated_s"] for row in rows] == pytest.approx([3, 3], abs=0.06)
    assert rows[-1]["objects_known"] > 0
    assert 0 < rows[0]["area_seen_m2"] < rows[1]["area_seen_m2"]
    svg = ElementTree.fromstring(plot.draw({"hour": rows}))
    assert len(svg.findall(".//{*}circle")) == 4


def test_any_flight_log_gives_its_stage_times_and_a_latency_profile(tmp_path):
    log, output = tmp_path / "flight.mcap", tmp_path / "latency.json"
    with closing(FlightRecorder(log, Settings(), lossless=True)) as recorder:
        for now, seconds in ((1.0, 0.1), (1.05, 0.3), (1.2, 0.5)):
            pose = Pose(now, np.zeros(3), yaw_quaternion(0.0), np.zeros(3))
            recorder(Commanded(now, pose, Setpoint(), Status()))
            recorder(Timed("detect", seconds))
    result = CliRunner().invoke(command, ["--log", str(log), "--json", str(output)])
    assert result.exit_code == 0, result.output
    report = json.loads(output.read_text())
    assert report["latencies"] == {"detect": 0.3}
    assert report["stages"]["detect"]["overruns"] == 2
    assert (report["stages"]["setpoint_gap"]["worst_ms"], report["stages"]["setpoint_gap"]["overruns"]) == (
        150,
        1,
    )
    assert CliRunner().invoke(command, ["--log", str(output)]).exit_code == 2
