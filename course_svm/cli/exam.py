"""`course-svm exam`."""

import argparse
from typing import Any

from .parsing import add_command, open_lesson, positive


def add_commands(commands: Any) -> None:
    exam = add_command(
        commands,
        _exam,
        "print an assignment as a paper exam, with a version for each seat",
        "midterm --versions 120",
        'midterm --versions 120 --title "Machine learning: midterm" --minutes 90',
    )
    exam.add_argument("lesson", metavar="NAME", help="an assignment in solutions/")
    exam.add_argument(
        "--versions", metavar="N", type=positive(int), default=1, help="how many (default: 1)"
    )
    exam.add_argument("--title", metavar="TEXT", default="", help="for the head of each page")
    exam.add_argument("--minutes", metavar="N", type=positive(int), help="the time allowed")


def _exam(args: argparse.Namespace) -> None:
    """Write the papers to exams/NAME/papers, and their keys to exams/NAME/keys. Print them from a
    browser, on A4 or Letter. The same command gives the same papers."""
    course, lesson = open_lesson(args.lesson)
    from ..classroom.exams.printing import write_exam

    print(*write_exam(course, lesson, args.versions, args.title, args.minutes), sep="\n")
    print("Read one paper first: a task is printed without the lesson's text that leads up to it.")
    print("Each file in the folder print/ has up to 50 versions, to print from a browser.")
