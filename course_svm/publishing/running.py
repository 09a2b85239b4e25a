"""Run a lesson with its solutions, for its figures. Outputs are kept until its code changes."""

import hashlib
import importlib.metadata
import json
import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ..cells import is_test, opening
from ..classroom.course import Course
from ..errors import CourseError
from ..files import write_whole

CACHE = ".publish-cache"
POSITION = "text/x-slider-position"  # the type of the output that comes before each still
SECONDS = 600  # for one cell
_PRELUDE = "%matplotlib inline\n%load_ext course_svm.publishing.stills"


def fill_outputs(course: Course, lesson: str, notebook: NotebookNode) -> None:
    """Replace the outputs of the notebook's cells by those of a whole run. Tests have none."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in code:
        cell.outputs = []
    code = [cell for cell in code if not is_test(cell)]
    if not (sources := [cell.source for cell in code]):
        return
    key, path = _key(course, lesson, sources), course.root / CACHE / f"{lesson}.json"
    outputs = None
    with suppress(OSError, ValueError):
        outputs = json.loads(path.read_bytes()).get(key)
    if outputs is None:
        outputs = _run(course, lesson, sources)
        write_whole(path, json.dumps({key: outputs}).encode())
    for cell, shown in zip(code, outputs):
        cell.outputs = nbformat.from_dict(shown)


def _key(course: Course, lesson: str, sources: list[str]) -> str:
    digest = hashlib.sha256(
        json.dumps([importlib.metadata.version("course-svm"), sources]).encode()
    )
    for path in sorted([*course.solutions(lesson).rglob("*"), *course.root.glob("tasks/*.py")]):
        if path.is_file() and path.suffix not in (".ipynb", ".pyc"):
            digest.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def _run(course: Course, lesson: str, sources: list[str]) -> list[list[NotebookNode]]:
    """The outputs of each source. They run in a copy of the lesson's folder, which may change."""
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

    cells = [nbformat.v4.new_code_cell(source) for source in (_PRELUDE, *sources)]
    client = NotebookClient(nbformat.v4.new_notebook(cells=cells), timeout=SECONDS)
    # With the course's seed, a problem would show a variant on which a student is graded.
    environment = {name: text for name, text in os.environ.items() if name != "COURSE_SVM_SEED"}
    with tempfile.TemporaryDirectory(dir=course.root, prefix=CACHE) as parent:
        folder = shutil.copytree(course.solutions(lesson), Path(parent, lesson))
        try:
            client.execute(cwd=folder, env=environment, stderr=subprocess.DEVNULL)
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            last = next(cell for cell in reversed(cells) if cell.metadata.get("execution"))
            cause = (
                f"{error.ename}: {error.evalue}"
                if isinstance(error, CellExecutionError)
                else f"It ended the kernel, or took more than {SECONDS} seconds."
            )
            raise CourseError(
                f"{lesson} stops in the cell that starts {opening(last.source)}.\n{cause}"
            ) from error
    return [cell.outputs for cell in cells[1:]]
