"""The text in a file, also inside archives, compressed files, office documents and PDFs."""

import bz2
import gzip
import lzma
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from ...errors import CourseError

MOST_BYTES = 2 * 10**9  # in one file, unpacked
DEEPEST = 8  # archives inside each other
_CHUNK, _OVERLAP = 2**24, 2**20
_COMPRESSED: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_UNREADABLE = (b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd")  # 7z, RAR and Zstandard


def texts(path: Path) -> Iterator[str]:
    """The file's text, in parts that overlap. Refuses a file that cannot be read to its end."""
    size = 0
    try:
        with path.open("rb") as file:
            for text, length in _texts(file, DEEPEST):
                size += length
                if size > MOST_BYTES:
                    raise ValueError(f"it holds more than {MOST_BYTES // 10**9} GB")
                yield text
    except Exception as error:  # Each format has errors of its own.
        raise CourseError(
            f"{path.name} cannot be searched for solutions ({error}). Replace it by its unpacked "
            "contents, or hand it out apart from the kit."
        ) from error


def _texts(file: IO[bytes], depth: int) -> Iterator[tuple[str, int]]:
    """Each part of the text, and the number of bytes that it was read from."""
    if depth < 0:
        raise ValueError(f"it has archives more than {DEEPEST} deep")
    head = file.read(512)
    file.seek(0)
    if head.startswith(_UNREADABLE):
        raise ValueError("only zip, tar, gzip, bzip2 and xz are unpacked")
    if head.startswith(b"%PDF-"):
        import pypdf

        text = "\n".join(page.extract_text() for page in pypdf.PdfReader(file).pages)
        yield text, len(text)
    elif (members := _members(file, head)) is not None:
        for member in members:
            with member:
                yield from _texts(member, depth - 1)
    else:
        encoding = "utf-16" if head.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8"
        tail = b""
        while chunk := file.read(_CHUNK):
            yield (tail + chunk).decode(encoding, errors="ignore"), len(chunk)
            tail = chunk[-_OVERLAP:]


def _members(file: IO[bytes], head: bytes) -> Iterator[IO[bytes]] | None:
    """The files inside an archive or a compressed file. None for any other file."""
    if head.startswith(b"PK\x03\x04"):
        archive = zipfile.ZipFile(file)
        return map(archive.open, archive.infolist())
    if head[257:262] == b"ustar":
        tar = tarfile.TarFile(fileobj=file)
        return filter(None, (tar.extractfile(member) for member in tar if member.isfile()))
    for signature, decompress in _COMPRESSED.items():
        if head.startswith(signature):
            return iter([decompress(file)])
    return None
