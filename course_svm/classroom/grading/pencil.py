"""What grading says about pencil problems and the ids typed for them. It changes no score."""

from collections.abc import Sequence

from ...checking.report import Report
from ...tasks.variants import EXAMPLE, OUTSIDE_KIT, SAMPLE
from .result import ID, Result
from .trials import Trial


def explain(result: Result, trials: Sequence[Trial]) -> None:
    """Add her variant to the feedback on lost points, and flag what is odd in one hand-in."""
    assert result.verdicts is not None
    note_ids(result, [trial.report() for trial in trials])
    for trial in trials:
        verdict, student = result.verdicts[trial.test.grade_id], trial.report().student
        check = trial.test.check
        if not (check and check.full.has_variants):
            continue
        if student and verdict.attempted:
            verdict.results, verdict.expected = check.full.results(trial.attempt)
        if student and not verdict.passed:
            verdict.evidence |= check.full.variant_of(student)


def note_ids(result: Result, reports: Sequence[Report]) -> None:
    """Keep the ids of one hand-in, and flag what is wrong with them."""
    typed = {report.student for report in reports if report.student is not None}
    result.typed_ids = sorted(typed - {""})
    if "" in typed:
        result.doubt(ID, "The student id is missing, so pencil problems could not be judged.")
    if EXAMPLE in typed:
        result.doubt(ID, f"Its id is `{EXAMPLE}`, whose answers are in the solutions.")
    if SAMPLE in typed:
        result.doubt(ID, f"Its id is `{SAMPLE}`, as in the notebook's instructions.")
    if len(result.typed_ids) > 1:
        quoted = ", ".join(f"`{each}`" for each in result.typed_ids)
        result.doubt(ID, f"Its problems use several ids: {quoted}.")
    if elsewhere := [report.name for report in reports if report.remark == OUTSIDE_KIT]:
        result.doubt(ID, f"{', '.join(elsewhere)}: {OUTSIDE_KIT}")
