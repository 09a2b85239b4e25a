"""Put a process behind walls. The kinds differ in how they hide files and other processes.

They share the limits and the filter of system calls.
"""

import contextlib
import ctypes
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from . import landlock, limits, seccomp
from .linux import libc, prctl

HOME = "/home/student"  # in bubblewrap

_FILE = "walls.json"
# Libraries read these to count cores and memory, and to find each other.
_MACHINE = [limits.ALL_THREADS, "/proc/cpuinfo", "/proc/meminfo", "/proc/stat"]
_MACHINE += ["/sys/fs/cgroup/cpu.max", "/sys/fs/cgroup/cpu"]
_OWN_PROCESS = [f"/proc/self/{name}" for name in ("maps", "stat", "statm", "status")]
_NOBODY, _UNUSED_IDS = 65534, 1_900_000_000
_NEW_MOUNT, _NEW_IPC, _NEW_USER, _NEW_PID, _NEW_NET = (1 << bit for bit in (17, 27, 28, 29, 30))
_READ_ONLY, _NO_SUID, _NO_DEVICES, _NO_EXEC, _RECURSIVE, _PRIVATE = 1, 2, 4, 8, 1 << 14, 1 << 18
_KEEP_CAPABILITIES, _SET_CHILD_SUBREAPER, _AMBIENT, _RAISE = 8, 36, 47, 2
_CAPABILITY_VERSION, _IGNORE_FILE_MODES = 0x20080522, 1


@dataclass(frozen=True)
class Walls:
    """`kind` is "bubblewrap", "Landlock", "account", or "" for none. The rest is for Landlock."""

    kind: str = ""
    abi: int = 0
    shown: list[str] = field(default_factory=list)
    readable: list[str] = field(default_factory=list)  # the parts of them that are not hidden

    def save(self, kit: Path) -> None:
        (kit / _FILE).write_text(json.dumps(vars(self)), encoding="utf-8")

    @classmethod
    def load(cls, kit: Path) -> "Walls":
        return cls(**json.loads((kit / _FILE).read_bytes()))

    def prepare(self) -> None:
        """Do, in the server, all that is the same for each student."""
        if self.kind:
            prctl(_SET_CHILD_SUBREAPER, 1)  # It can then wait for the end of all her processes.
            seccomp.compiled(None)
        if self.kind == "Landlock":
            readable = [*self.readable, "/proc", *_MACHINE]
            landlock.restrict(self.abi, self.shown, readable, str(Path.home().parent))

    @contextlib.contextmanager
    def raised(self) -> Iterator[None]:
        """Confine this process for good. The block may still set the modes of files in her home."""
        counted_alone = False
        if self.kind == "bubblewrap":
            _enter_compartment()
            counted_alone = True
        elif self.kind == "Landlock":
            # What `prepare` has hidden stays hidden, so these few rules are enough.
            readable = [*self.shown, *_MACHINE, *_OWN_PROCESS]
            for path in _OWN_PROCESS:  # If Linux forgot such a file, it would lose its rule.
                os.open(path, os.O_PATH)
            landlock.restrict(self.abi, self.shown, readable, str(Path.home()))
            counted_alone = _leave_root(ignore_file_modes=True)
        elif self.kind == "account":
            counted_alone = _leave_root()
        yield
        limits.restrict(counted_alone)
        if self.kind:
            signals_stay_inside = self.kind == "bubblewrap" or self.abi >= landlock.SCOPES_SIGNALS
            seccomp.load(only_signal=None if signals_stay_inside else os.getpid())


def _leave_root(ignore_file_modes: bool = False) -> bool:
    """Give up all privileges, and return whether this process now has an account of its own.

    Root is exempt from the limit on processes, so it changes its account. Under Landlock it goes
    on to `ignore_file_modes`, since Python may lie in root's private folder.
    """
    own, was_root = _UNUSED_IDS + os.getpid(), os.geteuid() == 0
    if was_root:
        prctl(_KEEP_CAPABILITIES, 1)
        for account in (own, _NOBODY):  # A container may know few accounts, or only root.
            with contextlib.suppress(OSError):
                os.setgroups([])
                os.setgid(account)
                with contextlib.suppress(PermissionError):
                    os.chown(Path.home(), account, account)
                os.setuid(account)
                break
    if ignore_file_modes and was_root and os.geteuid() != 0:
        _keep_capabilities(1 << _IGNORE_FILE_MODES)
        prctl(_AMBIENT, _RAISE, _IGNORE_FILE_MODES)  # for the programs that she starts
    else:
        _keep_capabilities(0)
    return os.getuid() == own


def _keep_capabilities(mask: int) -> None:
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0)
    libc("capset", header, (ctypes.c_uint32 * 6)(mask, mask, mask))


def _enter_compartment() -> None:
    """Move into a fresh, unprivileged compartment of the bubblewrap sandbox that we are in.

    Students take turns in one sandbox, so each gets her own processes, network, IPC and scratch
    space. The compartment's first process stays in the caller's process group and out of her
    reach; when it is killed, Linux ends everything that she started.
    """
    libc("unshare", _NEW_MOUNT | _NEW_IPC | _NEW_PID | _NEW_NET)
    _continue_in_child()
    _mount("none", "/", _RECURSIVE | _PRIVATE)
    size = limits.home_size(Path(__file__).parents[1])
    _mount("tmpfs", HOME, _NO_SUID | _NO_DEVICES, f"size={size},nr_inodes={limits.FILES}")
    sealed = _READ_ONLY | _NO_SUID | _NO_DEVICES | _NO_EXEC
    try:
        _mount("proc", "/proc", sealed)
    except PermissionError:  # refused where parts of the outer one are covered
        _mount("tmpfs", "/proc", sealed)
    _continue_in_child()
    os.setsid()
    _leave_root()
    libc("unshare", _NEW_USER)  # gives up all power over the namespaces above
    _keep_capabilities(0)


def _mount(kind: str, target: str, flags: int, options: str = "") -> None:
    libc("mount", kind.encode(), target.encode(), kind.encode(), flags, options.encode())


def _continue_in_child() -> None:
    if child := os.fork():
        os.closerange(0, 256)
        os._exit(1 if os.waitpid(child, 0)[1] else 0)
