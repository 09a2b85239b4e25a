"""`check` and `solved`."""

import sys
from dataclasses import replace
from typing import Any

from ..checking.report import Finding, Report
from ..checking.run import Reply
from ..tasks.closed_book import in_kit
from ..wording import as_code, in_words
from . import redefinitions
from .causes import Checked
from .references import Borrowed, confirming, lookup
from .stuck import offer, still_borrowed
from .validation import is_validating, validated


def check(name: str, answer: Any, *, hidden: bool = False) -> Report:
    """Judge `answer` as the exercise `name`. A bad answer is reported, and only Validate raises it.

    With `hidden=True` it is judged on the cases that decide the grade, drawn from the seed in the
    environment variable COURSE_SVM_SEED, or 0.

    >>> report = check("gram_matrix", print)
    >>> report.passed, report.points, report.mistake
    (False, 0.0, 'Your function returned None. Is a `return` missing?')
    """
    return validated(_report(name, answer, hidden))


def _report(name: str, answer: Any, hidden: bool) -> Report:
    if isinstance(answer, Borrowed):
        remark = (
            "This is the course's answer, so later checks and figures work, but it earns no "
            "points. To return to your own answer, run its cell again."
        )
        return Report(name, lookup(name, hidden)[0].points, hidden, borrowed=True, remark=remark)
    if why := redefinitions.outdated(answer):
        return Report(name, lookup(name, hidden)[0].points, hidden, mistake=why)
    checked = Checked(name, answer, hidden)
    report = checked.report if checked.report.passed else _explained(checked)
    return replace(report, offer=f"{report.offer}\n{still_borrowed(checked.namespace)}".strip())


def _explained(checked: Checked) -> Report:
    """A failure with its cause and an offer of help. The score is that of the notebook as it is."""
    causes, stuck_on = checked.causes(), checked.name
    if causes.own is None:
        report, stuck_on = _inherited_failure(checked, causes.earlier), causes.earlier[0]
    else:
        report = _own_failure(causes.own)
        if causes.earlier:
            also = (
                f"This answer also {_calls(causes.earlier)}. That is not the only cause: for this "
                "report, the course's answer was used in place of yours."
            )
            report = _with_remark(report, also)
    if not checked.hidden:
        report = replace(report, offer=offer(stuck_on))
    return replace(report, score=checked.report.score, missed=checked.report.missed)


def _inherited_failure(checked: Checked, earlier: list[str]) -> Report:
    mistake = f"This answer {_calls(earlier)}: mend {in_words(earlier)} first."
    if in_kit():  # It has no right answer to put in that place, so it cannot say more.
        return replace(checked.report, mistake=mistake, attempted=True)
    remark = "With the course's answer in that place, this one passes. So leave it as it is."
    return Report(checked.name, checked.key.points, checked.hidden, mistake=mistake, remark=remark)


def _calls(broken: list[str]) -> str:
    verb = "does" if len(broken) == 1 else "do"
    return f"calls {as_code(broken)}, which {verb} not pass"


def _own_failure(checked: Checked) -> Report:
    report = checked.report
    if not report.attempted:
        similar = redefinitions.misspelt(checked.name, checked.namespace)
        return replace(report, mistake=similar or report.mistake)
    if other := checked.unseen_cause():
        remark = (
            f"Your `{other}` passes its own check, but this answer passes with the course's "
            f"`{other}` in its place. So look at what yours returns here, and at its type."
        )
        return _with_remark(report, remark)
    if is_validating():  # The search for the line takes too long there.
        return report
    with checked.conditions():
        return replace(report, finding=suspect(checked.name, checked.answer, checked.reply))


def _with_remark(report: Report, remark: str) -> Report:
    return replace(report, remark=f"{remark} {report.remark}".strip())


def suspect(name: str, answer: Any, reply: Reply) -> Finding:
    """The lines that seem to hold the slip in `answer`, from its `reply` to the visible cases."""
    key, names = lookup(name, hidden=False)
    return key.locate(answer, reply, lambda: confirming(name), names)


def solved(*names: str) -> bool:
    """Whether the notebook's functions of these names pass or are borrowed; if not, say why."""
    if is_validating():  # It shows no figures.
        return False
    namespace = sys._getframe(1).f_globals
    undefined, notes, causes = [], [], []
    for name in names:
        answer = namespace.get(name)
        if answer is None:
            lookup(name, hidden=False)  # It raises if no exercise has this name.
            undefined.append(name)
        elif why := redefinitions.outdated(answer):
            notes.append(why)
        elif not isinstance(answer, Borrowed) and not (checked := Checked(name, answer)).report:
            found = checked.causes()
            causes += found.earlier if found.own is None else [*found.earlier, name]
    if undefined:
        print(
            f"This kernel has not run the code of {in_words(undefined)}. Choose Run > Run All "
            "Above Selected Cell, then run this cell again to see this."
        )
    elif notes:
        print(*notes, sep="\n")
    elif causes:
        print(f"Solve {in_words(dict.fromkeys(causes))} to see this.")
        if not in_kit():
            calls = "; ".join(f'borrow("{cause}")' for cause in dict.fromkeys(causes))
            print(f"To go on for now, run in a new cell: from course_svm import borrow; {calls}")
    return not (undefined or notes or causes)
