"""The capstone: from a raw table to a tested classifier, with scikit-learn and without it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from course_svm import Close, Exercise, Mistake

from .._types import Array
from . import cases
from .references import (
    grid_errors,
    library_scores,
    own_scores,
    predict_held_out,
    split,
    split_rows,
    svc,
    validation_errors,
)


def _standardized(X: Array, by: Array) -> Array:
    return (X - by.mean(axis=0)) / by.std(axis=0)


def _scores_with(**settings: Any) -> Callable[..., Array]:
    def scores(X: Array, y: Array, X_new: Array, C: float, gamma: float) -> Array:
        changed: dict[str, Any] = {"C": C, "gamma": gamma} | settings
        return svc(**changed).fit(X, y).decision_function(X_new)

    return scores


def _scores_after(prepare: Callable[[Array, Array], tuple[Array, Array]]) -> Callable[..., Array]:
    def scores(X: Array, y: Array, X_new: Array, C: float, gamma: float) -> Array:
        X, X_new = prepare(X, X_new)
        return _scores_with(scale=False)(X, y, X_new, C, gamma)

    return scores


def _scoring(reference: Callable[..., Array], points: int, scikit_learn: bool) -> Exercise:
    """Both ways to compute the scores have the same cases and mistakes."""
    kinds = {
        "a rare class and a small C": lambda rng: cases.to_score(rng, 8, 0.5),
        "a rare class and a large C": lambda rng: cases.to_score(rng, 12, 5),
    }
    mistakes = [
        Mistake(_scores_with(scale=False), "The features are not standardised."),
        Mistake(
            _scores_after(lambda X, Z: (_standardized(X, X), _standardized(Z, Z))),
            "The new rows are standardised with their own mean and standard deviation. Use those "
            "of the training rows.",
        ),
        Mistake(
            _scores_after(lambda X, Z: (_standardized(X, X), Z)),
            "The training rows are standardised, but the new rows are not.",
        ),
        Mistake(
            _scores_with(class_weight=None),
            "Both classes have the same C. The rare class needs the larger weight.",
        ),
        Mistake(_scores_with(gamma="scale"), "Your kernel does not use the given `gamma`."),
        Mistake(
            lambda *case: np.sign(library_scores(*case)),
            "You return predicted labels. The task asks for the scores.",
        ),
    ]
    visible, compare = cases.Drawn(*kinds.values()), Close(atol=0.02)
    return Exercise(reference, points, visible, kinds, mistakes, compare, scikit_learn=scikit_learn)


_SPLITS = {
    "equal classes": lambda rng: cases.to_split(rng, 8),
    "a rare class": lambda rng: cases.to_split(rng, 4),
}
SPLIT_ROWS = Exercise(
    split_rows,
    points=1,
    visible=cases.Drawn(*_SPLITS.values()),
    hidden=_SPLITS,
    mistakes=[
        Mistake(
            lambda X, y, seed: split(X, y, seed, stratify=None),
            "Your split is not stratified, so a part may get too few rows of the rare class.",
        ),
        Mistake(
            lambda X, y, seed: split(X, y, seed, test_size=0.75),
            "Three quarters of the rows are held out. The test set is the smaller part.",
        ),
    ],
    scikit_learn=True,
)

_GRIDS = {
    "a square grid": lambda rng: cases.to_validate(rng, [0.5, 20], [0.05, 1]),
    "one value of gamma": lambda rng: cases.to_validate(rng, [1, 30], [0.3]),
}
VALIDATION_ERRORS = Exercise(
    validation_errors,
    points=3,
    visible=cases.Drawn(*_GRIDS.values()),
    hidden=_GRIDS,
    mistakes=[
        Mistake(
            lambda *case: 1 - validation_errors(*case),
            "These are balanced accuracies. The task asks for errors.",
        ),
        Mistake(
            lambda *case: grid_errors(svc(), *case, scoring="accuracy"),
            "These are plain error rates, which is the search's default. They give the rare class "
            "too little weight: choose another `scoring`.",
        ),
        Mistake(
            lambda *case: grid_errors(svc(class_weight=None), *case),
            "The model in your search has no class weights.",
        ),
        Mistake(
            lambda X, *rest: grid_errors(svc(scale=False), _standardized(X, X), *rest),
            "You standardise before the search, so each validation fold has influenced the "
            "scaling. Put the scaler inside the pipeline.",
        ),
    ],
    scikit_learn=True,
)

_TABLES = {"a feature in other units": cases.in_other_units, "a rare class": cases.rare_and_hard}
PREDICT_HELD_OUT = Exercise(
    predict_held_out,
    points=4,
    visible=cases.Drawn(*_TABLES.values()),
    hidden=_TABLES,
    mistakes=[
        Mistake(
            lambda X, y, X_new: svc(scale=False, C=1000).fit(X, y).predict(X_new),
            "Your balanced error is too high when one feature has much larger values than the "
            "others. Are the features standardised?",
        ),
        Mistake(
            lambda X, y, X_new: svc(class_weight=None).fit(X, y).predict(X_new),
            "Your balanced error is too high when the positive class is rare and hard to "
            "recognise. Does the SVM weight the classes, and does the search use the balanced "
            "error?",
        ),
        Mistake(
            lambda X, y, X_new: library_scores(X, y, X_new, 1, 0.1),
            "The task asks for a label, +1 or −1, for each new row. Do you return scores?",
        ),
    ],
    compare=cases.held_out,
    scikit_learn=True,
)

TASKS = [
    SPLIT_ROWS,
    _scoring(library_scores, points=2, scikit_learn=True),
    VALIDATION_ERRORS,
    _scoring(own_scores, points=5, scikit_learn=False),
    PREDICT_HELD_OUT,
]
