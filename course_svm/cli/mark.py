"""`course-svm mark`."""

import argparse
from pathlib import Path
from typing import Any

from ..errors import CourseError
from .parsing import LESSON_HELP, add_command, open_lesson, positive


def add_commands(commands: Any) -> None:
    summary = "mark written answers, question by question"
    examples = ("3 --markers 2", "3 --import 03_dual-1-of-2-marks.json 03_dual-2-of-2-marks.json")
    mark = add_command(commands, _mark, summary, *examples)
    mark.add_argument("lesson", metavar="LESSON", help=LESSON_HELP)
    mark.add_argument(
        "--markers",
        metavar="N",
        type=positive(int),
        help="split the class into N shares (default: as last time, or 1)",
    )
    mark.add_argument("--names", action="store_true", help="show who wrote each answer")
    mark.add_argument(
        "--import",
        dest="files",
        metavar="FILE",
        type=Path,
        nargs="+",
        action="extend",
        help="read the marks that the pages saved into the gradebook",
    )


def _mark(args: argparse.Namespace) -> int:
    """Write pages in marking/LESSON/ on which the written answers are marked in a browser.
    With --import, read their marks back. A conflict is reported, and overwrites nothing."""
    if args.files and (args.markers or args.names):
        raise CourseError("--import writes no pages, so it takes neither --markers nor --names.")
    course, lesson = open_lesson(args.lesson)
    from ..classroom.reporting.marking.importing import import_marks
    from ..classroom.reporting.marking.shares import write_shares

    if not args.files:
        pages, remarks = write_shares(course, lesson, args.markers, args.names)
        print(*remarks, "Open in a browser, or send to a marker:", sep="\n")
        print(*(f"  {page}" for page in pages), sep="\n")
        print(f"Then read the saved marks: course-svm mark {lesson} --import FILE...")
        return 0
    done = import_marks(course, lesson, args.files)
    for path in done.also_read:
        print(f"The same page also saved {path}, which was read too.")
    print(f"Marks entered: {done.entered}. Already in the gradebook: {done.unchanged}.")
    if done.refused:
        print(f"NOT ENTERED ({len(done.refused)}):", *done.refused, sep="\n  ")
        print(f"To look at these again, write new pages: course-svm mark {lesson} --names")
    print(f"Written answers still to mark: {done.waiting}. Feedback and the report are up to date.")
    return 1 if done.refused else 0
