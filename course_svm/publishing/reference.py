"""A page for each step, from its signature and its docstring. Its source is a solution."""

import importlib
import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any

from ..checking import graph
from ..lessons import LESSONS, module_of
from .blocks import escaped, fenced

Step = Callable[..., Any]


def steps_of(lesson: str) -> dict[str, Step]:
    """The public functions that a lesson adds to the reference."""
    module = module_of(lesson) if lesson in LESSONS else ""
    return {
        name: getattr(importlib.import_module(f"course_svm.steps.{module}"), name)
        for name, step in graph.steps().items()
        if step.module == module and not name.startswith("_")
    }


def reference_pages(titles: Mapping[str, str], solved: Collection[str]) -> dict[str, str]:
    """The pages for the lessons that have these `titles`. Only `solved` steps show their source."""
    pages = {}
    index = ["# Reference", "Each step of the course is a function that `course_svm` offers."]
    for lesson, title in titles.items():
        rows = []
        for name, step in steps_of(lesson).items():
            source = [fenced(inspect.getsource(step), "python")] if name in solved else []
            links = f"It belongs to [{title}](../{lesson}.md). See also [all steps](index.md)."
            parts = [f"---\norphan: true\n---\n# `{name}`", _described(name, step), *source, links]
            pages[f"reference/{name}"] = "\n\n".join(parts)
            summary = " ".join(_paragraphs(step)[0].split())
            rows.append(f"[`{name}`]({name}.md)\n: {_prose(summary)}")
        index += [f"## {title}", *rows] if rows else []
    return pages | {"reference/index": "\n\n".join(index)}


def _paragraphs(step: Step) -> list[str]:
    return (inspect.getdoc(step) or "").split("\n\n")


def _prose(text: str) -> str:
    """Markdown for a docstring's text, in which only backticks have a meaning."""
    pieces = text.split("`")
    return "`".join(piece if place % 2 else escaped(piece) for place, piece in enumerate(pieces))


def _described(name: str, step: Step) -> str:
    signature = inspect.signature(step)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    texts = [
        fenced(text, "pycon") if text.startswith(">>>") else _prose(text)
        for text in _paragraphs(step)
    ]
    head = f"{{py:function}} {name}{inspect.Signature(bare)}"
    return fenced("\n\n".join([":no-contents-entry:", *texts]), head)
