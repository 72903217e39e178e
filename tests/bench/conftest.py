import pytest
from click.testing import CliRunner

from tests.bench import room
from wayhawk.cli import wayhawk
from wayhawk_bench.tasks import as_lines


@pytest.fixture(scope="session")
def room_files(tmp_path_factory):
    """The room's scene, and four tasks in it."""
    folder = tmp_path_factory.mktemp("room")
    (folder / "room.xml").write_text(room.scene_xml())
    tasks = [
        room.task(["crate_1"], id="near", goal="go to the <script>crate</script> [/red]", scene=""),
        room.task(["desk_1"], id="hidden", tier=4, scene=""),
        room.task(["crate_2"], list(room.START), id="legs", tier=5, scene=""),
        room.task(id="absent", scene=""),
    ]
    (folder / "tasks.jsonl").write_text(as_lines(tasks))
    return folder / "room.xml", folder / "tasks.jsonl"


@pytest.fixture(scope="session")
def cli():
    return lambda *words: CliRunner().invoke(wayhawk, list(map(str, words)), catch_exceptions=False).output


@pytest.fixture(scope="session")
def in_room(room_files):
    return "bench", "--scene", room_files[0], "--tasks", room_files[1]


@pytest.fixture(scope="session")
def oracle_results(tmp_path_factory, cli, in_room):
    output = tmp_path_factory.mktemp("oracle") / "oracle.json"
    cli(*in_room, "--policy", "oracle", "--workers", 1, "--output", output)
    return output
