"""The error that the command line prints without a traceback."""

import errno
import sqlite3

_FULL = "The disk is full. Free some space, and run the command again."


class CourseError(Exception):
    """Something that the user can mend. The message names the cause and what to do."""


def explained(error: BaseException | None) -> str | None:
    """What to tell the user about an error, or None for a fault of this program."""
    if error is None:
        return None
    if isinstance(error, CourseError):
        return str(error)
    if isinstance(error, OSError):
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return _FULL
        return f"{error.filename}: {error.strerror}." if error.filename else str(error)
    if type(error) in (sqlite3.OperationalError, sqlite3.DatabaseError):
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            return _FULL
        return (
            f"The gradebook cannot be used: {error}. Check that the disk has space, that you may "
            "write there, and that no other program has locked it. If gradebook.db is damaged, "
            "restore it from a backup."
        )
    if type(error).__module__.startswith(("sqlalchemy", "nbgrader")):  # They wrap SQLite's errors.
        return explained(error.__cause__ or error.__context__)
    return None
