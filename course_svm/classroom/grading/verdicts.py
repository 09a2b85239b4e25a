"""Turn a trial into points and words. No student code runs here.

Of a reply to hidden cases or hidden asserts only the verdict is kept, never its words.
"""

from collections.abc import Collection
from dataclasses import replace

from ...checking.report import Finding
from .result import Verdict
from .sandbox.kernel import Reply
from .trials import Trial, decoded


def verdict_on(trial: Trial, broken: Collection[str]) -> Verdict:
    """`broken` names the student's failed answers."""
    verdict = _asserted(trial)
    if trial.test.check and (verdict.passed or not trial.shown.attempted):
        report, shown = trial.report(broken), trial.shown
        verdict = Verdict(report.name, report.points, report.passed, report.attempted)
        verdict.chosen = list(report.chosen)
        if report.attempted and not report.passed:
            verdict.mistake, verdict.missed = (report.mistake or "")[:1000], list(report.missed)
            evidence = {
                "error": shown.error,
                "shapes": shown.shapes,
                "your formula": shown.formula,
                "used as": shown.use,
                **shown.given,
            }
            evidence |= {"expected": shown.expected, "yours": shown.yours}
            if not trial.call.fatal and trial.call.error:
                evidence["error"] = trial.call.error
            verdict.evidence = {label: text[:2000] for label, text in evidence.items() if text}
    verdict.source = trial.stop.definition
    return verdict


def followed_through(first: Verdict, again: Trial, replaced: list[str]) -> Verdict:
    """The better of the `first` verdict and that on the trial with right answers `replaced`."""
    verdict = verdict_on(again, ())
    if verdict.points < first.points or not verdict.attempted:
        return first
    check = again.test.check
    # That process held right answers, so only the instructor's own words are passed on.
    if not verdict.passed and not (check and check.visible.is_known(verdict.mistake)):
        verdict.mistake = "This answer has a mistake of its own, apart from those that it calls."
    return replace(verdict, evidence={}, followed=replaced)


def point_at_lines(verdict: Verdict, search: Reply) -> None:
    if isinstance(finding := decoded(search), Finding) and finding.code:
        verdict.mistake = f"{verdict.mistake} {finding.note}".strip()
        listing = "\n".join(line for line, _ in finding.listing())
        verdict.evidence = {"your code": listing, **verdict.evidence}


def _asserted(trial: Trial) -> Verdict:
    """Plain test code: no error earns all points, or its last value if that is partial credit."""
    name, most, visible = trial.test.name, trial.test.points, trial.asserts
    if visible.error:
        return Verdict(name, 0.0, False, True, "A test failed.", evidence={"error": visible.error})
    last = trial.hidden_asserts or visible
    if last.error:
        return Verdict(name, 0.0, False, mistake="A hidden test failed.")
    try:
        points = round(float(last.value.removeprefix("np.float64(").removesuffix(")")), 2)
    except ValueError:
        points = most
    if 0 <= points < most:
        return Verdict(name, points, False, mistake="The tests gave partial credit.")
    return Verdict(name, most, True)
