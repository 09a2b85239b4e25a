"""`course-svm adjust`."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any

from ..errors import CourseError
from .parsing import LESSON_HELP, add_command, open_lesson

if TYPE_CHECKING:
    from ..classroom.grading.standing import Standings


def add_commands(commands: Any) -> None:
    adjust = add_command(
        commands,
        _adjust,
        "settle or change a result by hand",
        "hw1 --student ann --accept",
        'hw1 --student ann --task solve_dual --points 2 --why "regrade request"',
        'hw1 --task solve_dual --drop --why "The task had a mistake."',
    )
    adjust.add_argument("lesson", metavar="LESSON", help=LESSON_HELP)
    adjust.add_argument(
        "--student", metavar="STUDENT", help="an id, an email address, a full name or a team"
    )
    adjust.add_argument("--task", metavar="TASK", help="the name of a task")
    adjust.add_argument("--why", metavar="TEXT", default="", help="the reason, for the feedback")
    action = adjust.add_mutually_exclusive_group(required=True)
    action.add_argument(
        "--accept", action="store_true", help="let an open score stand; without --student, all"
    )
    action.add_argument("--points", metavar="N", type=_points, help="her points for the task")
    action.add_argument("--full", action="store_true", help="give full marks for the task")
    action.add_argument("--drop", action="store_true", help="take the task out of the maximum too")
    action.add_argument("--undo", action="store_true", help="take back --points, --full or --drop")
    action.add_argument("--use", metavar="FOLDER", help="which of her team's hand-ins counts")


def _points(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number, such as 2.5") from None


def _adjust(args: argparse.Namespace) -> None:
    """Accept an open score, change a student's points for a task, or adjust a faulty task for the
    whole class. The feedback shows the reason, and grading again keeps the decision."""
    _refuse_misuse(args)
    course, lesson = open_lesson(args.lesson)
    from ..classroom.grading.final import explained
    from ..classroom.grading.gradebook import open_ledger
    from ..classroom.grading.standing import Standings
    from ..classroom.reporting import pages

    with open_ledger(course, lesson) as ledger:
        print(*_decide(Standings(course, ledger), args), sep="\n")
    if course.students(lesson):
        rows = pages.refresh(course, lesson)
        still_open = explained(lesson, {row.student: row.open for row in rows})
        print(*still_open or [f"Every hand-in of {lesson} has a final score."], sep="\n")


def _refuse_misuse(args: argparse.Namespace) -> None:
    if args.accept or args.use:
        if args.task:
            raise CourseError(
                "--accept and --use apply to a whole hand-in, so they take no --task."
            )
    elif not args.task:
        raise CourseError("Name the task with --task.")
    if (args.points is not None or args.use) and not args.student:
        raise CourseError("Name the student with --student.")
    if args.drop and args.student:
        raise CourseError("--drop applies to the whole class, so it takes no --student.")


def _decide(standings: Standings, args: argparse.Namespace) -> list[str]:
    from ..classroom.grading.gradebook import DROP, FULL
    from ..classroom.term import adjusting

    if args.use:
        return [adjusting.use(standings, args.student, args.use)]
    hand_in = None if args.student is None else adjusting.find_hand_in(standings, args.student)
    if args.accept:
        return adjusting.accept(standings, hand_in, args.why)
    task = adjusting.find_task(standings.ledger, args.task)
    if hand_in:
        points = standings.ledger.points[task] if args.full else args.points
        return [adjusting.set_points(standings, hand_in, task, points, args.why)]
    ruling = None
    if not args.undo:
        ruling = FULL if args.full else DROP
    return [adjusting.rule(standings.ledger, task, ruling, args.why)]
