"""What the steps accept, stated as annotations so that a function's body can be its formula.

`@checked` casts each annotated argument to float64 and refuses bad ones by name. Axes that share a
letter must have the same length within one call.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_P = ParamSpec("_P")
_R = TypeVar("_R")


class Shape:
    """The axes of an argument, such as "n d", and what each of its entries must be."""

    def __init__(
        self, axes: str, must_be: str = "finite", holds: Callable[[Array], Any] = np.isfinite
    ) -> None:
        self.axes, self.must_be, self.holds = axes.split(), must_be, holds

    def cast(self, name: str, value: object, sizes: dict[str, tuple[str, int]]) -> Array | float:
        """Return `value` as float64, noting its axes' lengths in `sizes`."""
        try:
            array = np.asarray(value)
            if array.dtype.kind in "cSU" or value is None:
                raise TypeError
            array = array.astype(float, copy=False)
        except (TypeError, ValueError):
            raise ValueError(f"{name} must hold real numbers, in rows of equal length") from None
        if not self.axes and array.size == 1:
            array = array.reshape(())
        elif len(self.axes) == 1 and array.shape[1:] == (1,):
            array = array[:, 0]
        if array.ndim != len(self.axes):
            wanted = f"have shape ({', '.join(self.axes)})" if self.axes else "be a single number"
            raise ValueError(f"{name} must {wanted}, but has shape {array.shape}")
        for axis, size in zip(self.axes, array.shape):
            other, expected = sizes.setdefault(axis, (name, size))
            if size != expected:
                raise ValueError(
                    f"{name} has shape {array.shape}, which does not fit "
                    f"({', '.join(self.axes)}): {other} has {axis} = {expected}"
                )
        good = np.asarray(self.holds(array))
        if not good.all():
            found = f"{array[~good].flat[0]:g}".replace("nan", "NaN")
            raise ValueError(f"{name} must be {self.must_be}, but holds {found}")
        return array if self.axes else float(array)


def non_negative(axes: str) -> Shape:
    return Shape(axes, "finite and 0 or more", lambda v: (v >= 0) & (v < np.inf))


def whole(axes: str = "", least: int = 0, called: str = "whole numbers") -> Shape:
    must_be = f"{called if axes else 'a whole number'}, {least} or more"
    return Shape(axes, must_be, lambda v: (v >= least) & (v < np.inf) & (v == v.round()))


Number = Annotated[float, Shape("")]
Positive = Annotated[float, Shape("", "positive and finite", lambda v: (v > 0) & (v < np.inf))]
NonNegative = Annotated[float, non_negative("")]
Count = Annotated[int, whole()]
Penalty = Annotated[float, Shape("", "positive (inf is the hard margin)", lambda v: v > 0)]
Weights = Annotated[Array, Shape("d")]
Points = Annotated[Array, Shape("n d")]
OtherPoints = Annotated[Array, Shape("m d")]
PerPoint = Annotated[Array, Shape("n")]
Labels = Annotated[Array, Shape("n", "labels of -1 or +1", lambda v: np.abs(v) == 1)]
Gram = Annotated[Array, Shape("n n")]
CrossGram = Annotated[Array, Shape("m n")]


def checked(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Cast and check every argument whose annotation carries a `Shape`."""
    parameters = inspect.signature(function).parameters
    names = list(parameters)
    shapes = {name: _shape_of(parameter.annotation) for name, parameter in parameters.items()}

    @functools.wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> _R:
        sizes: dict[str, tuple[str, int]] = {}

        def cast(name: str, value: object) -> Any:
            shape = shapes.get(name)
            if shape is None or (value is None and parameters[name].default is None):
                return value
            return shape.cast(name, value, sizes)

        positional = (*map(cast, names, args), *args[len(names) :])
        return function(*positional, **{name: cast(name, v) for name, v in kwargs.items()})

    return wrapper


def _shape_of(annotation: object) -> Shape | None:
    """Find the `Shape` in an annotation, also inside `... | None`."""
    for part in (annotation, *getattr(annotation, "__args__", ())):
        for note in getattr(part, "__metadata__", ()):
            if isinstance(note, Shape):
                return note
    return None


def require_both_classes(y: Array) -> None:
    """Refuse to train on one class."""
    if not (np.any(y > 0) and np.any(y < 0)):
        raise ValueError("y holds only one class: training needs both -1 and +1")
