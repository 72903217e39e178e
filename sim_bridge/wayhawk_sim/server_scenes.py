"""Which scenes a client may make the server open."""

import dataclasses
import re
from collections.abc import Sequence
from pathlib import Path

from wayhawk.wire.errors import Refused
from wayhawk.wire.simulator import Episode

BUILT_IN = re.compile(r"[a-z]{2,}:[\w:-]+", re.ASCII)
"""Such as `warehouse:7`. With no dot or slash it is neither a scene file nor a URL."""
SUFFIXES = (".xml", ".mjcf", ".usd", ".usda", ".usdc", ".usdz")


class SceneGate:
    """Admits built-in scenes, and scene files among `offered` (files or folders) or else `anywhere`."""

    def __init__(self, offered: Sequence[Path], anywhere: bool) -> None:
        self._offered = [path.resolve() for path in offered]
        self._anywhere = anywhere

    def admit(self, episode: Episode) -> Episode:
        if BUILT_IN.fullmatch(episode.scene):
            return episode
        for path in self._candidates(Path(episode.scene)):
            try:
                path = path.resolve()
                if self._allows(path) and path.is_file():
                    return dataclasses.replace(episode, scene=str(path))
            except (OSError, ValueError, RuntimeError):  # Too long, a NUL, a loop of links.
                continue
        # One answer for missing and forbidden files, so that a peer cannot map the disk.
        where = "on its machine" if self._anywhere else "among those given with --scene and --scene-dir"
        raise Refused(f"it has no scene file {episode.scene[:300]!r} ({', '.join(SUFFIXES)}) {where}")

    def _candidates(self, named: Path) -> list[Path]:
        folders = [path if path.is_dir() else path.parent for path in self._offered]
        return [*(folder / named for folder in folders), named]

    def _allows(self, path: Path) -> bool:
        offered = self._anywhere or any(path.is_relative_to(root) for root in self._offered)
        return offered and (path.suffix.lower() in SUFFIXES or path in self._offered)
