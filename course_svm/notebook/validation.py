"""nbgrader's Validate button, which runs the saved notebook in a kernel of its own.

It shows only errors, and its server answers nobody until the last cell has run. So in that kernel
a check that fails raises its report, and a cell that does not end is stopped.
"""

import _thread
import os
import sys
import threading
import time
from dataclasses import replace
from typing import Any

from ..checking.report import Report
from .redefinitions import running_shell

SECONDS = 10  # of CPU time, for one cell
SECONDS_AFTER_A_STOP = 2  # Later cells often call the answer that did not end.
_WAITING = 2.5  # times as long by the clock, on a busy computer. nbgrader itself waits 30 seconds.


def is_validating() -> bool:
    return os.environ.get("NBGRADER_VALIDATING") == "1"


class CheckFailed(AssertionError):
    """A failed check. IPython shows its report, and no traceback."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


def validated(report: Report) -> Report:
    """The report, except that under Validate a failure is raised."""
    if is_validating() and not report.passed:
        raise CheckFailed(str(replace(report, offer="")))
    return report


class _Clock:
    """Interrupts each cell that takes too long, and says so in its output."""

    def __init__(self) -> None:
        self.seconds = SECONDS
        self.cell_ended = threading.Event()
        self.has_rung = False

    def start(self, _cell: Any) -> None:
        self.cell_ended, self.has_rung = threading.Event(), False
        threading.Thread(target=self._watch, args=[self.cell_ended], daemon=True).start()

    def _watch(self, cell_ended: threading.Event) -> None:
        working = time.process_time() + self.seconds
        waiting = time.monotonic() + self.seconds * _WAITING
        while not cell_ended.wait(0.2):
            if time.process_time() > working or time.monotonic() > waiting:
                self.has_rung = True
                _thread.interrupt_main()
                return

    def stop(self, _result: Any) -> None:
        self.cell_ended.set()
        if self.has_rung:
            print(
                f"Validate stopped this cell, which took more than {self.seconds} seconds. If it "
                "is only slow, run it in the notebook to see its result.",
                file=sys.stderr,
            )
            self.seconds = SECONDS_AFTER_A_STOP


if is_validating() and (_shell := running_shell()):
    _clock = _Clock()
    _shell.events.register("pre_run_cell", _clock.start)
    _shell.events.register("post_run_cell", _clock.stop)
