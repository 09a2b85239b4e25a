"""Flag every point that is lost to anything but a wrong result."""

import builtins
import re

from ...cells import grade_id, is_answer, is_own, opening
from ...checking.watch import REFERENCE, ready_made_diagnosis
from .execution import Replies, Request
from .programs import Code, Definitions
from .result import Result
from .sandbox.kernel import Reply
from .trials import Trial

MOST = 20  # notes, and flags, on how one notebook ran
_NOT_HER_MATHEMATICS = (ImportError, OSError, NameError, MemoryError, EOFError)
_HER_OWN = ("SyntaxError", "IndentationError", "TabError", ready_made_diagnosis(REFERENCE))


def of_cells(result: Result, cells: Replies, stopped: list[tuple[Request, Reply]]) -> None:
    """Say which cells could not run. A time limit is flagged even if it cost no point."""
    perfect = all(verdict.passed for verdict in (result.verdicts or {}).values())
    for request, reply in stopped:
        result.timed_out |= reply.timed_out
        if request.action == "call":
            text = f"`{request.source[:50]}` was stopped. {reply.error}"
        elif _is_hers(request, cells):
            text = f"{_cell(request.source)} was left out. {reply.error}"
        else:
            text = f"A part of the notebook was left out. {reply.error}"
        if reply.timed_out or not perfect:
            result.flags.append(text)
        else:
            result.notes.append(text)
    answered = False
    for code, (reply, *_) in cells.items():
        if not isinstance(code, Code) or code.cell is None:
            continue
        answered |= is_answer(code.cell)
        result.notes += reply.notes
        if perfect or reply.fatal or not reply.error:
            continue
        if is_own(code.cell):
            result.notes.append(f"{_cell(code.source)} stopped. {reply.error[:300]}")
        elif not answered:
            result.doubt("the setup", f"The lesson's setup failed. {reply.error[:300]}")


def _is_hers(request: Request, cells: Replies) -> bool:
    """Other requests may be hidden tests or right answers, which must not be quoted."""
    return any(isinstance(code, Code) and code.source == request.source for code in cells)


def _cell(source: str) -> str:
    return f"The cell that starts {opening(source)}"


def of_test(result: Result, trial: Trial, second: Trial | None, hers: Definitions) -> None:
    """Explain a test's lost points. `second` is its second try, if there was one."""
    assert result.verdicts is not None
    test, verdict = trial.test, result.verdicts[trial.test.grade_id]
    if verdict.passed:
        if trial is second and test.grade_id in map(grade_id, hers.script):
            result.notes.append(
                f"{test.name} does not pass after Restart and Run All. It passes without the "
                "scratch work and with the later definitions, and was graded so."
            )
        return
    last = hers.last_definition(test.check.answer) if test.check else None
    cause = _error_in_the_way(second) if second else ""
    if cause and (trial.seen.failure or _lacks(trial)):
        verdict.evidence = {"error": cause[:2000]}
        verdict.mistake = _why_not_run(cause)
    is_missing = _is_missing(trial, cause)
    if cause := cause or _lacks(trial) or trial.attempt.failure:
        text = f"{test.name} lost points, but not to a wrong result. {cause[:300]}"
        if is_missing:
            result.doubt(test.grade_id, text)
        else:
            result.flags.append(text)
    elif last and trial.passed and last.source != trial.stop.definition:
        result.flags.append(
            f"{test.name} was graded as it stands at its check, where it passes the visible "
            "cases. It is defined again further down."
        )
    (cell,) = (cell for cell in result.notebook.cells if grade_id(cell) == test.grade_id)
    if not trial.passed and cell.metadata.get("course_svm", {}).get("passed"):
        text = (
            f"The saved notebook shows {test.name} passing, but what was graded fails the same "
            "visible cases."
        )
        if cause.startswith(_HER_OWN):  # The saved result is then of an earlier answer.
            result.flags.append(text)
        else:
            result.doubt(test.grade_id, text)


def _error_in_the_way(trial: Trial) -> str:
    """The first error among the statements that an answer needs. A later success clears one."""
    outcomes = dict(zip(trial.stop.preparation, trial.replies))
    return next((reply.error for reply in outcomes.values() if reply.error), "")


def _why_not_run(cause: str) -> str:
    if cause == ready_made_diagnosis(REFERENCE):
        return cause
    if library := re.match(r"ModuleNotFoundError: No module named '(\w+)", cause):
        return f"Your answer needs the library `{library[1]}`, which the grader does not have."
    return "Code that your answer needs stopped with an error, so the answer could not be tried."


def _lacks(trial: Trial) -> str:
    """The error that says that a library, a file, a name or memory is missing."""
    return next((text for name, text in _errors(trial) if _is(name, _NOT_HER_MATHEMATICS)), "")


def _is_missing(trial: Trial, cause: str) -> bool:
    """Whether the answer needs a library or a file that her own computer may have."""
    names = [cause.partition(":")[0], *(name for name, _ in _errors(trial))]
    return any(_is(name, (ImportError, OSError)) for name in names)


def _errors(trial: Trial) -> list[tuple[str, str]]:
    """The name and the message of each error that the answer raised."""
    errors = [(outcome.error, outcome.message) for outcome in trial.seen.outcomes]
    errors.append((trial.asserts.error.partition(":")[0], trial.asserts.error))
    hidden = [outcome.error for outcome in trial.attempt.outcomes]
    if trial.hidden_asserts:
        hidden.append(trial.hidden_asserts.error.partition(":")[0])
    return errors + [(name, f"A hidden case raised {name}.") for name in hidden]


def _is(name: str, kinds: tuple[type, ...]) -> bool:
    kind = getattr(builtins, name, None)
    return isinstance(kind, type) and issubclass(kind, kinds)


def of_all(result: Result) -> None:
    """Flag a notebook that earns nothing for all its work, and keep the lists short."""
    verdicts = (result.verdicts or {}).values()
    if not any(v.points for v in verdicts) and any(v.mistake for v in verdicts):
        result.suspicions.append("No answer earned a point.")
    for texts in (result.notes, result.flags):
        texts[:] = dict.fromkeys(texts)
        if len(texts) > MOST:
            texts[MOST:] = [f"And {len(texts) - MOST} more."]
