import json
from pathlib import Path

import pytest
from click.testing import CliRunner

pytest.importorskip("mujoco")

from wayhawk_bench.faults import campaign

X500 = Path(__file__).parents[2] / "launch" / "x500_d435.toml"
KILLED_ON_ARDUCOPTER, TAKEOVER_ON_ARDUCOPTER = 46, 54


def run(output, seed, *options, flights=1):
    arguments = ["--config", X500, "--output", output, "--seed", seed, "--flights", flights, *options]
    result = CliRunner().invoke(campaign.command, list(map(str, arguments)))
    return result.exit_code, json.loads(output.read_text()) if output.exists() else None


def test_a_killed_runtime_stops_short_and_without_its_guard_collides(tmp_path):
    status, results = run(tmp_path / "guarded.json", KILLED_ON_ARDUCOPTER)
    (flight,) = results["flights"]
    assert (status, flight["fault"], flight["fired"], flight["collision"]) == (
        0,
        "killed_runtime",
        True,
        None,
    )
    assert "simulated detections" in results["vision"]
    status, results = run(tmp_path / "unguarded.json", KILLED_ON_ARDUCOPTER, "--unguarded")
    assert (status, results["summary"]["collisions"]) == (1, 1)


def test_a_runtime_that_ignores_the_pilot_is_caught(tmp_path, monkeypatch):
    monkeypatch.setattr("wayhawk.aircraft.authority.Authority._latch", lambda *_: None)
    status, results = run(tmp_path / "results.json", TAKEOVER_ON_ARDUCOPTER)
    assert status == 1
    assert results["summary"]["commands_after_takeover"] > 20


def test_an_interrupted_campaign_resumes_without_flying_a_seed_twice(tmp_path, monkeypatch):
    flown, fly = [], campaign.fly

    def interrupted_once(seed, *arguments, **options):
        flown.append(seed)
        if len(flown) == 2:
            raise KeyboardInterrupt
        return fly(seed, *arguments, **options)

    monkeypatch.setattr(campaign, "fly", interrupted_once)
    output = tmp_path / "results.json"
    assert run(output, 44, flights=2)[1] is None
    (journal,) = tmp_path.iterdir()
    journal.write_text(journal.read_text() + '\n{"seed": 45, "airc')
    assert [flight["seed"] for flight in run(output, 44, flights=2)[1]["flights"]] == [44, 45]
    assert (flown, list(tmp_path.iterdir())) == ([44, 45, 45], [output])
