import subprocess

import pytest

from tests.runtime.ros.environment import HIDDEN_SCENE, PYTHON, ROOT, ros_environment


def run_inside(tests, scratch):
    command = [PYTHON, "-m", "pytest", "-q", "--tb=short", "--timeout=3600", "-p", "no:cacheprovider"]
    command += [f"--basetemp={scratch / 'inside'}", f"tests/runtime/ros/{tests}"]
    result = subprocess.run(command, cwd=ROOT, env=ros_environment(scratch), capture_output=True, text=True)
    assert result.returncode == 0 and "skipped" not in result.stdout, result.stdout + result.stderr


@pytest.mark.slow
def test_the_camera_source_and_the_command_line(tmp_path):
    run_inside("inside_set_up.py", tmp_path)


@pytest.mark.slow
def test_a_move_a_takeover_and_a_cancel_across_processes(tmp_path):
    run_inside("inside_flight.py::test_move", tmp_path)


@pytest.mark.models
@pytest.mark.timeout(3600)
@pytest.mark.skipif(not HIDDEN_SCENE.exists(), reason="needs the shared warehouse")
def test_a_hidden_target_with_the_real_models(tmp_path):
    run_inside("inside_flight.py::test_hidden_target", tmp_path)
