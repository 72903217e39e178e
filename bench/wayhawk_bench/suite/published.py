"""The published task sets. `python -m wayhawk_bench.suite.published` draws them again."""

from pathlib import Path

from wayhawk_bench.tasks import Task, as_lines, read_tasks

VERSION = 1
SETS = {"main": 153, "operational": 5, "absent": 20}


def load(name: str) -> list[Task]:
    return read_tasks(_file(name))


def _file(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.jsonl")


if __name__ == "__main__":
    from wayhawk_bench.suite.drawing import draw, slots_of

    for set_name, size in SETS.items():
        tasks = draw(set_name, None, slots_of(set_name, size), held_out=True)
        _file(set_name).write_text(as_lines(tasks), encoding="utf-8")
