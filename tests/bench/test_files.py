import json

import pytest

from tests.bench.room import task
from wayhawk.rates import Latencies
from wayhawk.wire.errors import Refused
from wayhawk_bench.results import read_latencies, write_whole
from wayhawk_bench.selection import Selection, select
from wayhawk_bench.tasks import across_tiers, as_lines, read_tasks

LINE = {"id": "a1", "tier": 5, "goal": "café", "start": [1, -3, 1.5, 90], "targets": [["desk_1"], [0, 1, 2]]}


def saved(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "tasks.jsonl"
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["", "\n", "\r\n \r\n", "\r"])
def test_tasks_read_the_same_however_they_were_saved(tmp_path, encoding, ending):
    text = json.dumps(LINE | {"comment": "mine"}, ensure_ascii=False) + ending
    (read,) = read_tasks(saved(tmp_path, text, encoding))
    assert (read.goal, read.targets, read.time_limit) == ("café", (("desk_1",), (0, 1, 2)), 180)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"tier": 6}, "tier"),
        ({"start": [0, 0, 1]}, "start"),
        ({"start": [0, 0, float("nan"), 0]}, "start"),
        ({"targets": ["desk_1"]}, "targets.0"),
        ({"targets": [[]]}, "targets.0"),
        ({"targets": [[1, 2]]}, "targets.0"),
        ({"targets": [["desk_1", 2, 3]]}, "targets.0"),
        ({"goal": " "}, "goal"),
        ({"id": "a1"}, "the id 'a1' is used twice"),
    ],
)
def test_a_bad_task_is_refused_with_its_line(tmp_path, change, cause):
    with pytest.raises(Refused, match=f"line 2: {cause}"):
        read_tasks(saved(tmp_path, f"{json.dumps(LINE)}\n{json.dumps(LINE | {'id': 'b'} | change)}"))


@pytest.mark.parametrize(("text", "cause"), [("", "no tasks"), ("[" * 100_000, "line 1"), ("café", "UTF-8")])
def test_other_files_are_refused(tmp_path, text, cause):
    with pytest.raises(Refused, match=cause):
        read_tasks(saved(tmp_path, text, "latin-1"))


def test_samples_are_even_across_tiers_and_nested():
    tasks = [task(id=f"{tier}{n}", tier=tier) for tier in (1, 2, 3) for n in range(4)]
    assert [each.id for each in across_tiers(tasks, 4)] == ["10", "11", "20", "30"]
    assert set(across_tiers(tasks, 4)) < set(across_tiers(tasks, 7))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"only": {"z"}}, "'z'"),
        ({"trials": 2}, "--repeats"),
        ({"tiers": [3]}, "left"),
        ({"scene": "x"}, "room"),
    ],
)
def test_impossible_selections_are_refused(tmp_path, options, cause):
    with pytest.raises(Refused, match=cause):
        select(Selection(saved(tmp_path, as_lines([task()])), **options))


def test_latency_profiles(tmp_path):
    assert read_latencies(saved(tmp_path, '{"latencies": {"detect": 0.5}, "x": 1}')) == Latencies(detect=0.5)
    for stages in ({"detect": 200}, {"detection": 0.2}, {"map": -1}):
        with pytest.raises(Refused):
            read_latencies(saved(tmp_path, json.dumps({"latencies": stages})))


def test_writing_keeps_the_file_that_was_there(tmp_path):
    write_whole(tmp_path / "r.json", "old")
    write_whole(tmp_path / "r.json", "new")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
        "r.json": "new",
        "r.json.previous": "old",
    }
