"""What students get of a lesson: the cells and the side files that they need, and no others."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path, PurePath
from urllib.parse import unquote

from nbformat import NotebookNode
from nbgrader.utils import find_all_files

from ...cells import is_worked

DATA = "data"
_OTHER_NOTEBOOK = re.compile(r"\[([^\]\n]+)\]\(\.\./[^)\s]*\.ipynb[^)\s]*\)")
_IMPORT = re.compile(r"(?m)^\s*(?:from\s+(\w+)[\w.]*\s+import\b|import\s+([^#;\n]+))")
# Between a folder and a name: a/b, a\\b, Path("a") / "b" or join("a", "b").
_SEPARATOR = r"""(?:[/\\]+|["']\)?\s*[,/]\s*["'])"""


def withhold(blank: NotebookNode) -> None:
    """Take worked solutions, and the pictures of model answers, out of the students' notebook."""
    blank.metadata.pop("widgets", None)  # saved outputs of the instructor's run
    blank.cells = [cell for cell in blank.cells if not is_worked(cell)]
    for cell in blank.cells:
        for name in list(cell.get("attachments", ())):
            if f"attachment:{name}" not in unquote(cell.source):
                del cell.attachments[name]
        if cell.cell_type == "markdown" and "nbgrader" not in cell.metadata:
            cell.source = _OTHER_NOTEBOOK.sub(r"\1", cell.source)  # No kit holds those.


def side_files(folder: Path, ignore: Iterable[str]) -> list[Path]:
    """The files beside the notebook in `folder`, relative to it, without those to `ignore`."""
    found = find_all_files(str(folder), [*ignore, "*.ipynb", "course_svm"])
    return sorted(Path(name).relative_to(folder) for name in found)


def share(files: Iterable[Path], blank: NotebookNode, source: Path, kit: Path) -> None:
    """Copy from `source` to `kit` the files that are under data/ or that the notebook names."""
    text = "\n".join(cell.source for cell in blank.cells)
    text += "\n" + unquote(text)
    modules = _imported("\n".join(cell.source for cell in blank.cells if cell.cell_type == "code"))
    kit.mkdir(parents=True, exist_ok=True)
    for file in files:
        is_data = file.parts[0] == DATA and len(file.parts) > 1
        is_imported = file.suffix == ".py" and file.parts[0].removesuffix(".py") in modules
        if is_data or is_imported or _is_named(file, text):
            (kit / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / file, kit / file)


def _imported(code: str) -> set[str]:
    """The top-level modules that the code imports.

    >>> sorted(_imported("import a.b as c, d\\nfrom e.f import g"))
    ['a', 'd', 'e']
    """
    names = ",".join(one or several for one, several in _IMPORT.findall(code))
    return set(re.findall(r"(?:^|,)\s*(\w+)", names))


def _is_named(file: PurePath, text: str) -> bool:
    """Whether the text holds the file's whole path, and not as a part of another.

    >>> text = 'Your notes go with old/labels.csv and Path("in") / "x.csv".'
    >>> [_is_named(PurePath(name), text) for name in ("in/x.csv", "labels.csv", "notes")]
    [True, False, False]
    """
    if file.name not in text:
        return False
    path = _SEPARATOR.join(map(re.escape, file.parts))
    start = r"(?<![\w./\\-])"
    if not file.suffix and len(file.parts) == 1:  # It may be an ordinary word, unless it is quoted.
        start = r"""(?:["'`]|\]\()"""
    return bool(re.search(rf"{start}(\./)?{path}(?![\w~/-]|\.\w)", text))
