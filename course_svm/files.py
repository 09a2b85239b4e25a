"""Writing files: under a safe name, and whole or not at all."""

import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_WINDOWS_DEVICES = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")

SETTINGS = "course-svm.json"  # It marks a course folder.
# Beside an assignment's notebook: the names of the tasks that `compose` took from tasks/. Only
# there does such a task replace one of the course's that has the same name.
FROM_TASKS = "own-tasks.txt"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def folded(name: str) -> str:
    """A name as a file system may see it."""
    return unicodedata.normalize("NFC", name).casefold()


def safe_name(name: str) -> str:
    """A name that every file system takes, and that cannot leave its folder."""
    name = re.sub(r'[<>:"/\\|?*]', "_", name).strip(". ") or "_"
    if len(encoded := name.encode()) > 120:
        name = (encoded[:80] + b"~" + encoded[-30:]).decode(errors="ignore")
    return f"_{name}" if _WINDOWS_DEVICES.match(name) else name
