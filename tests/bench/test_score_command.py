import json

import pytest

from wayhawk.wire.errors import Refused


def teleport(results):
    results["trials"][0]["path"][5][2] += 1.5


def shorten(results):
    del results["trials"][0]["path"][15:]


def move_target(results):
    results["scenes"][results["trials"][0]["task"]["scene"]]["boxes"]["crate_1"][0][0] -= 1


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda results: results["trials"][0].update(error_m=0.1), "near: error_m is given as 0.1"),
        (lambda results: results["trials"][1].update(outcome="collision"), "hidden: success"),
        (lambda results: results["trials"][0].update(shortest_m=9.0), "near: spl"),
        (lambda results: results["summary"]["error_m"].update(mean=0.2), "summary's error_m.mean"),
        (lambda results: results["summary"]["groups"].pop("tier 4"), "tier 4"),
        (lambda results: results["trials"].pop(1), "hash"),
        (lambda results: results["trials"].append(results["trials"][0]), "once"),
        (lambda results: results["trials"][0]["task"]["targets"][0].append("crate_2"), "hash"),
        (lambda results: results["trials"][0]["path"].__delitem__(slice(3, 9)), "5 Hz"),
        (lambda results: results["trials"][0].update(path=[]), "path"),
        (lambda results: results["suite"].update(name="main", published_version=1), "published set"),
        (lambda results: results["scenes"].clear(), "no survey"),
        (lambda results: next(iter(results["scenes"].values())).update(occupied="AAAA"), "damaged"),
        (lambda results: results.update(format_version=2), "format_version"),
        (teleport, "faster"),
        (shorten, "near: success is given as True"),
        (move_target, "near: error_m"),
    ],
)
def test_an_edited_file_is_rejected(cli, oracle_results, tmp_path, edit, cause):
    results = json.loads(oracle_results.read_text())
    edit(results)
    (tmp_path / "edited.json").write_text(json.dumps(results))
    with pytest.raises(Refused, match=cause):
        cli("score", tmp_path / "edited.json")


def test_the_report_compares_files_and_keeps_goals_as_text(cli, in_room, oracle_results, tmp_path):
    hover = tmp_path / "hover.json"
    cli(*in_room, "--policy", "hover", "--workers", 1, "--trials", 2, "--output", hover)
    printed = cli("score", hover, oracle_results, "--compare", "published")
    page = (tmp_path / "hover.html").read_text()
    for text in (printed, page):
        assert "hover.json minus oracle.json" in text
        assert "another simulator and other tasks" in text
    assert page.count("<figure>") == 6
    assert "stopped 3.2" in page
    assert "&lt;script&gt;crate" in page
    assert "<script" not in page
