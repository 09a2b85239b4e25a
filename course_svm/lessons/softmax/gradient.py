"""Lesson 7: the gradient of the softmax loss."""

import numpy as np

from course_svm import Exercise, Mistake

from ...steps.softmax import softmax, softmax_gradient
from .shared import HIDDEN_MODELS, MODELS, OVERFLOW, from_score_slopes, gradient_mistakes, unshifted

SOFTMAX_GRADIENT = Exercise(
    softmax_gradient,
    points=3,
    visible=MODELS,
    hidden=HIDDEN_MODELS,
    mistakes=[
        *gradient_mistakes(softmax_gradient),
        Mistake(
            from_score_slopes(lambda scores, truth: softmax(scores)),
            "Your gradient does not use the labels. The true class's score appears in the loss a "
            "second time, outside the logarithm.",
        ),
        Mistake(
            from_score_slopes(lambda scores, truth: truth * (softmax(scores) - 1)),
            "Each example changes only its own class's row. The other classes' scores are in "
            "the loss too, through the denominator.",
        ),
        Mistake(from_score_slopes(lambda scores, truth: unshifted(scores) - truth), OVERFLOW),
        Mistake(
            from_score_slopes(lambda scores, truth: scores - truth),
            "You use the scores where the formula has the probabilities.",
        ),
        Mistake(
            from_score_slopes(lambda scores, truth: softmax(scores) - truth.max(axis=0)),
            "Indexing with `[:, y]` changes every label's column in every row. Each row has just "
            "one true class.",
        ),
        Mistake(
            from_score_slopes(lambda scores, truth: softmax(scores) - (2 * truth - 1)),
            "You subtract lesson 6's ±1 targets. The bracket [y = j] is 1 or 0.",
        ),
        Mistake(
            lambda W, X, y, lam: (softmax(X @ W.T) - np.eye(y.max() + 1)[y]).T @ X + 2 * lam * W,
            "You count the classes from `y`, but a class may have no example. W has a row for "
            "each.",
        ),
    ],
)
