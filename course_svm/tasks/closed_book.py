"""A kit's tasks, of which it holds only keys without a seed, and statements."""

import functools
import gzip
import lzma
from pathlib import Path
from typing import Any

from ..wording import unknown
from . import wire
from .task import Key
from .variants import place

RECORDINGS = Path(__file__).parents[1] / "checking" / "recorded.json"
CONFIRMING = RECORDINGS.with_name("confirming.json")  # read only when a check fails
SHEETS = RECORDINGS.with_name("sheets")  # a file for each graded problem, and for each quiz


def in_kit() -> bool:
    """Whether this copy of the package is a closed-book kit."""
    return RECORDINGS.exists()


@functools.cache
def recordings() -> dict[str, Key]:
    return wire.loads(RECORDINGS.read_bytes())


@functools.cache
def confirming() -> dict[str, Any]:
    """Each exercise's public cases for confirming a repair."""
    return wire.loads(CONFIRMING.read_bytes())


def lookup(name: str, hidden: bool) -> tuple[Key, list[str]]:
    """The key, and the names of all the kit's tasks."""
    if name not in recordings():
        raise ValueError(
            f"{unknown(name, recordings())}\nThis kit checks {', '.join(recordings())}. "
            "Each notebook needs its own kit: unzip each one into a folder of its own."
        )
    if hidden:
        raise ValueError("this kit holds no hidden cases: they are run when it is graded")
    return recordings()[name], list(recordings())


@functools.lru_cache(maxsize=16)
def key_of(name: str, student: str) -> Key:
    """The key of a student's own variant. The file has a line for each variant."""
    keys = lzma.decompress((SHEETS / f"{name}.keys.xz").read_bytes()).splitlines()
    return wire.loads(keys[place(name, student, len(keys) - 1)])


def stored(name: str, what: str) -> Any:
    """What the kit holds of a `quiz`, or of a `problem`: its parts, its points and its sheets."""
    held = {path.name.split(".")[0]: path for path in SHEETS.glob(f"*.{what}.gz")}
    if name not in held:
        raise ValueError(f"this kit holds no {what} {name!r}. It has: {', '.join(held) or 'none'}")
    return wire.loads(gzip.decompress(held[name].read_bytes()))
