"""`borrow` and `solution`, for a student who is stuck in practice."""

import sys
from typing import TYPE_CHECKING

from ..checking.closed_book import in_kit
from ..tasks.problem.graded import STUDENT_ID
from ..tasks.problem.page import Page
from .pencil import problem
from .references import Borrowed, declared

if TYPE_CHECKING:
    from .worked import Worked

_REFUSAL = (
    "{} is not available here. This assignment is graded, so its closed-book kit holds no "
    "answers. Open the hints under the task, or ask your instructor."
)


def offer(name: str) -> str:
    """What a failing report says to a student who is stuck."""
    if in_kit():
        return ""
    first = f"If you are stuck on {name}, open its hints, one at a time.\n"
    show = f'`from course_svm import solution; solution("{name}")`'
    if declared(name).chain:
        return (
            f"{first}After that, this shows the right lines one by one. Run it in a new cell:\n"
            f"{show}\nNo later cell needs this derivation, so you can also go on and return later."
        )
    return (
        f"{first}After that, run one of these in a new cell:\n{show} explains the answer.\n"
        f'`from course_svm import borrow; borrow("{name}")` lets you go on for now.'
    )


def borrow(name: str) -> None:
    """Put the course's answer under `name` in the notebook, so that later cells work.

    It earns no points, and lasts until your own cell is run again. A kit refuses.
    """
    if in_kit():
        print(_REFUSAL.format("borrow"))
        return
    name = getattr(name, "__name__", name)  # The quotes are easily forgotten.
    if declared(name).problem:
        print(f'Nothing depends on {name}, so you can skip it. solution("{name}") explains it.')
        return
    sys._getframe(1).f_globals[name] = Borrowed(name)
    print(
        f"{name} is borrowed: later checks and figures now use the course's answer.\n"
        "Go on below its check. Your code is unchanged. When you return to it, delete this cell "
        "and run your own again."
    )


def solution(name: str) -> "Worked | Page | None":
    """The worked answer with its reasoning, typeset as a cell's last value. A kit refuses.

    >>> solution("signed_gram").code.splitlines()[-1]
    '    return np.outer(y, y) * K'
    """
    if in_kit():
        print(_REFUSAL.format("solution"))
        return None
    from .worked import worked

    name = getattr(name, "__name__", name)
    if declared(name).problem:
        student = sys._getframe(1).f_globals.get(STUDENT_ID, "")
        return problem(name, student=student, show=False).solution()
    return worked(declared(name))
