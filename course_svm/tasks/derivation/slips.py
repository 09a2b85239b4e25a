"""Whether a line is right, and if not, which small slip explains it.

A wrong line is fitted as a combination of the right line's terms. The coefficients name the slip,
however the line was written.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...checking.values import Array
from .chain import Target
from .letters import ALL_POSITIVE
from .rules import Relation

_LABELS = "It would be right if every yₜ were 1: a factor yₜ is missing, or in the wrong place."
_TERM = {
    -1.0: "A term {} has the wrong sign.",
    2.0: "A term {} is twice as large as it should be. Was a ½ dropped?",
    0.5: "A term {} is half as large as it should be. Is there a ½ too many, or a 2 missing?",
    -2.0: "A term {} has the wrong sign and twice the right size. Was a ½ dropped?",
    -0.5: "A term {} has the wrong sign and half the right size.",
    0.0: "A term {} is missing.",
}
_FACTOR = "A term {} has the wrong factor. Note that Python reads `a / b * c` as `(a / b) * c`."
_ONE_SET = slice(-1, None)
_FACTOR_OF_2 = "One term is off by a factor of 2. Was a ½ dropped, or the 2 from the square?"
_RELATIVE = {
    -1.0: "A sign is wrong. Take care when a term crosses to the other side.",
    2.0: _FACTOR_OF_2,
    0.5: _FACTOR_OF_2,
}


@dataclass(frozen=True)
class Diagnosis:
    """What is wrong. After a `small` slip, later lines can earn follow-through credit."""

    text: str
    small: bool = True


def equal(yours: Array, right: Array) -> bool:
    return yours.shape == right.shape and bool(np.all(np.abs(yours - right) < 1e-7))


def equivalent(yours: Relation, right: Relation) -> bool:
    """Whether one is the other times a factor that holds no unknown, positive for an inequality."""
    a, b = yours.values, right.values
    if yours.equation != right.equation or a.shape != b.shape:
        return False
    factor = np.sum(a * b, axis=1, keepdims=True) / np.sum(b**2, axis=1, keepdims=True)
    allowed = np.abs(factor) > 1e-9 if right.equation else factor > 1e-9
    return bool(allowed.all()) and equal(a / factor, b)


def same_set(yours: Sequence[Relation], right: Sequence[Relation]) -> bool:
    return not unmatched(yours, right) and not unmatched(right, yours)


def unmatched(these: Sequence[Relation], those: Sequence[Relation]) -> list[int]:
    return [k for k, this in enumerate(these) if not any(equivalent(this, t) for t in those)]


def in_formula(yours: Array, target: Target) -> Diagnosis | None:
    if slip := _in_shape(yours, target.total):
        return slip
    if equal(yours[ALL_POSITIVE], target.total[ALL_POSITIVE]):
        return Diagnosis(_LABELS)
    if (weights := _fitted(yours, target)) is None:
        return _in_factor(yours, target)
    if len(weights) > 1 and np.all(weights == -1):
        return Diagnosis("The whole line has the wrong sign.")
    return _in_terms(weights, target)


def in_relation(yours: Relation, target: Target) -> Diagnosis | None:
    equation, values = yours
    if slip := _in_shape(values, target.total):
        return slip
    if equivalent(Relation(True, values), Relation(True, target.total)):
        if equation == target.equation:
            return Diagnosis("An inequality points the wrong way: check its sign.")
        return Diagnosis("An equation and an inequality are confused.")
    positive = slice(ALL_POSITIVE, ALL_POSITIVE + 1)
    right = Relation(target.equation, target.total[positive])
    if equivalent(Relation(equation, values[positive]), right):
        return Diagnosis(_LABELS)
    # A relation's free factor may depend on the data, so it is fitted in one data set.
    if (weights := _fitted(values, target, _ONE_SET)) is None:
        return None
    weights = (weights / weights[np.argmax(np.abs(weights) > 1e-6)]).round(4)
    wrong = set(weights) - {1.0}
    if len(wrong) == 1 and (text := _RELATIVE.get(wrong.pop())):
        return Diagnosis(text)
    return _in_terms(weights, target)


def in_constraints(yours: Sequence[Relation], targets: Sequence[Target]) -> Diagnosis | None:
    right = [target.relation for target in targets]
    extra, missing = unmatched(yours, right), unmatched(right, yours)
    if not extra:
        what = "an equation" if targets[missing[0]].equation else "an inequality"
        return Diagnosis(f"A constraint is missing: {what}.", small=False)
    for k in missing:
        if (slip := in_relation(yours[extra[0]], targets[k])) and slip.small:
            return Diagnosis(f"In constraint {extra[0] + 1}: {slip.text}")
    return Diagnosis(f"Constraint {extra[0] + 1} is not a constraint of this dual.", small=False)


def _in_shape(yours: Array, right: Array) -> Diagnosis | None:
    if yours.shape == right.shape or not yours.any():
        return None
    if yours.shape[-1] != right.shape[-1]:
        wanted = "vectors" if right.shape[-1] > 1 else "numbers, not vectors"
        return Diagnosis(f"This line should be about {wanted}.", small=False)
    if right.shape[2] == 1:
        return Diagnosis("An index is not summed over. Is a `Sum` missing?", small=False)
    return Diagnosis(
        "This line is about one example, so one index must stay unsummed.", small=False
    )


def _in_factor(yours: Array, target: Target) -> Diagnosis | None:
    """One term is off by a factor that depends on the data, such as C or λ."""
    weights = _fitted(yours, target, _ONE_SET)
    if weights is None or len(wrong := np.flatnonzero(weights != 1)) != 1:
        return None
    return Diagnosis(_FACTOR.format(target.descriptions[wrong[0]]), small=False)


def _fitted(yours: Array, target: Target, sets: slice = slice(None)) -> Array | None:
    """How much of each right term the line holds, if it is made of those terms alone."""
    if yours.shape != target.total.shape or not np.isfinite(yours).all() or not yours.any():
        return None
    columns, goal = target.terms[:, sets].reshape(len(target.terms), -1).T, yours[sets].ravel()
    weights = np.linalg.lstsq(columns, goal, rcond=None)[0]
    if not equal(columns @ weights, goal):
        return None
    return weights.round(6)


def _in_terms(weights: Array, target: Target) -> Diagnosis | None:
    other = "A term {} has the wrong constant factor."
    wrong = [(w, text) for w, text in zip(weights, target.descriptions) if w != 1]
    sentences = dict.fromkeys(_TERM.get(w, other).format(text) for w, text in wrong)
    missing = np.sum(weights == 0)
    small = all(w in _TERM for w, _ in wrong) and missing <= 1 and len(weights) > 2 * missing
    return Diagnosis(" ".join(list(sentences)[:2]), bool(small)) if wrong else None
