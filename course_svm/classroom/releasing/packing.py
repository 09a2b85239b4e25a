"""The two forms in which a kit is handed out: a zip, and one notebook that carries it."""

import base64
import zipfile
from copy import deepcopy
from pathlib import Path
from typing import Literal

import nbformat
from nbformat import NotebookNode

from .kit_cells import ABOUT, BESIDE_ITS_KIT, OPENING

# Where the package is loaded already, as in grading, this cell does nothing.
_UNPACKING = """\
#@title Run this cell first. It unpacks the checks for this notebook.
def _unpack_kit(packed):
    import base64, io, pathlib, sys, tempfile, zipfile

    if "course_svm" in sys.modules:
        return
    home = tempfile.mkdtemp(prefix="course_svm-")
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))) as archive:
        for member in archive.namelist():
            name, content = member.partition("/")[2], archive.read(member)
            path = pathlib.Path(home if name.startswith("course_svm/") else "", name)
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            elif path.read_bytes() != content:
                raise RuntimeError(
                    "This folder holds another file called " + name + ", with other contents. "
                    "Rename that file, or move the notebook into an empty folder."
                )
    sys.path.insert(0, home)


_unpack_kit("{packed}")"""
_ON_ITS_OWN = (
    "Google Colab has them all. Run the next cell first, and again after each restart. "
    "To hand in from Colab, choose *File → Download → Download .ipynb*."
)


def packages(folder: Path) -> tuple[Path, Path]:
    """The zip and the single file of the kit in `folder`."""
    return Path(f"{folder}.zip"), Path(f"{folder}.ipynb")


def pack(blank: NotebookNode, folder: Path) -> None:
    """Write both packages beside the kit in `folder`, whose notebook is `blank`."""
    zipped, single = packages(folder)
    notebook = folder / single.name
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path != notebook)
    _add(files, folder.parent, zipped, mode="w")
    packed = base64.b64encode(zipped.read_bytes())  # so that the data is compressed only once
    _add([notebook], folder.parent, zipped, mode="a")
    alone = deepcopy(blank)
    cells = {cell.id: cell for cell in alone.cells}
    cells[ABOUT].source = cells[ABOUT].source.replace(BESIDE_ITS_KIT, _ON_ITS_OWN)
    cells[OPENING].source = _UNPACKING.format(packed=packed.decode())
    cells[OPENING].metadata["cellView"] = "form"
    nbformat.write(alone, single)


def _add(files: list[Path], root: Path, zipped: Path, mode: Literal["w", "a"]) -> None:
    with zipfile.ZipFile(zipped, mode, zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in files:
            archive.write(path, path.relative_to(root))
