"""What student code may use. Linux enforces some limits, and the grader watches from outside."""

import contextlib
import sys
from pathlib import Path

MEMORY = 3 << 30  # bytes, with the libraries
PROCESSES = 32  # threads count too
DISK = 64 << 20  # bytes
FILES = 4096  # folders count too
ALL_THREADS = "/proc/loadavg"  # Its fourth field is "running/all".


def home_size(kit: Path) -> int:
    """Return the bytes that her folder may hold, with its copy of the lesson's data files."""
    return DISK + sum(path.stat().st_size for path in kit.glob("files/**/*") if path.is_file())


def restrict(counted_alone: bool) -> None:
    """Set the limits that Linux enforces.

    Linux counts the processes of an account together. Unless hers are `counted_alone`, its limit
    only keeps the machine alive until the grader looks.
    """
    if sys.platform != "linux":
        return
    import resource

    processes = PROCESSES
    if not counted_alone:
        processes = 8 * PROCESSES + int(Path(ALL_THREADS).read_text().split()[3].split("/")[1])
    limits = {
        resource.RLIMIT_AS: MEMORY,
        resource.RLIMIT_NPROC: processes,
        resource.RLIMIT_FSIZE: DISK,
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_NOFILE: 128,
    }
    for kind, limit in limits.items():
        with contextlib.suppress(ValueError):  # it is lower already
            resource.setrlimit(kind, (limit, limit))
