"""What is kept for ever: names, signatures, flags and grade ids."""

import argparse
import inspect
import subprocess
import sys
from pathlib import Path

import pytest

import course_svm
from course_svm import datasets, plots
from course_svm.cli import build_parser
from course_svm.lessons import CAPSTONE, LESSONS
from tests.lessons import REVIEWS, notebook

PINNED = Path(__file__).with_name("public.txt")


def commands():
    (action,) = (a for a in build_parser()._actions if isinstance(a, argparse._SubParsersAction))
    return action.choices


def surface():
    """A line for each name, and for each parameter, so that additions only add lines."""
    for module in (course_svm, datasets, plots):
        for name in module.__all__:
            thing, path = getattr(module, name), f"{module.__name__}.{name}"
            yield path
            # Users read reports and never make them.
            if callable(thing) and thing is not course_svm.Report:
                for i, p in enumerate(inspect.signature(thing).parameters.values()):
                    where = "keyword" if p.kind == p.KEYWORD_ONLY else i
                    yield f"{path}({where}: {p.replace(annotation=p.empty)})"
    for name, parser in commands().items():
        for action in parser._actions:
            if action.dest != "help":
                yield f"course-svm {name} {' '.join(action.option_strings) or action.metavar}"
    for lesson in (*LESSONS, CAPSTONE, *REVIEWS):
        for cell in notebook(lesson).cells:
            if "nbgrader" in cell.metadata:
                yield f"{lesson} {cell.metadata.nbgrader.grade_id}"


def test_the_public_surface_is_the_pinned_one():
    now, pinned = set(surface()), set(PINNED.read_text("utf-8").splitlines())
    assert not pinned - now, "these were released, and must stay"
    assert not now - pinned, "these would be kept for ever: make them private, or pin them"


@pytest.mark.parametrize("name", commands())
def test_every_command_has_help_with_an_example(name):
    assert f"course-svm {name}" in commands()[name].format_help().partition("example")[2]


def test_names_complete_and_unknown_ones_raise():
    assert {"offset_median", "KernelSVC", "check"} <= set(dir(course_svm))
    assert not hasattr(course_svm, "offset_mean")


def test_importing_the_steps_loads_nothing_heavy():
    steps = [n for n, home in course_svm._HOMES.items() if home.startswith(".steps")]
    code = f"from course_svm import {', '.join(steps)}; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"IPython", "nbformat", "matplotlib", "sympy", "sklearn"} & set(loaded)
