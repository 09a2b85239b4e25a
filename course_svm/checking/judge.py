"""The half of the engine that decides a score. It runs none of the student's code."""

from collections.abc import Collection
from typing import Any

import numpy as np

from . import diagnose, shown
from .arguments import realised
from .chains import verdict as chains
from .chains.chain import Chain
from .pencil import graded
from .recording import Case, Recording
from .report import Report
from .run import Attempt, Outcome
from .values import arranged_like, parts
from .witnesses import Witness


def judge(recording: Recording, attempt: Attempt, broken: Collection[str] = ()) -> Report:
    """Score an attempt at `recording.inputs`. `broken` names the student's failed answers."""
    with np.errstate(all="ignore"):
        facts = _verdict(recording, attempt, broken)
    return Report(recording.name, recording.points, bool(recording.hidden), **facts)


def _verdict(recording: Recording, attempt: Attempt, broken: Collection[str]) -> dict[str, Any]:
    if attempt.failure or len(attempt.outcomes) != len(recording.cases):
        return {"mistake": attempt.failure or "Your function did not answer every case."}
    if recording.chain:
        return _chain_verdict(recording.chain, attempt.outcomes[0])
    if recording.paper:
        return graded.verdict(recording.paper, attempt.outcomes[0])
    results = dict(zip(recording.cases, attempt.outcomes))
    failed = [case for case, outcome in results.items() if not case.passes(outcome)]
    groups = recording.hidden or {"": recording.visible}
    missed = tuple(kind for kind, group in groups.items() if any(c in failed for c in group))
    if not missed:
        return {"score": 1.0, "remark": _remark(results)}

    earlier = [name for name in broken if name in attempt.uses and name != recording.name]
    if not earlier and all(outcome.error == "NotImplementedError" for outcome in attempt.outcomes):
        return {"attempted": False}
    seen = [case for case in failed if case in recording.visible]
    case = diagnose.most_telling(seen or failed, results)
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
    facts: dict[str, Any] = {"score": 1 - len(missed) / len(groups), "mistake": mistake}
    if seen and outcome.error:
        facts["error"] = outcome.shown_error
        facts["shapes"] = outcome.shapes
    if recording.hidden:
        return facts | {"missed": missed}
    return facts | _evidence(recording, case, outcome, failed)


def _chain_verdict(chain: Chain, outcome: Outcome) -> dict[str, Any]:
    if outcome.error == "NotImplementedError":
        return {"attempted": False}
    if outcome.error:
        mistake = f"Your derivation stopped with `{outcome.error}`. {chains.NOTATION}"
        return {"mistake": mistake, "error": outcome.shown_error}
    if outcome.unusable:
        return {"mistake": outcome.unusable}
    return chains.verdict(chain, outcome.derivation) | {"printed": outcome.printed}


def _remark(results: dict[Case, Outcome]) -> str:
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
                    "accepted, but will trip up your own code: `np.ravel` unwraps it."
                )
    return ""


def _evidence(
    recording: Recording, case: Case, outcome: Outcome, failed: list[Case]
) -> dict[str, Any]:
    """The failing visible case, for the student to debug with."""
    expected, yours = shown.results(case.expected)[0], "no result"
    if outcome.value is not None:
        expected, yours = shown.results(case.expected, arranged_like(outcome.value, case.expected))
    if isinstance(case.comparisons[0], Witness):
        expected = ""  # finding one is the exercise
    which = "smallest" if case is min(failed, key=diagnose.size) else "most telling"
    return {
        "inputs": tuple(map(realised, case.arguments)),
        "given": shown.arguments(recording.parameters, case.arguments),
        "expected": expected,
        "yours": yours,
        "formula": outcome.formula,
        "printed": outcome.printed,
        "remark": f"{len(failed)} of {len(recording.visible)} visible cases fail. The {which}:",
    }
