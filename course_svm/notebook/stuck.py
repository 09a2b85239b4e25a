"""`borrow` and `solution`, for a student who is stuck in practice."""

import copy
import sys
from typing import TYPE_CHECKING

from ..cells import STILL_BORROWED
from ..tasks.closed_book import in_kit
from ..tasks.page import Page
from ..tasks.variants import STUDENT_ID, student_of
from .pencil import last_variant
from .redefinitions import running_cell
from .references import Borrowed, Namespace, declared

if TYPE_CHECKING:
    from ..tasks.worked import Worked

_REFUSAL = (
    "{} is not available here. This assignment is graded, so its closed-book kit holds no "
    "answers. Open the hints under the task, or ask your instructor."
)


def offer(name: str) -> str:
    """What a failing report says to a student who is stuck."""
    return "" if in_kit() else declared(name).offer()


def still_borrowed(namespace: Namespace) -> str:
    """A reminder of the notebook's borrowed answers, or "". `progress` reads it from outputs."""
    names = [name for name, value in list(namespace.items()) if isinstance(value, Borrowed)]
    return f"{STILL_BORROWED} {', '.join(names)}." if names else ""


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
    namespace = sys._getframe(1).f_globals
    others = still_borrowed(namespace)
    namespace[name] = Borrowed(name, right)
    print(
        f"{name} is borrowed: later checks and figures now use the course's answer.\n"
        "Go on below its check. Your code is unchanged. When you return to it, delete this cell "
        f"and run your own again.\n{others}".strip()
    )


def solution(name: str) -> "Worked | Page | None":
    """The worked answer with its reasoning, which a notebook also shows. A kit refuses.

    For a problem, it solves the variant that `problem` showed last, or else that of your id.

    >>> solution("signed_gram").code.splitlines()[-1]
    '    return np.outer(y, y) * K'
    """
    if in_kit():
        print(_REFUSAL.format("solution"))
        return None
    namespace, name = sys._getframe(1).f_globals, getattr(name, "__name__", name)
    student = student_of(namespace.get(STUDENT_ID))
    found = last_variant(name, namespace) or declared(name).solution(student)
    if (cell := running_cell()) is None:
        return found
    from IPython.display import display

    display(found)
    returned = copy.copy(found)  # As this cell's last value, it is not shown a second time.
    vars(returned)["_ipython_display_"] = lambda: running_cell() == cell or display(found)
    return returned
