"""The score and the report for a reply to cases. None of the student's code runs here."""

from collections.abc import Collection
from dataclasses import replace

from ...checking.report import Report
from ...checking.run import Outcome, Reply
from ...checking.values import arranged_like, parts
from . import diagnose, shown
from .arguments import Keyword, Usage, realised, usage_of
from .recording import Case, Recording
from .validity import Labels, Witness


def judged(report: Report, recording: Recording, attempt: Reply, broken: Collection[str]) -> Report:
    """The blank `report`, filled in. `broken` names the student's failed answers."""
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
    elif case.stops_in_use(outcome):
        mistake = (
            f"The code that uses your answer stopped with `{outcome.error}`. Compare what it "
            "calls with the names and parameters that you have, and with what each part returns."
        )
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
    if all(isinstance(case.comparisons[0], Labels) for case in results):
        return "Your predictions have the right form. Their accuracy is judged only in grading."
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
    usage = usage_of(case.arguments)
    which = "smallest" if case is min(failed, key=diagnose.size) else "most informative"
    return replace(
        report,
        inputs=tuple(realised(a) for a in case.arguments if not isinstance(a, Keyword | Usage)),
        use=usage.use.shown if usage and usage.use else "",
        given=shown.arguments(recording.parameters, case.arguments),
        expected=expected,
        yours=yours,
        formula=outcome.formula,
        printed=outcome.printed,
        remark=f"{len(failed)} of {len(recording.visible)} visible cases fail. The {which}:",
    )
