"""The course's exercises in their order, and an instructor's own. No kit holds this module."""

import dataclasses
import functools
from pathlib import Path
from typing import Any

from .checking.lessons import CAPSTONE, COPIED_EXERCISES, LESSONS, OWN_EXERCISES, module_of
from .lessons import (
    capstone,
    dual,
    feature_maps,
    kernel_ridge,
    kernel_selection,
    kernels,
    lagrangian,
    margins,
    multiclass,
    scaling,
    soft_margin,
    softmax,
    structured_kernels,
    subgradient,
)
from .lessons._pencil import as_exercise
from .lessons._problems import GRADED
from .tasks.function.exercise import COURSE, PENCIL, Exercise, unknown
from .tasks.function.recording import Recording, practice_seed, record

_MODULES = {
    module.__name__.rpartition(".")[2]: module
    for module in (margins, lagrangian, dual, soft_margin, subgradient, multiclass, softmax)
    + (feature_maps, kernels, structured_kernels, kernel_ridge, kernel_selection, scaling)
    + (capstone,)
}


@functools.cache
def _sampled(exercise: Exercise) -> Exercise:
    """Whoever passes the course's visible cases has met every kind of hidden case.

    A formula in symbols has no special cases, and is slow to evaluate.
    """
    if exercise.samples or exercise.symbolic or exercise.chain:
        return exercise
    return dataclasses.replace(exercise, samples=1)


def exercises_of(lesson: str) -> dict[str, Exercise]:
    """The exercises of one of the course's lessons, by name."""
    return {each.name: _sampled(each) for each in _MODULES[module_of(lesson)].EXERCISES}


COURSE.update(item for lesson in (*LESSONS, CAPSTONE) for item in exercises_of(lesson).items())
PENCIL.update((name, as_exercise(problem)) for name, problem in GRADED.items())


def available(folder: Path) -> dict[str, Exercise]:
    """What a notebook in `folder` can check: all of the course's exercises, and the folder's."""
    return COURSE | PENCIL | own_exercises(folder)


def own_exercises(folder: Path) -> dict[str, Exercise]:
    """What the folder's exercises.py declares, and the copies of others that `compose` made."""
    found: dict[str, Exercise] = {}
    for path in _own_files(folder):
        found |= _declared_in(path, path.read_bytes())
    return found


def _own_files(folder: Path) -> list[Path]:
    return [*sorted(folder.glob(COPIED_EXERCISES.format("*"))), *folder.glob(OWN_EXERCISES)]


@functools.lru_cache(maxsize=16)
def _declared_in(path: Path, source: bytes) -> dict[str, Exercise]:
    """Every exercise that the file leaves in a variable, alone or in a list."""
    namespace: dict[str, Any] = {"__name__": "exercises", "__file__": str(path)}
    exec(compile(source, path, "exec"), namespace)
    lists = (value if isinstance(value, list | tuple) else [value] for value in namespace.values())
    return {item.name: item for items in lists for item in items if isinstance(item, Exercise)}


def own_exercises_here() -> dict[str, Exercise]:
    """Those of the current folder. A student may have an exercises.py, which must not be run."""
    is_ours = any(b"course_svm" in path.read_bytes() for path in _own_files(Path.cwd()))
    return own_exercises(Path.cwd()) if is_ours else {}


def lookup(name: str, hidden: bool) -> tuple[Recording, list[str]]:
    """For a check in the current folder: the recording, and the exercises of the same lesson."""
    own = own_exercises_here()
    exercises = COURSE | PENCIL | own
    if name not in exercises:
        raise ValueError(unknown(name, exercises))
    # Outside a kit, a pencil problem's values are judged at once.
    seed = practice_seed() if hidden or exercises[name].problem else None
    lessons = (exercises_of(lesson) for lesson in (*LESSONS, CAPSTONE))
    lesson = next((each for each in lessons if name in each), {})
    return record(exercises[name], seed), list(lesson | own)
