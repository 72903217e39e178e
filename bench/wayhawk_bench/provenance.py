"""Which code ran, and on what."""

import hashlib
import importlib.metadata
import importlib.util
import os
import platform
import subprocess
from collections.abc import Iterable
from pathlib import Path

import psutil

PACKAGES = ("wayhawk", "wayhawk_models", "wayhawk_sim", "wayhawk_bench")


def commit() -> str:
    root = Path(__file__).parents[2]
    if not (root / ".git").exists():
        return f"version {importlib.metadata.version('wayhawk')}, source {fingerprint(source_files())}"
    command = ["git", "-C", str(root), "describe", "--always", "--dirty", "--abbrev=12"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip() or "unknown"


def machine() -> str:
    memory = psutil.virtual_memory().total / 2**30
    system = f"{platform.system()} {platform.machine()}"
    return f"{system}, {os.cpu_count()} cores, {memory:.0f} GB, Python {platform.python_version()}"


def source_files() -> list[Path]:
    specs = (importlib.util.find_spec(name) for name in PACKAGES)
    folders = [Path(spec.origin).parent for spec in specs if spec and spec.origin]
    return [file for folder in folders for file in sorted(folder.rglob("*.py"))]


def fingerprint(files: Iterable[Path], text: str = "") -> str:
    """Of the text and of those files that exist."""
    digest = hashlib.sha256(text.encode())
    for file in files:
        if file.is_file():
            digest.update(file.read_bytes())
    return digest.hexdigest()[:12]
