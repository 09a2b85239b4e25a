"""The files that student code may read: Python and its libraries, and nothing else.

A path is shown or hidden. Where one lies inside another, the innermost decides.
"""

import mimetypes
import os
import site
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

PACKAGE = Path(__file__).parents[3]
SYSTEM = ("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib")
# Libraries read these if they exist, and under Landlock a hidden file still exists.
_TABLES = ("/etc/ld.so.cache", "/etc/alternatives", "/usr/share/zoneinfo", *mimetypes.knownfiles)


def shown_and_hidden(secrets: Iterable[str]) -> tuple[set[Path], set[Path]]:
    """Return what Python needs to run, and the `secrets` with every copy of the reference."""
    prefixes = {Path(sys.prefix), Path(sys.base_prefix)}
    shown = {Path(path) for path in (*SYSTEM, *_TABLES, site.getusersitepackages())}
    shown |= {prefix / name for prefix in prefixes for name in ("bin", "lib", "lib64")}
    shown |= {Path(sys.prefix, "pyvenv.cfg"), *_links(Path(sys.executable))}
    hidden = {PACKAGE, *map(Path, secrets)}
    if (PACKAGE.parent / "solutions").is_dir():  # a checkout
        hidden.add(PACKAGE.parent)
    for folder in shown:
        hidden.update(folder.glob("python3*/*-packages/course_svm"), folder.glob("course_svm"))
    return {p for p in shown if os.path.exists(p)}, {p for p in hidden if os.path.exists(p)}


def _links(path: Path) -> list[Path]:
    """The folders that a chain of symbolic links passes through."""
    if not path.is_symlink():
        return [path.parent]
    return [path.parent, *_links(Path(os.path.normpath(path.parent / path.readlink())))]


def mounts(shown: Iterable[Path], hidden: Iterable[Path]) -> list[str]:
    """Return bubblewrap's options that show some paths read-only and blank out others.

    A hidden path is blanked under every name that a shown one gives it, as `lib64` does to `lib`.
    """
    real = {path: path.resolve() for path in shown}
    secret = {path.resolve() for path in hidden}
    blanks = {
        name / path.relative_to(target)
        for name, target in real.items()
        for path in secret
        if path.is_relative_to(target)
    }
    options: list[str] = []
    sealed: list[str] = []
    visible: dict[Path, bool] = {}
    for path in sorted({*real, *blanks}):
        within = next((visible[parent] for parent in path.parents if parent in visible), False)
        visible[path] = path not in blanks
        if visible[path] and not within:
            for parent in reversed(path.parents[:-1]):  # or bubblewrap makes them private
                options += ["--dir", str(parent)]
            options += ["--ro-bind", str(real[path]), str(path)]
        elif within and not visible[path] and path.is_dir():
            options += ["--tmpfs", str(path)]
            sealed += ["--remount-ro", str(path)]
        elif within and not visible[path]:
            options += ["--ro-bind", os.devnull, str(path)]
    return options + sealed


def readable(shown: Iterable[Path], hidden: Iterable[Path]) -> list[str]:
    """Return the files and whole folders that hold all that is shown and nothing that is hidden.

    Landlock can only allow, so a folder with something hidden in it is allowed entry by entry.
    """
    secret = {path.resolve() for path in hidden}
    mixed = {parent for path in secret for parent in path.parents}

    def parts(path: Path) -> Iterator[str]:
        if path in secret:
            return
        if path not in mixed:
            yield str(path)
            return
        for entry in path.iterdir():
            if not entry.is_symlink():  # A link can be followed only if its target is shown.
                yield from parts(entry)

    return sorted({part for path in shown for part in parts(path.resolve())})
