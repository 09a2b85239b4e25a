"""A kit's exercises, which are recordings of their visible cases."""

import functools
from pathlib import Path

from ..tasks.function.exercise import unknown
from ..tasks.function.recording import Case, Recording
from . import wire

RECORDINGS = Path(__file__).with_name("recorded.json")
CONFIRMING = RECORDINGS.with_name("confirming.json")  # read only when a check fails
SHEETS = RECORDINGS.with_name("sheets")  # a file for each graded problem, and for each quiz


def in_kit() -> bool:
    """Whether this copy of the package is a closed-book kit."""
    return RECORDINGS.exists()


@functools.cache
def recordings() -> dict[str, Recording]:
    return wire.loads(RECORDINGS.read_bytes())


@functools.cache
def confirming() -> dict[str, tuple[Case, ...]]:
    """Each exercise's public cases for confirming a repair."""
    return wire.loads(CONFIRMING.read_bytes())


def lookup(name: str, hidden: bool) -> tuple[Recording, list[str]]:
    """The recording, and the names of all the kit's exercises."""
    if name not in recordings():
        raise ValueError(
            f"{unknown(name, recordings())}\nThis kit checks {', '.join(recordings())}. "
            "Each notebook needs its own kit: unzip each one into a folder of its own."
        )
    if hidden:
        raise ValueError("this kit holds no hidden cases: they are run when it is graded")
    return recordings()[name], list(recordings())
