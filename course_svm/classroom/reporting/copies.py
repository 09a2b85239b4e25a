"""Copies of the hand-ins for the report to link to, since Jupyter saves a notebook that is open."""

import shutil
from pathlib import Path

from ..course import Course
from ..handins.archives import MAX_FILE

_STAMP = ".copied-from"


def copy_hand_in(course: Course, student: str, lesson: str) -> None:
    """Bring reports/LESSON/STUDENT/ up to date. It is left alone until the hand-in changes."""
    source, copy = course.submitted(student, lesson), course.root / "reports" / lesson / student
    files = {path.relative_to(source): path.stat() for path in _files(source)}
    stamp = ascii([(path.parts, stat.st_size, stat.st_mtime_ns) for path, stat in files.items()])
    if (copy / _STAMP).is_file() and (copy / _STAMP).read_text() == stamp:
        return
    shutil.rmtree(copy, ignore_errors=True)
    copy.mkdir(parents=True, exist_ok=True)
    for path, stat in files.items():
        if stat.st_size <= MAX_FILE:
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / path, copy / path)
    (copy / _STAMP).write_text(stamp)


def _files(folder: Path) -> list[Path]:
    """The files at any depth, without hidden ones and links."""
    files = []
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.is_symlink():
            continue
        if path.is_dir():
            files += _files(path)
        elif path.is_file():
            files.append(path)
    return files
