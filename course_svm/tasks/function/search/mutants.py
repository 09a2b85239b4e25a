"""A mutant is a private copy of the answer with an edit. The notebook never changes."""

import ast
import builtins
import contextlib
import copy
import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ....checking.run import Outcome, captured
from ....checking.values import NotNumbers
from ..arguments import called, realised
from ..recording import Case
from ..run import measured
from .bounded import Budget, TooMuch
from .rewriting import Rewriter
from .scope import Edit, Scope, ValueType, type_of_value
from .source import Extract, Source

Mutant = Callable[[Case], Outcome]

STEPS_TO_COMPILE_A_NODE = 2
_FAILED = Outcome(error="Exception")


@contextlib.contextmanager
def unnoticed() -> Iterator[None]:
    """Mutants print nothing, and leave the random generators as they were."""
    states = random.getstate(), np.random.get_state()
    try:
        with captured(), np.errstate(all="ignore"):
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


class Mutants:
    """Runs an answer as it is or with edits. Each call is paid from the `budget`.

    It begins by watching it on the first `cases`, which gives the `scopes` of its functions.
    """

    def __init__(self, extract: Extract, budget: Budget, cases: Sequence[Case]) -> None:
        self.extract, self.budget = extract, budget
        self.steps: dict[Case, int] = {}  # that the unedited answer takes
        sources = list(dict.fromkeys([extract.answer, *extract.functions.values()]))
        self._rewriter = Rewriter(source.tree for source in sources)
        self._codes = {s: compiled(self._rewriter.rewritten(s.tree)) for s in sources}
        self._sizes = {source: len(list(ast.walk(source.tree))) for source in sources}
        self._watcher = Rewriter((), lambda node, value: self._observe(node, value))
        self._watched = {s: compiled(self._watcher.rewritten(s.tree)) for s in sources}
        self._unedited: dict[Case, Outcome] = {}
        self.unedited = self._mutant(self._codes, self._unedited)
        self.scopes = self._observed(sources, cases)

    def _observed(self, sources: list[Source], cases: Sequence[Case]) -> list[Scope]:
        types: dict[Any, ValueType] = {}

        def observe(node: ast.expr, value: Any) -> None:
            if node not in types:
                types[node] = type_of_value(value)

        answer, kept = self.extract.answer, self.budget.left * 3 // 4  # A slow answer needs them.
        for case in itertools.takewhile(lambda _: self.budget.left > kept, cases):
            self.watched(case, observe)
            for name, argument in zip(answer.parameters, case.arguments):
                types.setdefault((answer, name), type_of_value(realised(argument)))
        outside = {*self.extract.libraries, *self.extract.functions, *vars(builtins)}
        return [Scope(source, types, outside) for source in sources]

    def watched(self, case: Case, observe: Callable[[Any, Any], None]) -> list[dict[str, Any]]:
        """Tell `observe` each expression and its value. Return the programs that cvxopt solved."""
        self._observe, programs = observe, []
        guarded = self.budget.guards()["_call_"]

        def call(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
            result = guarded(function, *arguments, **keywords)
            if getattr(function, "__name__", "") == "qp":
                programs.append(dict(zip("PqGhAb", arguments)) | keywords | {"x": result["x"]})
            return result

        names = self._watcher.names() | {"_call_": call}
        self._unedited.setdefault(case, self._call(self._watched, case, names, times=20))
        return programs

    def edited(self, scope: Scope, *edits: Edit) -> Mutant:
        """The answer with `edits` in one of its functions."""
        source, new = scope.source, {edit.old: edit.new for edit in edits}
        above = {node for edit in edits for node in scope.ancestors(edit.old)}
        self.budget.left -= STEPS_TO_COMPILE_A_NODE * self._sizes[source]
        try:
            code = compiled(self._rewriter.rewritten(source.tree, new, above))
        except (SyntaxError, ValueError):
            return lambda case: _FAILED
        return self._mutant(self._codes | {source: code}, {})

    def _mutant(self, codes: dict[Source, Any], outcomes: dict[Case, Outcome]) -> Mutant:
        def mutant(case: Case) -> Outcome:
            if case not in outcomes:
                outcomes[case] = self._call(codes, case, self._rewriter.names())
            return outcomes[case]

        return mutant

    def _call(
        self, codes: dict[Source, Any], case: Case, more: dict[str, Any], times: int = 4
    ) -> Outcome:
        arguments = [realised(argument) for argument in case.arguments]

        def call() -> Outcome:
            namespace: dict[str, Any] = (
                self.extract.libraries | self.budget.guards() | more | {"_np_": np}
            )
            if self.extract.data:
                namespace |= copy.deepcopy(self.extract.data)
            functions: dict[Source, Any] = {}
            for source, code in codes.items():
                exec(code, namespace)
                functions[source] = namespace.pop(source.tree.name)
            namespace |= {name: functions[s] for name, s in self.extract.functions.items()}
            answer, bases = functions[self.extract.answer], self.extract.bases
            result = called(
                type("Answer", bases, answer()) if bases else answer, case.arguments, arguments
            )
            return Outcome(**measured(result, case.arguments, arguments))

        before = self.budget.left
        try:
            return self.budget.run(call, 15_000 + times * self.steps.get(case, 50_000))
        except NotNumbers as problem:
            return Outcome(unusable=str(problem))
        except (Exception, SystemExit, TooMuch):
            return _FAILED
        finally:
            self.steps.setdefault(case, before - self.budget.left)


def compiled(tree: ast.FunctionDef) -> Any:
    return compile(ast.Module([tree], []), "<edited answer>", "exec")
