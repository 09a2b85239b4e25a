"""The course's own notebooks: where they are, and what their cells check."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the notebooks inside the package; a checkout has them beside it.
_ROOT = _PACKAGE / "material" if (_PACKAGE / "material").is_dir() else _PACKAGE.parent
SOLUTIONS = _ROOT / "solutions"
NOTEBOOKS = _ROOT / "notebooks"

_CHECK = re.compile(r"""^check\(\s*["'](\w+)["']""", re.MULTILINE)


def checked_exercise(cell: Mapping[str, Any]) -> str | None:
    """The exercise that a test cell checks; None for any other cell, plain asserts too."""
    marks = cell.get("metadata", {}).get("nbgrader", {})
    if cell.get("cell_type") != "code" or not marks.get("grade") or marks.get("solution"):
        return None
    found = _CHECK.search("".join(cell.get("source", "")))
    return found[1] if found else None
