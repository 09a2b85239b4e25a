"""`borrow` and `solution`, for a student who is stuck in practice."""

import sys
from typing import TYPE_CHECKING

from ..tasks.closed_book import in_kit
from ..tasks.page import Page
from ..tasks.variants import STUDENT_ID, student_of
from .references import Borrowed, declared

if TYPE_CHECKING:
    from ..tasks.worked import Worked

_REFUSAL = (
    "{} is not available here. This assignment is graded, so its closed-book kit holds no "
    "answers. Open the hints under the task, or ask your instructor."
)


def offer(name: str) -> str:
    """What a failing report says to a student who is stuck."""
    return "" if in_kit() else declared(name).offer()


def borrow(name: str) -> None:
    """Put the course's answer under `name` in the notebook, so that later cells work.

    It earns no points, and lasts until your own cell is run again. A kit refuses.
    """
    if in_kit():
        print(_REFUSAL.format("borrow"))
        return
    name = getattr(name, "__name__", name)  # The quotes are easily forgotten.
    if (right := declared(name).stand_in) is None:
        print(f'Nothing depends on {name}, so you can skip it. solution("{name}") explains it.')
        return
    sys._getframe(1).f_globals[name] = Borrowed(name, right)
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
    student = student_of(sys._getframe(1).f_globals.get(STUDENT_ID))
    return declared(getattr(name, "__name__", name)).solution(student)
