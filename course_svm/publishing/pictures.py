"""The pictures of a lesson, as files in the folder that Sphinx reads."""

import base64
import hashlib
import mimetypes
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from nbformat import NotebookNode

from ..errors import CourseError
from .blocks import CODE_OR_FORMULA, escaped

_TYPES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")
_ADDRESS = re.compile(
    rf"""{CODE_OR_FORMULA}|(?P<start>!\[[^\]]*\]\(|<img\b[^<>]*?\bsrc=["'])"""
    r"""(?!https?:|data:)(?P<address>[^"')]+?)(?=\s*["')])"""
)


@dataclass(frozen=True)
class Pictures:
    folder: Path

    def _kept(self, content: bytes, suffix: str) -> str:
        name = hashlib.sha256(content).hexdigest()[:16] + suffix
        (self.folder / name).write_bytes(content)
        return f"/{name}"

    def _address(self, bundle: NotebookNode) -> str:
        for kind in _TYPES:
            if data := "".join(bundle.get(kind, "")):
                content = data.encode() if kind.endswith("xml") else base64.b64decode(data)
                return self._kept(content, mimetypes.guess_extension(kind) or "")
        return ""

    def of_output(self, output: NotebookNode, caption: str) -> str:
        """The Markdown that shows an output's picture, or "" if it has none."""
        if not (address := self._address(output.get("data", {}))):
            return ""
        stated = output.get("metadata", {}).get("image/png", {})
        width = f"{{width={stated['width']}px}}" if "width" in stated else ""
        return f"![{escaped(stated.get('alt', caption))}]({address}){width}"

    def of_text(self, cell: NotebookNode, lesson: Path) -> str:
        """The text of a cell, whose attachments and pictures in the `lesson`'s folder are kept."""

        def moved(found: re.Match[str]) -> str:
            if not found["start"]:
                return found[0]
            name = unquote(found["address"])
            if bundle := cell.get("attachments", {}).get(name.removeprefix("attachment:")):
                return found["start"] + self._address(bundle)
            if not (lesson / name).is_file():
                raise CourseError(f"{lesson.name} shows the picture {name}, which is missing.")
            return found["start"] + self._kept((lesson / name).read_bytes(), Path(name).suffix)

        return _ADDRESS.sub(moved, cell.source)
