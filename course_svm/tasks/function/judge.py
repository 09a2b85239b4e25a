"""The half of the engine that decides a score. It runs none of the student's code."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ...checking import diagnose
from ...checking.report import Report
from ...checking.values import arranged_like, parts
from ..derivation.chain import Chain
from ..derivation.trees import parsed
from ..derivation.verdict import NOTATION, judged_lines, summary
from ..problem import graded
from . import shown
from .arguments import Keyword, realised
from .recording import Case, Recording
from .run import Attempt, Outcome
from .witnesses import Witness


def judge(recording: Recording, attempt: Attempt, broken: Collection[str] = ()) -> Report:
    """Score an attempt at `recording.inputs`. `broken` names the student's failed answers."""
    report = Report(recording.name, recording.points, bool(recording.hidden))
    if attempt.failure or len(attempt.outcomes) != len(recording.cases):
        mistake = attempt.failure or "Your function did not answer every case."
        return replace(report, mistake=mistake)
    with np.errstate(all="ignore"):
        if recording.chain:
            return _on_derivation(report, recording.chain, attempt.outcomes[0])
        if recording.paper:
            return _on_problem(report, recording.paper, attempt.outcomes[0])
        return _on_cases(report, recording, attempt, broken)


def _on_derivation(report: Report, chain: Chain, outcome: Outcome) -> Report:
    if outcome.unusable:
        return replace(report, mistake=outcome.unusable)
    trees = parsed(outcome.derivation)
    # The blank's `raise` may be left below her lines. It only marks where they end.
    ends_at_blank = outcome.error == "NotImplementedError"
    if ends_at_blank and not trees:
        return replace(report, attempted=False)
    stopped = bool(outcome.error) and not ends_at_blank
    steps = judged_lines(chain, trees, "Not reached." if stopped else "Not written yet.")
    report = replace(
        report,
        score=sum(step.earns_credit for step in steps) / len(steps),
        steps=steps,
        formula="\n".join(f"{step.mark} {step.name}: {step.shown}" for step in steps),
        printed=outcome.printed,
    )
    if not stopped:
        return replace(report, attempted=bool(trees), mistake=summary(steps))
    mistake = (
        f"Your derivation stopped with `{outcome.error}`. Only the lines before the error are "
        f"judged. {NOTATION}"
    )
    if any(step.status == "wrong" for step in steps):
        mistake = f"{summary(steps)} {mistake}"
    return replace(report, mistake=mistake, error=outcome.shown_error)


def _on_problem(report: Report, paper: graded.Paper, outcome: Outcome) -> Report:
    if outcome.error == "NotImplementedError":
        remark = "Fill in the dots, and delete the line with `raise`."
        return replace(report, attempted=False, remark=remark)
    if outcome.error:
        mistake = f"Your answer stopped with `{outcome.error}`."
        return replace(report, mistake=mistake, error=outcome.shown_error)
    return graded.judged(report, paper, outcome.value)


def _on_cases(
    report: Report, recording: Recording, attempt: Attempt, broken: Collection[str]
) -> Report:
    results = dict(zip(recording.cases, attempt.outcomes))
    failed = [case for case, outcome in results.items() if not case.passes(outcome)]
    groups = recording.hidden or {"": recording.visible}
    missed = tuple(kind for kind, group in groups.items() if any(c in failed for c in group))
    if not missed:
        return replace(report, score=1.0, remark=_remark_on_shape(results))

    earlier = [name for name in broken if name in attempt.uses and name != recording.name]
    if not earlier and all(outcome.error == "NotImplementedError" for outcome in attempt.outcomes):
        return replace(report, attempted=False)
    seen = [case for case in failed if case in recording.visible]
    case = diagnose.most_informative(seen or failed, results)
    outcome = results[case]
    peers = recording.visible if seen else failed
    if earlier:
        mistake = f"This answer calls `{earlier[0]}`, which does not pass: mend {earlier[0]} first."
    elif seen and (known := diagnose.known_mistake(recording, attempt.outcomes)):
        mistake = known
    else:
        mistake = diagnose.generic(
            recording, [(peer, results[peer]) for peer in peers], case, outcome
        )
    report = replace(report, score=1 - len(missed) / len(groups), mistake=mistake)
    if seen and outcome.error:
        report = replace(report, error=outcome.shown_error, shapes=outcome.shapes)
    if recording.hidden:
        return replace(report, missed=missed)
    return _with_case(report, recording, case, outcome, failed)


def _remark_on_shape(results: dict[Case, Outcome]) -> str:
    for case, outcome in results.items():
        if outcome.value is None or outcome.formula:
            continue
        for got, expected in zip(parts(outcome.value), parts(case.expected)):
            if expected.ndim == 1 and got.shape == (expected.size, 1) and expected.size > 1:
                return (
                    "You return a column of shape (n, 1) where a vector of shape (n,) is meant. "
                    "That is accepted, but in your own code a column times a vector makes an "
                    "n × n matrix without warning: `np.ravel` flattens it."
                )
            if expected.ndim == 1 and got.shape == (1, expected.size) and expected.size > 1:
                return (
                    "Your vector is wrapped in a row or a tuple, so its `len` is 1. That is "
                    "accepted, but will cause errors in your own code: `np.ravel` unwraps it."
                )
    return ""


def _with_case(
    report: Report, recording: Recording, case: Case, outcome: Outcome, failed: list[Case]
) -> Report:
    """The report with a failing visible case, for the student to debug with."""
    expected, yours = shown.results(case.expected)[0], "no result"
    if outcome.value is not None:
        expected, yours = shown.results(case.expected, arranged_like(outcome.value, case.expected))
    if isinstance(case.comparisons[0], Witness):
        expected = ""  # finding one is the exercise
    which = "smallest" if case is min(failed, key=diagnose.size) else "most informative"
    return replace(
        report,
        inputs=tuple(realised(a) for a in case.arguments if not isinstance(a, Keyword)),
        given=shown.arguments(recording.parameters, case.arguments),
        expected=expected,
        yours=yours,
        formula=outcome.formula,
        printed=outcome.printed,
        remark=f"{len(failed)} of {len(recording.visible)} visible cases fail. The {which}:",
    )
