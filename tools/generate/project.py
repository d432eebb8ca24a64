"""What the generators share: the checkout, and its built command line."""

import subprocess
import sys
from pathlib import Path
from typing import Any, TypeAlias

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"

Entry: TypeAlias = dict[str, Any]  # A distribution or a parameter of `variate list --json`.
Files: TypeAlias = dict[Path, str]  # What each derived file should hold.


def run(*command: str | Path) -> bytes:
    """Returns what the command prints. If it fails, so does this program."""
    result = subprocess.run(command, check=False, capture_output=True)
    if result.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed: {result.stderr.decode().strip()}")
    return result.stdout


def variate(arguments: str) -> str:
    return run(BUILD / "variate", *arguments.split()).decode()


def example_fill(entry: Entry, count: int) -> str:
    """The arguments for that many samples of a distribution's example."""
    size = f"{count}x1" if entry["sample"] == "ordering" else count
    return " ".join(f"{entry['name']} {entry['example']} -n {size}".split())
