"""What a student sees when she interrupts a check: her own line, not the engine's traceback."""

import textwrap
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..tasks.function import shown
from ..tasks.function.recording import Recording
from ..tasks.function.run import Attempt, Interrupted, run
from .report import Report


def run_for_student(answer: Any, recording: Recording, offer: Callable[[], str]) -> Attempt:
    """`run`, with an interrupt explained. It is raised again, so that Run All still stops."""
    try:
        return run(answer, recording.inputs, recording.allowed)
    except Interrupted as stopped:
        text = f"{_report(stopped, recording)}\n{offer().replace('`', '')}".strip()
    interrupt = KeyboardInterrupt(text)
    vars(interrupt)["_render_traceback_"] = text.splitlines  # IPython shows this and no more.
    raise interrupt


def _report(stopped: Interrupted, recording: Recording) -> Report:
    where = f" in the line `{stopped.outcome.line}`" if stopped.outcome.line else ""
    mistake = (
        f"You interrupted it{where}. If it is in a loop that never ends, look at what should "
        "change in each iteration, and at the condition that should stop it."
    )
    mistake = textwrap.fill(mistake, 80)  # A traceback's lines are cut in the middle of a word.
    report = Report(recording.name, recording.points, hidden=False, mistake=mistake)
    if not any(stopped.case is case.arguments for case in recording.visible):
        return report
    given = shown.arguments(recording.parameters, stopped.case)
    return replace(report, given=given, printed=stopped.outcome.printed)
