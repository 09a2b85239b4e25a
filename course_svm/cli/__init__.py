"""The `course-svm` command."""

import argparse
import functools
import importlib.metadata
import io
import os
import sys
from collections.abc import Sequence

from ..classroom.nbgrader_compat import log_no_rollbacks, skip_slow_import
from ..errors import explained
from . import adjust, course, exam, grade, mark, publish, student, term

_EXAMPLES = """\
examples:
  course-svm lab               start the lessons in JupyterLab
  course-svm demo              watch a generated class being graded
  course-svm release --help    what one command does
"""


def build_parser() -> argparse.ArgumentParser:
    """The parser of every command."""
    parser_class = functools.partial(
        argparse.ArgumentParser, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser = parser_class(
        prog="course-svm",
        description="A course on support vector machines and kernels: take it, or teach it.",
        epilog=_EXAMPLES,
    )
    version = importlib.metadata.version("course-svm")
    parser.add_argument("--version", action="version", version=f"%(prog)s {version}")
    commands = parser.add_subparsers(
        title="commands",
        metavar="COMMAND",
        required=True,
        parser_class=parser_class,  # type: ignore[call-overload]
    )
    for module in (student, course, grade, mark, adjust, term, exam, publish):
        module.add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # Redirected output may lack a name's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    skip_slow_import()
    log_no_rollbacks()
    try:
        try:
            return _run(list(sys.argv[1:] if argv is None else argv))
        finally:
            _flush()
    except BrokenPipeError:  # The reader has enough, as after `| head`.
        return 141
    except KeyboardInterrupt:
        print("course-svm: interrupted", file=sys.stderr)
        return 130
    except Exception as error:
        if (message := explained(error)) is None:
            raise
        print(f"course-svm: {message}", file=sys.stderr)
        return 1


def _run(words: list[str]) -> int:
    end = words.index("--") if words[:1] == ["lab"] and "--" in words else len(words)
    args = build_parser().parse_args(words[:end], argparse.Namespace(jupyter=words[end + 1 :]))
    return args.run(args) or 0


def _flush() -> None:
    """Write what is still to print. If that fails, Python must not try again at its exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise
