"""What a student sees when she interrupts a check: her own line, not the engine's traceback."""

import textwrap
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..checking.report import Report
from ..checking.run import Interrupted, Reply
from ..tasks.task import Key

MOST_PRINTED = 5  # lines. A traceback cannot fold them away, and an endless loop prints many.


def run_for_student(answer: Any, key: Key, offer: Callable[[], str]) -> Reply:
    """The reply to the key's prompt, with an interrupt explained.

    It is raised again, so that Run All still stops.
    """
    try:
        return key.prompt.collect(answer)
    except Interrupted as stopped:
        text = f"{_report(stopped, key)}\n{offer().replace('`', '')}".strip()
    interrupt = KeyboardInterrupt(text)
    vars(interrupt)["_render_traceback_"] = text.splitlines  # IPython shows this and no more.
    raise interrupt


def _report(stopped: Interrupted, key: Key) -> Report:
    where = f" in the line `{stopped.outcome.line}`" if stopped.outcome.line else ""
    mistake = (
        f"It was interrupted{where}. If it is in a loop that never ends, look at what should "
        "change in each iteration, and at the condition that should stop it."
    )
    mistake = textwrap.fill(mistake, 80)  # A traceback's lines are cut in the middle of a word.
    report = Report(key.name, key.points, hidden=False, mistake=mistake)
    if (given := key.shown(stopped.case)) is None:
        return report
    lines = stopped.outcome.printed.splitlines()
    printed = "\n".join([*lines[:MOST_PRINTED], *(["…"] if lines[MOST_PRINTED:] else [])])
    return replace(report, given=given, printed=printed)
