"""Landlock, with which any process can limit the files that it and its children may use."""

import os
import stat
import struct
from collections.abc import Iterable

from .linux import forbid_new_privileges, libc

SCOPES_SIGNALS = 6  # the first version that does

# As in linux/landlock.h. These system calls have the same numbers on every processor.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH, _SOCKETS_AND_SIGNALS = 1, 1, 0b11
_EXECUTE, _WRITE, _READ, _LIST, _TRUNCATE = 1, 1 << 1, 1 << 2, 1 << 3, 1 << 14
_MAKE_DEVICES = 1 << 6 | 1 << 11
_OF_FILES = _EXECUTE | _WRITE | _READ | _TRUNCATE
_RIGHTS_BY_VERSION = {1: 13, 2: 14}  # Later versions have all 15 rights that are used here.
_DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")


def abi() -> int:
    """Return the version of Landlock that this Linux offers, or 0."""
    try:
        return libc("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError:
        return 0


def restrict(version: int, listable: Iterable[str], readable: Iterable[str], writable: str) -> None:
    """Give up all other files for good. A folder stands for all that is under it."""
    handled = (1 << _RIGHTS_BY_VERSION.get(version, 15)) - 1
    scopes = _SOCKETS_AND_SIGNALS if version >= SCOPES_SIGNALS else 0
    attributes = struct.pack("=QQQ", handled, 0, scopes)
    ruleset = libc("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
    rules = [(path, _LIST) for path in listable]
    rules += [(path, _READ | _EXECUTE) for path in readable]
    rules += [(path, _READ | _WRITE) for path in _DEVICES]
    for path, rights in (*rules, (writable, handled & ~_MAKE_DEVICES)):
        try:
            place = os.open(path, os.O_PATH)
        except FileNotFoundError:
            continue
        if not stat.S_ISDIR(os.fstat(place).st_mode):
            rights &= _OF_FILES
        if rights:
            libc("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, place), 0)
        os.close(place)
    forbid_new_privileges()
    libc("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
