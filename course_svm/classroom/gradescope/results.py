"""What results.json says. Students can hand in again, so scores wait until they are published."""

from collections.abc import Sequence
from typing import Any

from ...cells import is_test, points
from ...wording import counted
from ..grading.result import ID, Result, Verdict
from ..grading.scheme import Scheme
from ..handins.repair import MARKERS, HandIn, has_markers

NOT_FINAL = "This score is not final"
_SHOWN = {"visibility": "visible", "stdout_visibility": "hidden"}


def ungraded(reasons: Sequence[str]) -> dict[str, Any]:
    """Return the results of a hand-in that has no score. Gradescope needs a number all the same."""
    lines = [
        "This hand-in was not graded, and its score of 0 is not final.",
        *reasons,
        "Please hand in again. If you see this message again, tell your instructor.",
    ]
    return {"score": 0, "output": "\n".join(lines), **_SHOWN}


def graded(scheme: Scheme, hand_in: HandIn, result: Result) -> dict[str, Any]:
    """Return the results of a hand-in that ran."""
    assert result.verdicts is not None
    lines = ["Your notebook was read. Its scores will show when the grades are published."]
    if by_hand := sum(points(cell) for cell in scheme.released.cells if not is_test(cell)):
        lines.append(f"The written answers, worth {counted(by_hand, 'point')}, are marked by hand.")
    if ID in result.doubts:  # She can mend this, and it tells nothing about her score.
        lines.append(f"{result.doubts[ID]} Use your own id, and hand in again.")
    said = [*hand_in.flags, *hand_in.notes]
    tests = [_note("Your hand-in", lines + said, "visible")]
    if result.doubts:
        reasons = [*dict.fromkeys(result.doubts.values()), "Your instructor has to look at it."]
        tests.append(_note(NOT_FINAL, reasons, "after_published") | {"status": "failed"})
        said += reasons
    tests += [_test(v, scheme.tests[name].points) for name, v in result.verdicts.items()]
    if later := [text for text in (*result.flags, *result.notes) if text not in said]:
        tests.append(_note("How your notebook ran", later, "after_published"))
    copied = [MARKERS] if has_markers(result.notebook) else []
    if flags := [*result.flags, *result.suspicions, *copied]:
        tests.append(_note("For the instructor: this hand-in needs a look", flags, "hidden"))
    score = sum(verdict.points for verdict in result.verdicts.values())
    return {"score": score, "tests": tests, **_SHOWN}


def _note(name: str, lines: list[str], visibility: str) -> dict[str, Any]:
    text = "\n".join(lines).strip()
    return {"name": name, "output": text, "output_format": "text", "visibility": visibility}


def _test(verdict: Verdict, most: float) -> dict[str, Any]:
    status = "passed" if verdict.passed else "failed"
    scores = {"score": verdict.points, "max_score": most, "status": status}
    return _note(verdict.name, verdict.explanation(), "after_published") | scores
