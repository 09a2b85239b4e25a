"""Write gradescope/NAME.zip: two scripts, this package, and the course cut down to one lesson."""

import importlib.metadata
import json
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode

from ...declarations import data_files
from ...files import replacing
from .. import settings
from ..course import SETTINGS, Course
from ..grading.gradebook import open_ledger
from ..grading.scheme import prepare
from ..handins.reading import read_notebook
from ..term.aliases import read_aliases
from ..term.roster import read_roster
from .autograder import ASSIGNMENT, COURSE

_HERE = Path(__file__).parent
_PACKAGE = _HERE.parents[1]
_NOT_FOR_GRADING = ("django-static-mathjax", "jupyterlab", "mini-racer", "nbgrader", "pypdf")


def write_autograder(course: Course, lesson: str, minutes: int) -> Path:
    """The zip holds the solutions and the seed, and is for Gradescope alone."""
    released, config = read_notebook(course.released(lesson)), course.config()
    with open_ledger(course, lesson) as ledger:
        tests, timeout = ledger.sources, settings.timeout(config)
    prepare(course, lesson, released, tests)  # It refuses exercises that do not fit the release.
    requirements = _requirements()
    assignment = {"lesson": lesson, "tests": tests, "timeout": timeout, "minutes": minutes}
    texts = {
        ASSIGNMENT: json.dumps(assignment | {"ids": _ids_by_address(course)}),
        "requirements.txt": "\n".join(requirements.values()),
        "versions.txt": "\n".join(f"{n}=={importlib.metadata.version(n)}" for n in requirements),
    }
    path = course.root / "gradescope" / f"{lesson}.zip"
    with (
        replacing(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        for name in ("setup.sh", "run_autograder"):
            script = zipfile.ZipInfo(name)
            script.create_system, script.external_attr = 3, 0o100755 << 16  # Unix, executable
            archive.writestr(script, (_HERE / name).read_text("utf-8"))  # with no \r
        for name, text in texts.items():
            archive.writestr(name, text + "\n")
        for file in _files(_PACKAGE):
            if file.suffix != ".ipynb":
                archive.write(file, file.relative_to(_PACKAGE.parent))
        ours = (*_files(course.solutions(lesson)), *_files(course.release(lesson)))
        for file in (course.root / SETTINGS, *ours, *_own_tasks(course, lesson, released)):
            archive.write(file, COURSE / file.relative_to(course.root))
    return path


def _ids_by_address(course: Course) -> dict[str, list[str]]:
    """Return the ids that the roster has for each email address, by which Gradescope knows her."""
    aliases = read_aliases(course)
    return {
        member.email.casefold(): [member.id, member.lms_user_id, *aliases.get(member.id, ())]
        for member in read_roster(course).values()
        if member.email
    }


def _own_tasks(course: Course, lesson: str, released: NotebookNode) -> list[Path]:
    """The files of tasks/ that declare the lesson's tasks, and the data that they may read."""
    declared = course.own_tasks(lesson, released)
    files = sorted({each.path for each in declared})
    return [*files, *data_files(files[0].parent)] if files else []


def _files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not {"__pycache__", ".ipynb_checkpoints"} & set(path.parts):
            yield path


def _requirements() -> dict[str, str]:
    """Each library that the autograder needs, and the versions of it that the course supports."""
    lines = (line for line in importlib.metadata.requires("course-svm") or () if ";" not in line)
    found = {re.split(r"[^\w.-]", line)[0]: line for line in lines}
    return {name: line for name, line in found.items() if name not in _NOT_FOR_GRADING}
