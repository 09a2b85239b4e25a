"""Calls to Linux that Python has no function for."""

import ctypes
import functools
import os

_NO_NEW_PRIVILEGES = 38


@functools.cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def libc(function: str, *arguments: object) -> int:
    """Return the result of a function of the C library. Raises OSError."""
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    if (result := getattr(_library(), function)(*words)) < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result


def prctl(option: int, first: int, second: int = 0) -> None:
    libc("prctl", option, first, second, 0, 0)


def forbid_new_privileges() -> None:
    """From now on, no program that is started gains a privilege, as `sudo` would."""
    prctl(_NO_NEW_PRIVILEGES, 1)
