"""Remove what nbgrader would leave in a release, and students must not see."""

import re
from pathlib import Path
from urllib.parse import quote, unquote

from nbformat import NotebookNode

from ...cells import is_worked

_OTHER_NOTEBOOK = re.compile(r"\[([^\]\n]+)\]\(\.\./[^)\s]*\.ipynb[^)\s]*\)")


def withhold(source: NotebookNode, blank: NotebookNode, folder: Path) -> None:
    """Take worked solutions, and the pictures of model answers, out of `blank` and `folder`."""
    blank.metadata.pop("widgets", None)  # saved outputs of the instructor's run
    blank.cells = [cell for cell in blank.cells if not is_worked(cell)]
    for cell in blank.cells:
        for name in list(cell.get("attachments", ())):
            if f"attachment:{name}" not in unquote(cell.source):
                del cell.attachments[name]
        if cell.cell_type == "markdown" and "nbgrader" not in cell.metadata:
            cell.source = _OTHER_NOTEBOOK.sub(r"\1", cell.source)  # No kit holds those.
    prose = "\n".join(cell.source for cell in source.cells if cell.cell_type == "markdown")
    shown = "\n".join(cell.source for cell in blank.cells)
    for path in list(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        link = rf"""(\]\(<?|(src|href)=["']?)(\./)?({re.escape(name)}|{re.escape(quote(name))})"""
        is_named = re.search(rf"(?<![\w-]){re.escape(path.name)}", unquote(shown))
        if path.is_file() and re.search(link, prose) and not is_named:
            path.unlink()
