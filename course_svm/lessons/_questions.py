"""The concept questions, read from each lesson's `questions.toml` and from `reviews/`."""

import tomllib
from pathlib import Path
from typing import Any

from course_svm import Choice

from . import LESSONS, module_of

_HERE = Path(__file__).parent


def tables() -> dict[str, dict[str, dict[str, Any]]]:
    """Each question's table, by lesson and name. Its `holds` is true after its `code` has run."""
    files = {lesson: _HERE / module_of(lesson) / "questions.toml" for lesson in LESSONS}
    files |= {path.stem: path for path in _HERE.glob("reviews/*.toml")}
    return {name: tomllib.loads(path.read_text("utf-8")) for name, path in sorted(files.items())}


def _question(name: str, table: dict[str, Any]) -> Choice:
    right, why = table["right"]
    return Choice(name, table["ask"], 1, right, dict(table["wrong"]), why=why, code=table["code"])


QUESTIONS = {
    lesson: {name: _question(name, table) for name, table in each.items()}
    for lesson, each in tables().items()
}
