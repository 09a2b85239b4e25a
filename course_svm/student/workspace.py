"""A student's folder of notebooks."""

import itertools
import json
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import CourseError
from ..files import write_whole
from ..material import NOTEBOOKS
from . import editions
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
    for place, original in originals().items():
        path = folder / place
        if not path.exists():
            _write(editions.stamped(original), path)
            changes.copied.append(place)
            continue
        copy = read(path)
        if copy is None or not editions.is_outdated(copy, place, original):
            continue
        if editions.is_untouched(copy, place):
            _write(editions.stamped(original), path)
            changes.refreshed.append(place)
        elif update:
            _keep(path, folder / EARLIER)
            _write(editions.with_work(original, copy, place), path)
            changes.updated.append(place)
        else:
            changes.outdated.append(place)
    return changes


def _write(notebook: Notebook, path: Path) -> None:
    write_whole(path, (json.dumps(notebook, indent=1) + "\n").encode())


def _keep(path: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    numbered = (f"{path.stem}-{number}.ipynb" for number in itertools.count(2))
    free = (name for name in itertools.chain([path.name], numbered) if not (folder / name).exists())
    shutil.copy2(path, folder / next(free))
