"""Trying an answer in its notebook, and finding the earlier answer through which it fails."""

import itertools
from collections.abc import Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from ..checking.raised import namespace_of
from ..tasks.closed_book import in_kit
from .interrupt import run_for_student
from .references import Borrowed, Namespace, lookup, with_references
from .stuck import offer


@dataclass(frozen=True)
class Causes:
    """Why an answer fails."""

    earlier: list[str]  # failing answers that it calls, except those that fail through another
    own: "Checked | None"  # its failure with those replaced; None if it then passes, or in a kit


class Checked:
    """An answer and its check. The answers named in `replaced` are the course's meanwhile."""

    def __init__(
        self, name: str, answer: Any, hidden: bool = False, replaced: Collection[str] = ()
    ) -> None:
        self.name, self.answer, self.hidden, self.replaced = name, answer, hidden, replaced
        self.namespace: Namespace = namespace_of(answer)
        self.key, self.names = lookup(name, hidden)
        with self.conditions():
            self.reply = run_for_student(answer, self.key, lambda: offer(name))
        self.report = self.key.judge(self.reply)

    def conditions(self) -> AbstractContextManager[None]:
        """The notebook as the answer meets it. It may call what was borrowed before it."""
        earlier = itertools.takewhile(lambda name: name != self.name, self.names)
        borrowed = [name for name in earlier if isinstance(self.namespace.get(name), Borrowed)]
        return with_references(self.namespace, {*borrowed, *self.replaced})

    def causes(self) -> Causes:
        """Try the answers that this one calls, then this one with right ones in their place."""
        broken = [name for name in self._calls() if not self._check(name).report]
        if not broken:
            return Causes([], self)
        if in_kit():
            direct = [name for name in broken if not set(self._check(name)._calls()) & {*broken}]
            return Causes(direct or broken, None)
        roots = [name for name in broken if not self._check(name, {*broken} - {name}).report]
        again = Checked(self.name, self.answer, self.hidden, broken)
        return Causes(roots or broken, None if again.report else again)

    def unseen_cause(self) -> str | None:
        """An answer that passes its own check, although a right one in its place mends this one."""
        if in_kit():
            return None
        for name in self._calls():
            if Checked(self.name, self.answer, self.hidden, {*self.replaced, name}).report:
                return name
        return None

    def _calls(self) -> list[str]:
        called = set(self.reply.uses) & self.namespace.keys()
        return [name for name in self.names if name in called and name != self.name]

    def _check(self, name: str, replaced: Collection[str] = ()) -> "Checked":
        return Checked(name, self.namespace[name], self.hidden, replaced)
