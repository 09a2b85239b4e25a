"""The letters that a derivation is written in, and random numbers to put in their place."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...checking.values import Array

# Every array has the axes (data set, point, first index, second index, coordinate), with length 1
# where it does not vary. The data are fixed within a data set; the unknowns change at each point.
Numbers = dict[str, Array]
DATA_SETS, POINTS, EXAMPLES, COORDINATES = 3, 10, 4, 3
ALL_POSITIVE = 0  # the data set in which every y is 1


@dataclass(frozen=True)
class Letter:
    """A parameter of a derivation. A `gram` holds the inner products of the letter `x`."""

    name: str
    shown: str
    role: Literal["unknown", "data", "label", "target", "gram", "index"]
    indices: int = 0
    vector: bool = False


def drawn(letters: Sequence[Letter], rng: np.random.Generator) -> Numbers:
    """Numbers for every letter, at which different formulas have different values."""
    numbers = {"n": np.full((1, 1, 1, 1, 1), float(EXAMPLES))}
    for letter in letters:
        if letter.role in ("index", "gram"):
            continue
        points = POINTS if letter.role == "unknown" else 1
        examples = EXAMPLES if letter.indices else 1
        shape = (DATA_SETS, points, examples, 1, COORDINATES if letter.vector else 1)
        values = rng.uniform(0.3, 1.9, shape).round(4)
        if letter.role == "label":
            signs = np.resize([1.0, -1.0, -1.0], values.size).reshape(shape)
            values = rng.permuted(signs, axis=2)
        elif letter.role != "data" or letter.vector:
            values *= rng.choice([-1.0, 1.0], shape)
        if letter.role in ("label", "target"):
            values[ALL_POSITIVE] = 1
        numbers[letter.name] = values
    for letter in letters:
        if letter.role == "gram":
            x = numbers["x"]
            numbers[letter.name] = np.sum(x * x.swapaxes(2, 3), axis=-1, keepdims=True)
    return numbers
