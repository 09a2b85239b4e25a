"""What the commands share in reading their arguments."""

import argparse
import inspect
import math
from collections.abc import Callable
from typing import Any

from ..classroom.course import Course

LESSON_HELP = "a lesson, as 03_dual, 03 or 3"


def add_command(commands: Any, run: Callable[..., int | None], summary: str, *examples: str) -> Any:
    """The parser of the command that `run` carries out and describes."""
    name = run.__name__.lstrip("_")
    lines = [f"  course-svm {name} {example}".rstrip() for example in examples]
    parser = commands.add_parser(
        name,
        help=summary,
        description=inspect.getdoc(run),
        epilog="\n".join(["example:", *lines]),
    )
    parser.set_defaults(run=run)
    return parser


def open_lesson(given: str) -> tuple[Course, str]:
    """The course in the current folder, and the full name of one of its lessons."""
    course = Course.open()
    return course, course.lesson(given)


def positive(kind: type) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 < kind(text) < math.inf:
            raise argparse.ArgumentTypeError(f"{text} is not a positive number")
        return kind(text)

    return number
