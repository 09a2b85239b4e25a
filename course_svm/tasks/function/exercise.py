"""How an exercise is declared."""

import dataclasses
import difflib
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from ..derivation.chain import Line
from ..problem.variant import Problem
from .compare import Close, Comparison

Arguments = tuple[Any, ...]
Comparisons = Comparison | tuple[Comparison, ...]


@dataclass(frozen=True)
class Mistake:
    """A small wrong `answer`, and the `diagnosis` for a student whose results equal its results.

    The diagnosis names the idea that was missed, without giving the code.
    """

    answer: Callable[..., Any]
    diagnosis: str


@dataclass(frozen=True, eq=False)
class Exercise:
    """An exercise, with the name and signature of its `reference` function.

    visible: a few small cases, each a tuple of arguments. Lists of numbers become float arrays.
    hidden: for each kind of case, a function of a NumPy generator that returns one case, or a
        list of them. Each kind is a group, and the score is the share of groups passed whole.
    mistakes: each must fail on a visible case.
    compare: a comparison, a tuple of them that must all hold, or a function of a case's
        arguments that returns either.
    symbolic: answers get SymPy symbols and return a formula, which is judged at the cases' values.
    scikit_learn: answers may fit scikit-learn's models, which otherwise earn nothing.
    samples: how many public draws of each kind in `hidden` follow the visible cases. Small neat
        numbers let some slips through by accident, and random ones do not.

    >>> exercise = Exercise(
    ...     np.linalg.norm, points=1, visible=[([3, 4],), ([-1, 0],)],
    ...     hidden={"longer vectors": lambda rng: (rng.normal(size=5),)},
    ...     mistakes=[Mistake(lambda x: x @ x, "That is the squared length.")])
    >>> exercise.name
    'norm'
    """

    reference: Callable[..., Any]
    points: float
    visible: Sequence[Arguments]
    hidden: Mapping[str, Callable[[np.random.Generator], Arguments | list[Arguments]]]
    mistakes: Sequence[Mistake] = ()
    compare: Comparisons | Callable[..., Comparisons] = Close()
    symbolic: bool = False
    _: KW_ONLY
    scikit_learn: bool = False
    samples: int = 0
    # Only the two kinds below have these, and they are not public.
    chain: tuple[Line, ...] = field(default=(), init=False, repr=False)
    problem: Problem | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        if not getattr(self.reference, "__name__", "").isidentifier():
            raise ValueError("an exercise's reference must be a function with a name, not a lambda")
        if not (isinstance(self.points, int | float) and 0 < self.points < math.inf):
            raise ValueError(f"{self.name}: points must be a positive number")
        # Another kind of sequence may load data, so it is not read until a check needs it.
        listed = self.visible if isinstance(self.visible, list | tuple | str) else ()
        if not self.visible or not all(isinstance(case, tuple) for case in listed):
            raise ValueError(f"{self.name}: visible must list tuples of arguments, such as [(x,)]")
        if not self.hidden or not isinstance(self.hidden, Mapping):
            raise ValueError(f"{self.name}: hidden must map each kind of case to its generator")
        if not isinstance(self.samples, int) or self.samples < 0:
            raise ValueError(f"{self.name}: samples must be a whole number, 0 or more")

    @property
    def name(self) -> str:
        return self.reference.__name__

    @staticmethod
    def like(name: str, **changes: Any) -> "Exercise":
        """One of the course's exercises with some fields changed.

        >>> from course_svm import Exercise
        >>> Exercise.like("offset_median", points=5).points
        5
        """
        known = COURSE | PENCIL
        if name not in known:
            raise ValueError(unknown(name, known))
        if changes.keys() & {"visible", "hidden"}:  # New cases are made public only on request.
            changes.setdefault("samples", 0)
        return dataclasses.replace(known[name], **changes)


@dataclass(frozen=True, eq=False, kw_only=True)
class ChainExercise(Exercise):
    """A derivation with the lines `chain`. Its one visible case is its letters."""

    chain: tuple[Line, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class PencilExercise(Exercise):
    """A pencil `problem`. Its one visible case is its form."""

    problem: Problem


# The course's exercises by name, in order. `exercises.catalog` enters them, and the public name
# `Exercise` comes from there. So the engine, which every kit carries, imports no exercise.
COURSE: dict[str, Exercise] = {}
# The pencil problems, which belong to no lesson's notebook.
PENCIL: dict[str, Exercise] = {}


def unknown(name: str, known: Collection[str], what: str = "exercise") -> str:
    """What to say of a name that is not among the `known` ones."""
    guesses = difflib.get_close_matches(str(name), known, n=1)
    hint = f": did you mean {guesses[0]!r}?" if guesses else ""
    return f"there is no {what} called {name!r}{hint}"
