"""What runs on Gradescope, as root, in /autograder/source."""

import json
import shutil
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

from ...cells import is_test, points
from ...errors import CourseError
from ...wording import counted
from ..course import Course
from ..grading.notebook import grade_notebook
from ..grading.result import Result, Verdict
from ..grading.sandbox.process import Sandbox
from ..grading.scheme import Scheme, prepare
from ..handins.reading import read_hand_in, read_notebook
from ..handins.repair import HandIn
from ..releasing.proving import filled_in, lost_points
from .network import forbid_sockets

ASSIGNMENT, COURSE = "assignment.json", Path("course")
USER = "course-svm-student"  # setup.sh makes it


def grade_submission(root: Path, user: str | None) -> None:
    """Grade root/submission as `user`, into root/results/results.json."""
    course, lesson, scheme = _open(root / "source")
    folder = course.submitted("student", lesson)
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(root / "submission", folder, symlinks=True)
    hand_in = read_hand_in(course, "student", lesson, scheme.released)
    result = None if hand_in.notebook is None else _graded(scheme, hand_in, user)
    (root / "results").mkdir(exist_ok=True)
    (root / "results/results.json").write_text(json.dumps(_results(scheme, hand_in, result)))


def prove(root: Path, user: str | None) -> None:
    """Fail the image's build unless the instructor's solutions earn full marks in it."""
    course, lesson, scheme = _open(root / "source")
    solutions = filled_in(scheme.released, read_notebook(course.source(lesson)))
    if faults := lost_points(_graded(scheme, solutions, user)):
        raise CourseError("\n".join(f"Here the solutions fail in {fault}" for fault in faults))
    print(f"The solutions of {lesson} earn full marks here.")


def _open(source: Path) -> tuple[Course, str, Scheme]:
    assignment = json.loads((source / ASSIGNMENT).read_bytes())
    course, lesson = Course.open(source / COURSE), assignment["lesson"]
    released = read_notebook(course.released(lesson))
    scheme = prepare(course, lesson, released, assignment["tests"], assignment["timeout"])
    return course, lesson, scheme


def _graded(scheme: Scheme, hand_in: HandIn, user: str | None) -> Result:
    with closing(Sandbox(scheme.kit, user=user)) as sandbox:
        return grade_notebook(scheme, hand_in, sandbox)


def _results(scheme: Scheme, hand_in: HandIn, result: Result | None) -> dict[str, Any]:
    """Students can hand in again, so all that hidden cases decide waits until it is published."""
    if result is None or result.verdicts is None:
        text = "\n".join(["Nothing could be graded. Please hand in again.", *hand_in.flags])
        return {"score": 0, "output": text, "visibility": "visible", "stdout_visibility": "hidden"}
    lines = ["Your notebook was read. Its scores will show when the grades are published."]
    if by_hand := sum(points(cell) for cell in scheme.released.cells if not is_test(cell)):
        lines.append(f"The written answers, worth {counted(by_hand, 'point')}, are marked by hand.")
    said = [*hand_in.flags, *hand_in.notes]
    tests = [_note("Your hand-in", lines + said, "visible")]
    tests += [_test(v, scheme.tests[name].points) for name, v in result.verdicts.items()]
    if later := [text for text in (*result.flags, *result.notes) if text not in said]:
        tests.append(_note("How your notebook ran", later, "after_published"))
    if flags := [*result.flags, *result.suspicions]:
        tests.append(_note("For the instructor: this hand-in needs a look", flags, "hidden"))
    score = sum(verdict.points for verdict in result.verdicts.values())
    return {"score": score, "visibility": "visible", "stdout_visibility": "hidden", "tests": tests}


def _note(name: str, lines: list[str], visibility: str) -> dict[str, Any]:
    text = "\n".join(lines).strip()
    return {"name": name, "output": text, "output_format": "text", "visibility": visibility}


def _test(verdict: Verdict, most: float) -> dict[str, Any]:
    status = "passed" if verdict.passed else "failed"
    scores = {"score": verdict.points, "max_score": most, "status": status}
    return _note(verdict.name, verdict.explanation(), "after_published") | scores


if __name__ == "__main__":
    try:
        forbid_sockets()
    except OSError as error:
        print(f"Warning: student code can use the network here: {error}")
    (prove if "--prove" in sys.argv else grade_submission)(Path("/autograder"), USER)
