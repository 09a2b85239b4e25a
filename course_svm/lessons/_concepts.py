"""Concept questions: predict, then run. They are read from each lesson's `questions.toml`."""

import ast
import contextlib
import functools
import html
import importlib
import io
import textwrap
import tomllib
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from .. import datasets
from ..checking import graph
from ..checking.values import Array
from ..tasks.page import Page
from ..tasks.problem.form import Part
from ..tasks.problem.variant import Given, Key, Problem, Slip
from . import LESSONS, module_of

LETTERS = "abcd"


@dataclass(frozen=True, eq=False)
class Question:
    """A choice is its text and its explanation. After `code`, the expression `holds` is true."""

    name: str
    lesson: str
    ask: str
    code: str
    holds: str
    right: list[str]
    wrong: list[list[str]]

    @property
    def choices(self) -> list[list[str]]:
        return [self.right, *self.wrong]

    @property
    def references(self) -> set[str]:
        return graph.public(graph.names_in(ast.parse(self.code)))

    def run(self) -> tuple[str, dict[str, Any]]:
        """What the code prints with the course's own functions, and the names that it leaves."""
        namespace = {"np": np, "datasets": datasets}
        for name in self.references:
            module = importlib.import_module(f"course_svm.steps.{graph.steps()[name].module}")
            namespace[name] = getattr(module, name)
        with (
            contextlib.redirect_stdout(io.StringIO()) as printed,
            np.printoptions(precision=3, suppress=True),
        ):
            exec(self.code, namespace)
        return printed.getvalue(), namespace

    def experiment(self) -> str:
        """The code to copy, and its output. Its imports are local, and replace no answer."""
        names = graph.names_in(ast.parse(self.code))
        imports = ["import numpy as np"] if "np" in names else []
        needed = ", ".join(sorted(self.references | ({"datasets"} & set(names))))
        for line in textwrap.wrap(needed, 60):
            imports.append(f"from course_svm import {line.rstrip(',')}")
        body = textwrap.indent("\n".join([*imports, "", self.code]).strip(), "    ")
        return (
            f"```python\ndef experiment():\n{body}\n\nexperiment()\n```\n\n"
            f"With its numbers rounded, this prints:\n\n```text\n{self.run()[0]}```"
        )

    def draw(self, rng: Random) -> Given:
        return {"order": rng.sample(range(len(self.choices)), len(self.choices))}

    def state(self, order: Array) -> Page:
        lines = (f"({letter}) {self.choices[i][0]}" for letter, i in zip(LETTERS, order))
        return Page("\n\n".join([self.ask, *lines]))

    def solve(self, order: Array) -> Key:
        letters = dict(zip(order.tolist(), LETTERS))
        slips = [Slip("choice", letters[i], why) for i, (_, why) in enumerate(self.wrong, start=1)]
        return Key({"choice": letters[0]}, [" ".join(self.right), self.experiment()], slips)

    def as_problem(self) -> Problem:
        """The question as a problem whose variants differ in the order of the choices."""
        part = Part("choice", "your prediction", words=tuple(LETTERS[: len(self.choices)]))
        return Problem(self.name, "", self.lesson, 1, (part,), self.draw, self.state, self.solve)

    @functools.cached_property
    def folded(self) -> str:
        """The question in Markdown, with each explanation folded under its choice."""
        folds = []
        for letter, i in zip(LETTERS, self.as_problem().sheet("0").given["order"]):
            text, why = map(html.escape, self.choices[i])
            mark = "✗ <b>No.</b>" if i else "✓ <b>Right.</b>"
            folds.append(
                f"<details><summary>({letter}) {text}</summary>"
                f"<blockquote>{mark} {why}</blockquote></details>"
            )
        run = f"<details><summary><i>Run it</i></summary>\n\n{self.experiment()}\n\n</details>"
        return "\n\n".join([self.ask, *folds, run])


_HERE = Path(__file__).parent
_FILES = {lesson: _HERE / module_of(lesson) / "questions.toml" for lesson in LESSONS}
_FILES |= {path.stem: path for path in _HERE.glob("reviews/*.toml")}
QUESTIONS = {
    name: Question(name, lesson, **fields)
    for lesson, path in sorted(_FILES.items())
    for name, fields in tomllib.loads(path.read_text("utf-8")).items()
}


def folded(name: str) -> list[str]:
    """The questions of the lesson `name`, or the one question of that name."""
    found = [q.folded for q in QUESTIONS.values() if name in (q.name, q.lesson)]
    if not found:
        raise ValueError(f"{name!r} is no concept question, and no lesson such as '03_dual'")
    return found
