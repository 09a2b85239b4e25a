"""A student's folder of notebooks."""

import itertools
import json
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import CourseError
from ..files import write_whole
from ..material import NOTEBOOKS
from . import editions, moving
from .notebooks import Notebook, originals, places, read

INDEX = "index.ipynb"
EARLIER = "earlier-editions"


def around(folder: Path) -> Path | None:
    """The workspace that `folder` is, or whose lesson it is."""
    lessons = {place.parent.name for place in places(NOTEBOOKS)} - {""}
    for candidate in (folder, folder.resolve().parent):
        if (candidate / INDEX).is_file() and any((candidate / name).is_dir() for name in lessons):
            return candidate
    return None


@dataclass
class Changes:
    """What `fill` did with each notebook that was missing or of an earlier edition."""

    copied: list[Path] = field(default_factory=list)
    refreshed: list[Path] = field(default_factory=list)  # She had not changed these.
    updated: list[Path] = field(default_factory=list)  # These now hold her answers.
    outdated: list[Path] = field(default_factory=list)  # These hold work, and were left alone.


def fill(folder: Path, update: bool = False) -> Changes:
    """Copy the missing notebooks and refresh the untouched. With `update`, the worked ones too."""
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file: name a folder for your work")
    changes = Changes()
    blank = originals()
    for place, original in blank.items():
        if not (folder / place).exists():
            _write(editions.stamped(original), folder / place)
            changes.copied.append(place)
    for place, original in blank.items():
        path = folder / place
        copy = read(path)
        if copy is None or not editions.is_outdated(copy, place, original):
            continue
        if editions.is_untouched(copy, place):
            _write(editions.stamped(original), path)
            changes.refreshed.append(place)
        elif update:
            _keep(path, folder / EARLIER)
            changes.updated += _move_sections(copy, place, blank, folder)
            _write(editions.with_work(original, copy, place), path)
            changes.updated.append(place)
        else:
            changes.outdated.append(place)
    return changes


def _move_sections(
    copy: Notebook, place: Path, blank: dict[Path, Notebook], folder: Path
) -> list[Path]:
    """Move the sections of `copy` that other lessons now have. Returns those that got some work."""
    own, changed = editions.own_cells(copy, place, blank[place]), []
    for other, original in blank.items():
        section = moving.moved_section(copy, blank[place], original)
        there = read(folder / other) if section else None
        if section and there and moving.move(copy, own, section, there, other, original):
            _write(there, folder / other)
            changed.append(other)
    return changed


def _write(notebook: Notebook, path: Path) -> None:
    write_whole(path, (json.dumps(notebook, indent=1) + "\n").encode())


def _keep(path: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    numbered = (f"{path.stem}-{number}.ipynb" for number in itertools.count(2))
    free = (name for name in itertools.chain([path.name], numbered) if not (folder / name).exists())
    shutil.copy2(path, folder / next(free))
