"""Calling an answer on cases."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...checking.raised import MOST_TEXT
from ...checking.run import Arguments, Reply, collect
from ...checking.values import plain
from ...checking.watch import Watch
from ..task import Prompt
from .arguments import Function, Keyword, Symbols, called, evaluated, realised


@dataclass(frozen=True, eq=False)
class Calls(Prompt):
    """The answer is called on each case. With None for `allowed`, it may call any reference."""

    cases: Sequence[Arguments]
    allowed: Collection[str] | None = None

    def __len__(self) -> int:
        return len(self.cases)

    def collect(self, answer: Any) -> Reply:
        return collect(answer, self.cases, self._call, self.allowed)

    def _call(self, answer: Any, case: Arguments, watch: Watch, facts: dict[str, Any]) -> None:
        arguments = [realised(argument) for argument in case]
        result = watch.call(called, answer, case, arguments)
        if any(isinstance(argument, Symbols) for argument in case):
            facts["formula"] = str(result)[:MOST_TEXT]
        facts |= measured(result, case, arguments)


def run(answer: Any, cases: Sequence[Arguments], allowed: Collection[str] | None = None) -> Reply:
    """The reply of `answer` to these cases."""
    return Calls(cases, allowed).collect(answer)


def measured(result: Any, case: tuple[Any, ...], arguments: list[Any]) -> dict[str, Any]:
    """An outcome's `value` and `changed`, after a call with the `arguments` made from `case`."""
    values = {k: v for a in case if isinstance(a, Symbols) for k, v in a.by_name().items()}
    value = plain(evaluated(result, values) if values else result)
    changed = (i for i, pair in enumerate(zip(case, arguments)) if not _intact(*pair))
    return {"value": value, "changed": next(changed, -1)}


def _intact(original: Any, handed: Any) -> bool:
    if isinstance(original, Keyword):
        return _intact(original.value, handed)
    if isinstance(original, np.ndarray):
        handed = np.asarray(handed)
        if original.shape == handed.shape and original.tobytes() == handed.tobytes():
            return True
        return np.array_equal(original, handed, equal_nan=original.dtype == float)
    if isinstance(original, list | tuple):
        return len(original) == len(handed) and all(map(_intact, original, handed))
    return isinstance(original, Function | Symbols) or original == handed
