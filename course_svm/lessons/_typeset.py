"""Numbers, vectors and tables in LaTeX and Markdown, as one would write them by hand."""

import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from ..wording import in_words

MONOMIALS = ["", "x_1", "x_2", "x_1^2", "x_1 x_2", "x_2^2"]  # up to degree 2, in the plane


def tex(value: Any) -> str:
    r"""A number, a vector or a matrix.

    >>> print(tex([2.0, -0.25, 8**0.5, 0.5**0.5, math.pi]))
    (2, -\tfrac{1}{4}, 2\sqrt{2}, \tfrac{\sqrt{2}}{2}, 3.142)
    """
    if not isinstance(value, np.ndarray | list | tuple):
        return _number(float(value))
    if isinstance(value[0], np.ndarray | list | tuple):
        rows = r" \\ ".join(" & ".join(map(tex, row)) for row in value)
        return rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}"
    return "(" + ", ".join(map(tex, value)) + ")"


@functools.lru_cache(maxsize=4096)
def _number(x: float) -> str:
    if (exact := _fraction(x)) is not None:
        top, bottom = str(abs(exact.numerator)), exact.denominator
    elif (square := _fraction(x * x)) is not None:
        inside = square.numerator * square.denominator
        outside = max(k for k in range(1, math.isqrt(inside) + 1) if inside % k**2 == 0)
        multiple, bottom = Fraction(outside, square.denominator).as_integer_ratio()
        top = rf"{multiple if multiple > 1 else ''}\sqrt{{{inside // outside**2}}}"
    else:
        return f"{x:.3f}"
    sign = "-" if x < -1e-9 else ""
    return sign + (top if bottom == 1 else rf"\tfrac{{{top}}}{{{bottom}}}")


def _fraction(x: float) -> Fraction | None:
    """The simple fraction that `x` is, up to rounding error, if there is one."""
    near = Fraction(x).limit_denominator(2000)
    return near if abs(near - x) < 1e-11 else None


def factor(x: float) -> str:
    """A number as it stands after an operator: in brackets if it is negative."""
    return f"({tex(x)})" if x < -1e-9 else tex(x)


def combination(weights: Iterable[float], names: Iterable[str]) -> str:
    """A sum of named terms. An empty name makes a constant.

    >>> print(combination([-1, 0, 2, -3], ["a", "b", "c", ""]))
    -a + 2c - 3
    """
    text = ""
    for weight, name in zip(weights, names):
        if (size := tex(abs(weight))) != "0":
            text += (" - " if weight < 0 else " + ") + ("" if size == "1" and name else size) + name
    return ("-" if text.startswith(" -") else "") + (text[3:] or "0")


def table(rows: Mapping[str, Iterable[Any]], head: str = "t", columns: Sequence[Any] = ()) -> str:
    """A table with a formula at the start of each row. Its columns count from 1 unless named."""
    cells = [
        [f"${name}$", *(x if isinstance(x, str) else f"${tex(x)}$" for x in row)]
        for name, row in rows.items()
    ]
    count = len(cells[0])
    heads = [f"${head}$", *map(str, columns or range(1, count))]
    return "\n".join(f"| {' | '.join(line)} |" for line in [heads, [":-:"] * count, *cells])


def examples(X: Any, y: Any, **more: Iterable[Any]) -> str:
    """The table of a training set, with `more` rows below."""
    return table({"x_t": X, "y_t": [f"${label:+d}$" for label in y], **more})


def named(indices: Iterable[int]) -> str:
    """Examples by their indices from 0, as in "$x_1$, $x_3$ and $x_4$"."""
    return in_words(f"$x_{t + 1}$" for t in indices)
