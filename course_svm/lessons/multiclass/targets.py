"""Lesson 6: the targets of each binary SVM."""

import numpy as np
from numpy.random import Generator

from course_svm import AsSet, Exercise, Mistake

from ...steps import multiclass
from .._types import Arguments, Array
from .shared import class_labels, labelled, targets


def _single_labels(rng: Generator, absent: int) -> Arguments:
    classes = class_labels(rng, 4)
    return labelled(rng, 7, classes[absent:]), classes


def _label_sets(rng: Generator) -> Arguments:
    classes = class_labels(rng, 4)
    sizes = rng.permutation([0, 1, 2, 2, 3])
    return [set(rng.permutation(classes)[:size].tolist()) for size in sizes], classes


OVA_TARGETS = Exercise(
    targets,
    points=2,
    visible=[
        (np.array([0, 2, 1, 0]), np.array([0, 1, 2])),
        (np.array([7, 3]), np.array([7, 5, 3])),
        ([{0, 2}, set(), {1}], np.array([0, 1, 2])),
    ],
    hidden={
        "classes in no particular order": lambda rng: _single_labels(rng, 0),
        "a class without examples": lambda rng: _single_labels(rng, 1),
        "sets of labels": _label_sets,
    },
    mistakes=[
        Mistake(
            lambda y, classes: targets(y, classes) > 0,
            "Your targets are 1 and 0. An SVM needs −1 for the rest: a label of 0 would remove an "
            "example from the sums.",
        ),
        Mistake(
            lambda y, classes: targets(y, classes).T,
            "You have a row for each class. The task has a row for each example.",
        ),
        Mistake(
            lambda y, classes: targets(y, np.arange(len(classes))),
            "You compare labels with column numbers. Column t belongs to the label `classes[t]`.",
        ),
        Mistake(
            lambda y, classes: targets(y, np.sort(classes)),
            "You sort the classes. The columns follow `classes` in the order given.",
        ),
        Mistake(
            lambda y, classes: np.where(np.array(y)[:, None] == classes, 1, -1),
            "Single labels work, but a set never equals a label. For a set, the question is "
            "whether the class is one of its members.",
        ),
        Mistake(
            lambda y, classes: [[1 if t in entry else -1 for t in classes] for entry in y],
            "Sets work, but you look inside a single label too. A NumPy integer is not an `int`, "
            "so test whether an entry is a set.",
        ),
        Mistake(
            lambda y, classes: targets([{entry} for entry in y], classes),
            "Single labels work, but you wrap a set in another set. Test whether each entry of `y` "
            "is a set, not whether `y` itself is one.",
        ),
    ],
)


def _pair(rng: Generator, order: int) -> Arguments:
    classes = class_labels(rng, 4)
    return labelled(rng, 10, classes), *np.sort(classes[:2])[::order]


def _kept(y: Array, s: int, t: int) -> Array:
    return multiclass.ovo_targets(y, s, t)[0]


def _relabelled_in_turn(y: Array, s: int, t: int) -> tuple[Array, Array]:
    signs = y[_kept(y, s, t)]
    signs[signs == s] = 1
    signs[signs == t] = -1
    return _kept(y, s, t), signs


OVO_TARGETS = Exercise(
    multiclass.ovo_targets,
    points=1,
    visible=[(np.array([1, 0, 2, 0]), 0, 1), (np.array([5, 3, 8, 8, 3]), 8, 3)],
    hidden={
        "s smaller than t": lambda rng: _pair(rng, 1),
        "s larger than t": lambda rng: _pair(rng, -1),
        "the labels 0 and 1": lambda rng: [
            (labelled(rng, 8, np.arange(3)), s, t) for s, t in [(0, 1), (1, 0), (1, 2)]
        ],
    },
    compare=AsSet(),
    mistakes=[
        Mistake(
            lambda y, s, t: (np.arange(len(y)), np.where(y == s, 1, -1)),
            "Everything outside class s is a negative, which is one versus all. Here the other "
            "classes are left out.",
        ),
        Mistake(
            lambda y, s, t: multiclass.ovo_targets(y, t, s),
            "Your signs are reversed: s is the positive class.",
        ),
        Mistake(
            lambda y, s, t: multiclass.ovo_targets(y, min(s, t), max(s, t)),
            "You make the smaller label positive. It is s, whichever is smaller.",
        ),
        Mistake(
            lambda y, s, t: (_kept(y, s, t), y[_kept(y, s, t)]),
            "The rows are right, but they still have their class labels. An SVM needs ±1.",
        ),
        Mistake(
            lambda y, s, t: (_kept(y, s, t), np.where(y == s, 1, -1)),
            "You return a target for every example. Only the rows that you keep get one.",
        ),
        Mistake(
            lambda y, s, t: (np.isin(y, [s, t]), multiclass.ovo_targets(y, s, t)[1]),
            "You mark the rows with True and False. The task asks for their positions.",
        ),
        Mistake(
            lambda y, s, t: (_kept(y, s, t), y[_kept(y, s, t)] == s),
            "Your targets are 1 and 0. An SVM needs −1 for class t.",
        ),
        Mistake(
            _relabelled_in_turn,
            "You overwrite the labels one class after the other. When t is 1, the +1s that you "
            "have just written look like class t. Decide from the original labels.",
        ),
        Mistake(
            lambda y, s, t: np.flatnonzero(y == s | y == t),
            "Python wants one truth value where you have an array of them. Arrays need the logical "
            "operator that works entry by entry, and each comparison needs its own brackets.",
        ),
    ],
)
