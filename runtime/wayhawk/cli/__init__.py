"""The `wayhawk` command. Each subcommand is the `command` of the module that has its name."""

import importlib
import pkgutil
import sys

import click

from wayhawk.wire.errors import Refused
from wayhawk_models.errors import ModelError

EXTRA_OF_MODULE = {
    "cv2": "opencv",
    "mujoco": "sim",
    "torch": "export",
    "transformers": "export",
    "onnx": "export",
    "PIL": "export",
    "huggingface_hub": "export",
    "pyrealsense2": "realsense",
    "depthai": "oak",
    "jinja2": "bench",
    "ray": "ray",
    "pxr": "usd",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(__path__))
        return [name.replace("_", "-") for name in names if not name.startswith("_")]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command
        return command


@click.group(cls=_Commands, name="wayhawk")
@click.version_option(package_name="wayhawk")
def wayhawk() -> None:
    """Fly a drone to what you name.

    Exit status: 0 done; 1 flown but not achieved; 2 refused input or set-up.
    """


def main() -> None:
    try:
        wayhawk()
    except (Refused, ModelError, OSError) as error:
        _refuse(str(error))
    except ModuleNotFoundError as error:
        extra = EXTRA_OF_MODULE.get((error.name or "").partition(".")[0])
        if extra is None:
            raise
        _refuse(f"{error.name} is missing: install Wayhawk's '{extra}' extra (pip install '.[{extra}]')")


def _refuse(reason: str) -> None:
    click.echo(f"wayhawk: {' '.join(reason.split())}", err=True)
    sys.exit(2)
