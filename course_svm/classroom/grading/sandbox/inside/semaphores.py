"""Let `multiprocessing` work without /dev/shm, which Landlock could only share with everyone."""

import _multiprocessing
import ctypes
import mmap
import multiprocessing.heap
from typing import Any

from .linux import libc

_Named: Any = _multiprocessing.SemLock
_kept: list[mmap.mmap] = []


class _Unnamed(_Named):
    """A semaphore in memory that the children of this process share."""

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
        _kept.append(memory := mmap.mmap(-1, mmap.PAGESIZE))
        address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        libc("sem_init", address, True, value)
        return _Named._rebuild(address, kind, maxvalue, None)


def use_unnamed() -> None:
    vars(_multiprocessing)["SemLock"] = _Unnamed
    multiprocessing.heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
