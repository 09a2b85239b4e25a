"""Which of nbgrader's settings this grader honours, refuses or has no use for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..errors import CourseError

if TYPE_CHECKING:
    from traitlets.config import Config

TIMEOUT = 30.0  # CPU seconds
NO_LIMIT = 3600.0  # seconds, where nbgrader would wait for ever
_FOLDERS = {
    "source_directory": "solutions",
    "release_directory": "release",
    "submitted_directory": "submitted",
    "autograded_directory": "autograded",
    "feedback_directory": "feedback",
    "directory_structure": "{nbgrader_step}/{student_id}/{assignment_id}",
}
_EXECUTORS = ("Execute", "ExecutePreprocessor", "NotebookClient")  # the first one wins
_REPLACED = (*_EXECUTORS, "Autograde", "GenerateFeedback", "LimitOutput", "OverwriteCells")
_HONOURED = ("timeout", "force", "create_student")


def refuse_other_folders(config: Config) -> None:
    """The commands would read one folder, and Formgrader another."""
    for name, ours in _FOLDERS.items():
        if (theirs := config.CourseDirectory.get(name, ours)).replace("\\", "/") != ours:
            raise CourseError(
                f"c.CourseDirectory.{name} is {theirs!r}, but this course needs {ours!r}. Remove "
                "the setting. To keep a folder elsewhere, make it a symbolic link."
            )


def timeout(config: Config) -> float:
    """The CPU seconds that one cell may take."""
    for section in _EXECUTORS:
        if "timeout" in config[section]:
            seconds = config[section].timeout
            return float(seconds) if seconds and float(seconds) > 0 else NO_LIMIT
    return TIMEOUT


def require_confinement(config: Config, option: bool | None = None) -> bool:
    """Return whether grading must stop without a sandbox. The command's `option` comes first."""
    if option is not None:
        return option
    # nbgrader's command line gives the setting as text.
    return str(config.CourseSVM.get("require_confinement")).lower() not in ("false", "0")


def excluded(config: Config) -> list[str]:
    return config.CourseDirectory.get("student_id_exclude", "").split(",")


def ignored(config: Config) -> list[str]:
    """The settings of the parts of nbgrader that this grader replaces."""
    return [
        f"c.{part}.{name}" for part in _REPLACED for name in config[part] if name not in _HONOURED
    ]
