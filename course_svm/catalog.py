"""The course's tasks in their order, and an instructor's own. No kit holds this module."""

import functools
import importlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from .checking import graph
from .lessons import CAPSTONE, LESSONS, module_of
from .lessons._examples import EXAMPLES
from .lessons._variations import with_variations
from .tasks.function.exercise import Exercise
from .tasks.page import Page
from .tasks.task import Key, Task
from .tasks.variants import EXAMPLE, Sheet, VariedTask, practice_seed, varied
from .wording import unknown

# Beside a lesson's notebook: an instructor's tasks, and those that `compose` took from others.
OWN_EXERCISES = "exercises.py"
COPIED_EXERCISES = "exercises.from-{}.py"


def _by_lesson() -> dict[str, dict[str, Task]]:
    found: dict[str, dict[str, Task]] = {}
    earlier: tuple[str, ...] = ()
    for lesson in (*LESSONS, CAPSTONE):
        found[lesson] = {}
        for task in importlib.import_module(f"course_svm.lessons.{module_of(lesson)}").TASKS:
            if isinstance(task, Exercise):
                task = with_variations(task)
            found[lesson][task.name] = task.in_course(earlier)
            earlier += (task.name,)
    return found


def _named(task: VariedTask, name: str) -> VariedTask:
    example = {EXAMPLE: Sheet(EXAMPLES[name], Page(""))} if name in EXAMPLES else {}
    return task.changed(name=name).keeping(example)


BY_LESSON = _by_lesson()
_DECLARED = {name: task for tasks in BY_LESSON.values() for name, task in tasks.items()}
PROBLEMS = {name: _named(task, name) for name, task in varied(_DECLARED).items()}
# A student's variant follows from the task's name. Under NAME_2 to NAME_4 she gets other ones,
# for a later assignment.
COURSE: dict[str, Task] = _DECLARED | {
    name + ending: _named(task, name + ending) if ending else task
    for name, task in PROBLEMS.items()
    for ending in ("", "_2", "_3", "_4")
}


def exercises_of(lesson: str) -> dict[str, Task]:
    """The tasks that the notebook of one of the course's lessons checks, by name."""
    return {name: task for name, task in BY_LESSON[lesson].items() if not task.pool}


def before(name: str) -> set[str]:
    """The references that come before a task in the course. None if no lesson checks it."""
    order = [name for name, task in COURSE.items() if not task.pool]
    return graph.public(order[: order.index(name)]) if name in order else set()


def closed(checked: Collection[str]) -> set[str]:
    """The functions of the reference that would give one of the `checked` exercises away."""
    return graph.closed(checked, list(COURSE))


def available(folder: Path) -> dict[str, Task]:
    """What a notebook in `folder` can check: all of the course's tasks, and the folder's."""
    return COURSE | own_exercises(folder)


def own_exercises(folder: Path) -> dict[str, Task]:
    """What the folder's exercises.py declares, and the copies of others that `compose` made."""
    found: dict[str, Task] = {}
    for path in _own_files(folder):
        found |= _declared_in(path, path.read_bytes())
    return found


def _own_files(folder: Path) -> list[Path]:
    return [*sorted(folder.glob(COPIED_EXERCISES.format("*"))), *folder.glob(OWN_EXERCISES)]


@functools.lru_cache(maxsize=16)
def _declared_in(path: Path, source: bytes) -> dict[str, Task]:
    """Every exercise that the file leaves in a variable, alone or in a list."""
    namespace: dict[str, Any] = {"__name__": "exercises", "__file__": str(path)}
    exec(compile(source, path, "exec"), namespace)
    lists = (value if isinstance(value, list | tuple) else [value] for value in namespace.values())
    return {item.name: item for items in lists for item in items if isinstance(item, Task)}


def own_exercises_here() -> dict[str, Task]:
    """Those of the current folder. A student may have an exercises.py, which must not be run."""
    is_ours = any(b"course_svm" in path.read_bytes() for path in _own_files(Path.cwd()))
    return own_exercises(Path.cwd()) if is_ours else {}


def lookup(name: str, hidden: bool) -> tuple[Key, list[str]]:
    """For a check in the current folder: the key, and the tasks of the same lesson."""
    own = own_exercises_here()
    task = own.get(name) or COURSE.get(name)
    if task is None:
        raise ValueError(unknown(name, COURSE | own))
    # Outside a kit, the values of her variant are judged at once.
    seed = practice_seed() if hidden or task.pool else None
    lesson = next((each for each in map(exercises_of, BY_LESSON) if name in each), {})
    return task.record(seed), list(lesson | own)
