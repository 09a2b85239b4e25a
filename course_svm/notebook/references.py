"""A notebook's exercises: a kit's recordings, or in practice the catalogue and its references."""

import contextlib
import functools
import warnings
from collections.abc import Callable, Collection, Iterator
from typing import Any

from ..checking import closed_book
from ..checking.watch import on_each_call
from ..tasks.function.exercise import Exercise, unknown
from ..tasks.function.recording import Case, Recording, confirming

Namespace = dict[str, Any]


def lookup(name: str, hidden: bool) -> tuple[Recording, list[str]]:
    """An exercise's recording and the names of those beside it, from the kit or the catalogue."""
    with warnings.catch_warnings(action="ignore"):
        if closed_book.in_kit():
            return closed_book.lookup(name, hidden)
        from .. import catalog

        return catalog.lookup(name, hidden)


def confirming_cases(name: str) -> tuple[Case, ...]:
    return closed_book.confirming()[name] if closed_book.in_kit() else confirming(declared(name))


def is_exercise(name: str) -> bool:
    return name in (closed_book.recordings() if closed_book.in_kit() else _declarations())


def declared(name: str) -> Exercise:
    """An exercise with its reference, which a kit does not have."""
    exercises = _declarations()
    if name not in exercises:
        raise ValueError(unknown(name, exercises))
    return exercises[name]


def _declarations() -> dict[str, Exercise]:
    from .. import catalog

    return catalog.COURSE | catalog.PENCIL | catalog.own_exercises_here()


class Borrowed:
    """A reference that stands in a notebook in place of the student's answer."""

    def __init__(self, name: str) -> None:
        self.name, self.reference = name, declared(name).reference
        functools.update_wrapper(self, self.reference, updated=())

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.reference(*arguments, **keywords)

    def __repr__(self) -> str:
        return f"<{self.name}, borrowed from the course>"


@contextlib.contextmanager
def with_references(namespace: Namespace, names: Collection[str]) -> Iterator[None]:
    """For a moment, right answers stand under these names, and a check lets others call them."""
    own = {name: namespace[name] for name in names}
    for name in names:
        namespace[name] = functools.partial(_unwatched, declared(name).reference)
    try:
        yield
    finally:
        namespace.update(own)


def _unwatched(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    with on_each_call(None):
        return function(*arguments, **keywords)
