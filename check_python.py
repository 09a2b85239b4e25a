"""Stop `make` at once if this Python would have to compile a library that the course needs.

It runs before anything is installed, and under old versions of Python too.
"""

from __future__ import annotations

import platform
import sys
import sysconfig


def obstacle(version: tuple[int, ...], build: str, system: tuple[int, ...]) -> str:
    """Why this Python cannot install the course, and what can; or "" if it can.

    `build` is its platform, such as "macosx-arm64", and `system` the version of macOS or glibc.
    """
    name = "Python " + ".".join(map(str, version))
    remedy = "Install Python 3.12, and run: make PYTHON=python3.12"
    is_mac = build.startswith("macosx")
    if build.startswith("win") and build != "win-amd64":
        return "On Windows, the course needs the x64 build of Python 3.12. It runs on ARM too."
    if build.startswith("linux") and (
        system < (2, 28) or not build.endswith(("x86_64", "aarch64"))
    ):
        return "On Linux, the course needs a 64-bit Python 3.12, and glibc 2.28 or later."
    if is_mac and system < (13,):
        return "The course needs macOS 13 or later, with Python 3.12."
    if not (3, 11) <= version <= (3, 14):
        return f"The course needs Python 3.11 to 3.14, and this is {name}. {remedy}"
    if is_mac and system < (15,) and version > (3, 12):
        return f"Before macOS 15, the course needs Python 3.11 or 3.12, not {name}. {remedy}"
    if is_mac and build.endswith("x86_64") and version > (3, 13):
        return f"On an Intel Mac, the course needs Python 3.11 to 3.13, not {name}. {remedy}"
    return ""


def main() -> str | None:
    if platform.python_implementation() != "CPython" or sysconfig.get_config_var("Py_GIL_DISABLED"):
        return "The course needs the standard build of Python. Run: make PYTHON=python3.12"
    system = platform.mac_ver()[0] or platform.libc_ver()[1]
    numbers = tuple(int(part) for part in system.split(".") if part.isdigit())
    if numbers == (10, 16):  # Every later macOS says this to a Python that an old compiler built.
        numbers = (13,)
    build = sysconfig.get_platform().replace("universal2", platform.machine())
    return obstacle(sys.version_info[:2], build, numbers) or None


if __name__ == "__main__":
    sys.exit(main())
