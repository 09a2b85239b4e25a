"""The system calls that student code may make, in every kind of sandbox.

All others fail, also those that Linux gains later. This closes what Landlock leaves open: sockets,
a file's mode, owner and times, other processes, shared IPC objects, and leaving the process group
that is killed at the end.
"""

import ctypes
import errno
import functools
import os
import socket
import struct
from collections.abc import Iterator

from .linux import forbid_new_privileges, libc

_ANY_ARGUMENTS = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 sendfile lseek
    close close_range dup dup2 dup3 pipe pipe2 eventfd2 fsync fdatasync ftruncate fadvise64 flock
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 getdents getdents64
    readlink readlinkat getcwd chdir fchdir umask mkdir mkdirat rmdir unlink unlinkat
    rename renameat renameat2 link linkat symlink symlinkat
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    sendto recvfrom shutdown getsockname getpeername getsockopt
    brk mmap munmap mremap mprotect madvise msync mincore mbind get_mempolicy membarrier
    fork vfork execve wait4 waitid exit exit_group arch_prctl prctl
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity sched_getparam
    sched_getscheduler sched_get_priority_max sched_get_priority_min getcpu getpriority
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack restart_syscall pause alarm getitimer setitimer
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    getpid gettid getppid getpgrp getpgid getsid getuid geteuid getresuid getgid getegid getresgid
    getgroups getrlimit setrlimit getrusage getrandom uname sysinfo
"""
# These fail with "Operation not permitted", which says more than "Function not implemented".
_REFUSED = """
    socket connect bind ptrace setsid setpgid truncate chmod fchmod fchmodat
    chown fchown lchown fchownat utime utimes futimesat utimensat
"""
_ALLOW, _FAIL, _MASKED_EQUAL = 0x7FFF0000, 0x00050000, 7  # as in seccomp.h
_SET_SECCOMP, _FILTER = 22, 2
_WHOLE, _NAMESPACES, _SOCKET_KIND = 0xFFFFFFFF, 0x7E020000, 0xF

Condition = tuple[int, int, int]  # The argument with this number, under this mask, has this value.


def _conditional(only_signal: int | None) -> Iterator[tuple[str, Condition | None]]:
    """Yield the calls that are allowed with some arguments. One condition that holds is enough."""
    import fcntl
    import termios

    yield "clone", (0, _NAMESPACES, 0)
    yield "socketpair", (1, _SOCKET_KIND, socket.SOCK_STREAM)  # A datagram can go to any address.
    for call in ("prlimit64", "sched_setaffinity"):
        yield call, (0, _WHOLE, 0)  # of the caller alone
    for call in ("kill", "tgkill"):
        yield call, None if only_signal is None else (0, _WHOLE, only_signal)
    # Before Linux 6.2, Landlock lets a file be emptied if it is opened without writing.
    modes = [os.O_RDONLY, os.O_WRONLY, os.O_RDWR, os.O_WRONLY | os.O_TRUNC, os.O_RDWR | os.O_TRUNC]
    for mode in modes:
        yield "open", (1, 0b11 | os.O_TRUNC, mode)
        yield "openat", (2, 0b11 | os.O_TRUNC, mode)
    for name in ("DUPFD", "DUPFD_CLOEXEC", "GETFD", "SETFD", "GETFL", "SETFL", "SETLK", "SETLKW"):
        yield "fcntl", (1, _WHOLE, getattr(fcntl, f"F_{name}"))
    for name in ("TCGETS", "TIOCGWINSZ", "FIONBIO", "FIONREAD", "FIOCLEX", "FIONCLEX"):
        yield "ioctl", (1, _WHOLE, getattr(termios, name))


@functools.cache
def _library() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        raise OSError("the system's library libseccomp is missing, and must be installed") from None
    library.seccomp_init.restype = ctypes.c_void_p
    return library


@functools.cache
def compiled(only_signal: int | None) -> bytes:
    """Return the filter as a BPF program. It allows signals only to the process `only_signal`."""
    library = _library()
    context = ctypes.c_void_p(library.seccomp_init(_FAIL | errno.ENOSYS))
    rules: list[tuple[int, str, Condition | None]] = []
    rules += [(_ALLOW, call, None) for call in _ANY_ARGUMENTS.split()]
    rules += [(_ALLOW, call, condition) for call, condition in _conditional(only_signal)]
    rules += [(_FAIL | errno.EPERM, call, None) for call in _REFUSED.split()]
    for action, call, condition in rules:
        number = library.seccomp_syscall_resolve_name(call.encode())
        if number < 0:  # This processor has no such call.
            continue
        test = condition and struct.pack("=IIQQ", condition[0], _MASKED_EQUAL, *condition[1:])
        if failure := library.seccomp_rule_add_array(context, action, number, bool(test), test):
            raise OSError(-failure, f"libseccomp refused the rule for {call}")
    reading, writing = os.pipe()  # A program is at most 32 KiB, which a pipe holds.
    with open(reading, "rb") as program:
        failure = library.seccomp_export_bpf(context, writing)
        os.close(writing)
        if failure:
            raise OSError(-failure, "libseccomp could not compile the filter")
        return program.read()


def load(only_signal: int | None) -> None:
    """Hold this process and its children to the filter for good."""
    program = compiled(only_signal)
    description = _Program(len(program) // 8, program)
    forbid_new_privileges()
    libc("prctl", _SET_SECCOMP, _FILTER, ctypes.byref(description), 0, 0)


class _Program(ctypes.Structure):
    _fields_ = [("instructions", ctypes.c_ushort), ("start", ctypes.c_char_p)]
