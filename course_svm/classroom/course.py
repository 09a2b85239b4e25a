"""An instructor's course folder: its lessons, its secret seed, its paths and its gradebook."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from ..cells import checked_exercise
from ..errors import CourseError
from ..files import FROM_TASKS, SETTINGS
from . import nbgrader_compat, settings

if TYPE_CHECKING:
    from nbformat import NotebookNode
    from nbgrader.api import Gradebook
    from traitlets.config import Config

    from ..declarations import Declared
    from ..tasks.task import Task

COURSE_ID = "svm"
FORMAT = 1
_RESTORE = (
    "Restore it from a backup. It holds the seed, and with a new seed the students' variants "
    "would change, so that right answers would lose points."
)


@dataclass(frozen=True)
class Course:
    """A folder made by `course-svm init`, laid out as nbgrader expects."""

    root: Path
    seed: int = field(repr=False)
    follow_through: bool = False

    @classmethod
    def open(cls, folder: Path | str = ".") -> Course:
        """The course that is, or that contains, `folder`."""
        folder = Path(folder).resolve()
        for root in (folder, *folder.parents):
            if (root / SETTINGS).is_file():
                return cls(root, *_read_settings(root / SETTINGS))
            refuse_lost_settings(root)
        raise CourseError(
            f"{folder} is not a course folder: it has no {SETTINGS}. "
            "Change to your course, or make one with `course-svm init DIR`."
        )

    def lessons(self) -> list[str]:
        """Every folder of solutions/ that holds a notebook of its own name."""
        folders = self.root.joinpath("solutions").glob("*/")
        return sorted(f.name for f in folders if self.source(f.name).is_file())

    def lesson(self, given: str) -> str:
        """The full name of the lesson given as `03_dual`, `03` or `3`."""
        lessons, name = self.lessons(), Path(given).name.removesuffix(".ipynb")
        if name in lessons:
            return name
        found = [n for n in lessons if n.split("_")[0].lstrip("0") == name.lstrip("0") and name]
        if len(found) == 1:
            return found[0]
        if found:
            raise CourseError(f"{given!r} could be {' or '.join(found)}. Give the full name.")
        raise CourseError(
            f"There is no lesson {given!r}. A lesson is a notebook solutions/NAME/NAME.ipynb, "
            f"and this course has: {', '.join(lessons) or 'none'}."
        )

    def solutions(self, lesson: str) -> Path:
        """The instructor's folder for a lesson, which may hold an exercises.py."""
        return self.root / "solutions" / lesson

    def source(self, lesson: str) -> Path:
        """The instructor's notebook, with answers, hidden tests and rubrics."""
        return self.solutions(lesson) / f"{lesson}.ipynb"

    def exercises(self, lesson: str) -> dict[str, Task]:
        """What a lesson can check: all of the course's tasks, and the instructor's.

        A pencil problem that was released in the lesson keeps its variants.
        """
        from ..catalog import available
        from .releasing.sheets import as_released

        tasks = available(self.solutions(lesson))
        try:
            return as_released(tasks, self.seed, self.last_release(lesson))
        except ValueError as error:
            raise CourseError(f"{error}.") from error

    def own_tasks(self, lesson: str, notebook: NotebookNode) -> list[Declared]:
        """The declarations in tasks/ that this notebook of the lesson checks."""
        names = [name for name in map(checked_exercise, notebook.cells) if name]
        code = b"".join(path.read_bytes() for path in self.root.glob("tasks/*.py"))
        is_named = any(name.rstrip("_234").encode() in code for name in names)
        if not is_named and not (self.solutions(lesson) / FROM_TASKS).exists():
            return []  # Loading the catalogue would slow down every export.
        from ..catalog import from_tasks_folder

        declared = from_tasks_folder(self.solutions(lesson))
        return [declared[name] for name in names if name in declared]

    def release(self, lesson: str) -> Path:
        """The kit: the students' notebook, and a small course_svm beside it."""
        return self.root / "release" / lesson

    def last_release(self, lesson: str) -> Path:
        """The kit that students have. It is set aside while a new one is being made."""
        aside = self.root / "release" / f".{lesson}.last"
        return aside if aside.exists() else self.release(lesson)

    def released(self, lesson: str) -> Path:
        """The notebook that students were given. The lesson must have been released."""
        path = self.release(lesson) / f"{lesson}.ipynb"
        if not path.is_file():
            raise CourseError(f"{lesson} is not released yet. Run `course-svm release {lesson}`.")
        return path

    def submitted(self, student: str, lesson: str) -> Path:
        return self.root / "submitted" / student / lesson

    def autograded(self, student: str, lesson: str) -> Path:
        return self.root / "autograded" / student / lesson

    def feedback(self, student: str, lesson: str) -> Path:
        return self.root / "feedback" / student / lesson

    def students(self, lesson: str) -> list[str]:
        """Everyone who has a folder for the lesson in submitted/."""
        folders = self.root.joinpath("submitted").glob("[!.]*/")
        return sorted(f.name for f in folders if self.submitted(f.name, lesson).is_dir())

    @property
    def db_url(self) -> str:
        from sqlalchemy import URL

        return URL.create("sqlite", database=str(self.root / "gradebook.db")).render_as_string()

    def gradebook(self) -> Gradebook:
        """nbgrader's gradebook, for use in a `with` statement."""
        from nbgrader import api

        nbgrader_compat.find_schema_version()
        return api.Gradebook(self.config().CourseDirectory.get("db_url", self.db_url), COURSE_ID)

    def due_dates(self) -> dict[str, datetime | None]:
        """Every assignment in the gradebook, with its due date if it has one."""
        from nbgrader.api import Assignment

        with self.gradebook() as gradebook:
            rows = gradebook.db.query(Assignment.name, Assignment.duedate).order_by(Assignment.name)
            return {name: due.replace(tzinfo=UTC) if due else None for name, due in rows}

    def config(self) -> Config:
        """What nbgrader_config.py says: our settings, then the instructor's, as a late policy."""
        from traitlets.config.loader import PyFileConfigLoader

        path = self.root / "nbgrader_config.py"
        if not path.is_file():
            raise CourseError(f"{path} is missing. `course-svm init {self.root}` puts it back.")
        try:
            config = PyFileConfigLoader(str(path)).load_config()
        except Exception as error:
            raise CourseError(f"{path} fails with {type(error).__name__}: {error}") from error
        settings.refuse_other_folders(config)
        return config


def refuse_lost_settings(root: Path) -> None:
    """Raise if `root` is a course that has handed something out, and has lost its seed."""
    traces = ("release/*/course_svm", "submitted/*/*/.collected.json")
    is_used = any(any(root.glob(pattern)) for pattern in traces)
    if is_used and not (root / SETTINGS).exists():
        raise CourseError(f"{root / SETTINGS} is missing. {_RESTORE}")


def _read_settings(path: Path) -> tuple[int, bool]:
    """The seed, and whether follow-through marks are given."""
    try:
        saved = json.loads(path.read_bytes())
        version, seed = int(saved["format"]), int(saved["seed"])
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(f"{path} is damaged. {_RESTORE}") from error
    if version > FORMAT:
        raise CourseError(f"{path.parent} was made by a newer course-svm. Upgrade the package.")
    if not isinstance(follow_through := saved.get("follow_through", False), bool):
        raise CourseError(f'In {path}, "follow_through" must be true or false, without quotes.')
    return seed, follow_through
