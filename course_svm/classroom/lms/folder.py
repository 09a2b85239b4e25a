"""A plain folder: a notebook, a zip or a folder for each student, named after the student."""

import re
from collections import Counter, defaultdict

from ...errors import CourseError
from ..handins.archives import File
from ..handins.receipt import Receipt
from .system import Delivery, Download, Sorting, System


class Folder(System):
    name = "plain folder"

    def sort(self, download: Download, depth: int) -> Sorting:
        work, lesson = download.work(), download.lesson
        if download.depth is None:
            while _is_wrapper(work, depth, lesson):
                depth += 1
            _refuse_sections(work, depth, lesson)
        wrappers = {file.parts[:depth] for file in work}
        sorting = Sorting(self.name)
        owned: dict[tuple[str, ...], list[File]] = defaultdict(list)
        for file in download.files:
            if file.parts[:depth] in wrappers and (owner := _owner(file.parts[depth:], lesson)):
                owned[*file.parts[:depth], owner].append(file)
            else:
                cause = file.problem or "its name does not say whose notebook it is"
                sorting.unplaced.append(f"{file.name}: {cause}")
        holders = Counter(path[-1] for path in owned)
        for path, files in owned.items():
            key = path[-1] if holders[path[-1]] == 1 else " ".join(path)
            named = [(file.parts[-1], file) for file in files]
            sorting.deliveries.append(Delivery(Receipt(self.name, key), named))
        return sorting


def _is_wrapper(files: list[File], depth: int, lesson: str) -> bool:
    """Whether one folder holds the whole class, and is not just a single student's."""
    if len({file.parts[: depth + 1] for file in files}) != 1:
        return False
    owners = [_owner(file.parts[depth + 1 :], lesson) for file in files]
    several = len({*owners} - {""}) > max(1, owners.count(""))
    unnamed = len(files[0].parts) > depth + 1 and not _owner(files[0].parts[depth:], lesson)
    deeper = all(len(file.parts) > depth + 2 for file in files)
    return several or unnamed or (deeper and _is_wrapper(files, depth + 1, lesson))


def _refuse_sections(files: list[File], depth: int, lesson: str) -> None:
    """Folders may be sections if most hold several names that no other folder has."""
    inside: dict[str, set[str]] = defaultdict(set)
    for file in files:
        if len(file.parts) > depth:
            inside[file.parts[depth]].add(_owner(file.parts[depth + 1 :], lesson))
    folders = Counter(name for names in inside.values() for name in names)
    own = {f: sorted(n for n in names if n and folders[n] == 1) for f, names in inside.items()}
    sections = [f for f, names in own.items() if len(names) > max(1, len(inside[f]) / 2)]
    if sections and 2 * len(sections) >= len(inside):
        folder = sections[0]
        raise CourseError(
            f"Is {folder} a student, or a section with the students {own[folder][0]} and "
            f"{own[folder][1]}? Nothing was collected. Give --depth {depth} for a student, or "
            f"--depth {depth + 1} for a section."
        )


def _owner(parts: tuple[str, ...], lesson: str) -> str:
    """The student that a path's first part names, less the lesson's name and a copy's number."""
    if not parts or "/" in parts[0]:
        return ""
    name, is_file = re.subn(r"(?i)\.(ipynb(\.\w+)?|zip)$", "", parts[0])
    if len(parts) == 1 and not is_file:
        return ""
    name = re.sub(r" ?\(\d+\)$|-Copy\d+$", "", name) if is_file else name
    return re.sub(rf"(?i)[ _-]*{re.escape(lesson)}[ _-]*", " ", name).strip()
