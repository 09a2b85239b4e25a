"""Finding exercises: the course's own, an instructor's, or a kit's recordings of them."""

import difflib
import functools
import importlib
import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, NoReturn

from . import wire
from .exercise import Exercise
from .lessons import LESSONS, module_of
from .recording import Recording, record

KIT_RECORDINGS = Path(__file__).with_name("recorded.json")
OWN_EXERCISES = "exercises.py"


def exercises_of(lesson: str, folder: Path | None = None) -> dict[str, Exercise]:
    """A lesson's exercises by name, added to or overridden by `folder`'s exercises.py."""
    found: dict[str, Exercise] = {}
    if lesson in LESSONS:
        module = importlib.import_module(f"course_svm.exercises.{module_of(lesson)}")
        found = {exercise.name: exercise for exercise in module.EXERCISES}
    if folder is not None and (path := folder / OWN_EXERCISES).is_file():
        found |= _declared_in(path, path.read_bytes())
    return found


@functools.lru_cache(maxsize=16)
def _declared_in(path: Path, source: bytes) -> dict[str, Exercise]:
    """Every exercise that the file leaves in a variable, alone or in a list."""
    namespace: dict[str, Any] = {"__name__": "exercises", "__file__": str(path)}
    exec(compile(source, path, "exec"), namespace)
    lists = (value if isinstance(value, list | tuple) else [value] for value in namespace.values())
    return {item.name: item for items in lists for item in items if isinstance(item, Exercise)}


def find(name: str, folder: Path | None = None) -> tuple[str, Exercise]:
    """The lesson and the exercise called `name`. A `folder` named like a lesson goes first."""
    places: list[tuple[str, Path | None]] = [(lesson, None) for lesson in LESSONS]
    if folder is not None and re.match(r"\d+[a-z]?_", folder.name):
        places.insert(0, (folder.name, folder))
    known: list[str] = []
    for lesson, own in places:
        exercises = exercises_of(lesson, own)
        if name in exercises:
            return lesson, exercises[name]
        known += exercises
    _unknown(name, known)


def lookup(name: str, hidden: bool) -> tuple[str, Recording, list[str]]:
    """For a check in the current folder: the lesson, the recording, and the lesson's exercises."""
    if KIT_RECORDINGS.exists():
        lesson, recordings = _kit()
        if name not in recordings:
            _unknown(name, recordings)
        if hidden:
            raise ValueError("this kit holds no hidden cases: they are run when it is graded")
        return lesson, recordings[name], list(recordings)
    here = Path.cwd()
    lesson, exercise = find(name, here)
    seed = (os.environ.get("COURSE_SVM_SEED") or "0") if hidden else None
    names = list(exercises_of(lesson, here if here.name == lesson else None))
    return lesson, record(exercise, seed), names


@functools.cache
def _kit() -> tuple[str, dict[str, Recording]]:
    return wire.loads(KIT_RECORDINGS.read_bytes())


def _unknown(name: str, known: Collection[str]) -> NoReturn:
    guesses = difflib.get_close_matches(str(name), known, n=1)
    hint = f": did you mean {guesses[0]!r}?" if guesses else ""
    raise ValueError(f"there is no exercise called {name!r}{hint}")
