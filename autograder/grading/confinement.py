"""Shuts a process in with the kernel's own means: Landlock for files, seccomp for the rest.

Both are lists of what is allowed, need no privilege, and bind root like anyone else.
"""

import ctypes
import errno
import os
import signal
import socket
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from autograder.errors import CourseError
from autograder.grading.limits import MIB, Limits

_PACKAGE = Path(__file__).resolve().parents[1]
_SYSTEM = (
    *("/dev/urandom", "/etc/ld.so.cache", "/etc/mime.types", "/etc/os-release"),
    *("/usr/share/zoneinfo", "/usr/lib64", f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}"),
)
# None of these starts a program, opens a socket, signals a process or changes a file's rights.
_SYSCALLS = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 ftruncate fsync
    fdatasync flock stat lstat fstat newfstatat statx access faccessat faccessat2 readlink
    readlinkat getdents64 getcwd chdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk mmap munmap mremap mprotect madvise futex set_robust_list rseq membarrier exit exit_group
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer
    pause nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 eventfd2
    sendto recvfrom getsockname getsockopt shutdown getpid getppid gettid getuid geteuid getgid
    getegid getrandom uname sysinfo sched_yield sched_getaffinity getrlimit
"""
_CLONE_THREAD, _PR_SET_PDEATHSIG = 0x10000, 1
_ADDRESS_SPACE = 8 * 1024 * MIB  # beyond the memory limit: threads reserve far more than they use
_OPEN_FILES = 64


@cache
def obstacle() -> str | None:
    """Why student code cannot be confined on this machine, if it cannot."""
    if sys.platform != "linux":
        return "confinement needs Linux"
    try:
        import landlock

        if landlock.landlock_abi_version() < 1:
            return "this kernel has Landlock turned off"
    except Exception as error:
        return f"Landlock is not available; it needs Linux 5.13 or later ({error})"
    try:
        import pyseccomp

        if pyseccomp.get_api() < 2:
            return "this kernel has no seccomp filters"
    except (ImportError, OSError, RuntimeError) as error:
        return f"seccomp is not available; it needs the system package libseccomp2 ({error})"
    return None


def require_confinement() -> None:
    if why := obstacle():
        raise CourseError(
            f"Student code cannot be confined here: {why}.\n"
            "Unconfined, it can read the solutions, change grades and use your files and network. "
            "Grade on a recent Linux, or accept that with `course grade --unconfined`."
        )


class Confinement:
    """Prepared once, and entered by each child after the fork."""

    def __init__(self) -> None:
        from landlock import FSAccess

        readable = list(_readable())
        self._folders = [path for path, is_whole in readable if is_whole and path.is_dir()]
        self._files = [path for path, is_whole in readable if is_whole and not path.is_dir()]
        self._listings = [path for path, is_whole in readable if not is_whole]
        self._in_scratch = FSAccess.all() & ~(
            FSAccess.EXECUTE | FSAccess.MAKE_SYM | FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK
        )
        self._filter = _syscall_filter()
        self._prctl = ctypes.CDLL(None).prctl

    def enter(self, scratch: str, limits: Limits) -> None:
        """There is no way back. Call it before any thread starts."""
        import resource

        from landlock import FSAccess, Ruleset

        self._prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        # The watchdog enforces the limits. These bound what can happen between two of its looks.
        for kind, wanted in (
            (resource.RLIMIT_AS, limits.memory_mib * MIB + _ADDRESS_SPACE),
            (resource.RLIMIT_FSIZE, limits.disk_mib * MIB + MIB),
            (resource.RLIMIT_NOFILE, _OPEN_FILES),
            (resource.RLIMIT_CORE, 0),
        ):
            hard = resource.getrlimit(kind)[1]
            limit = int(wanted if hard == resource.RLIM_INFINITY else min(wanted, hard))
            resource.setrlimit(kind, (limit, limit))
        rules = Ruleset()
        rules.allow(*self._folders, rules=FSAccess.READ_FILE | FSAccess.READ_DIR)
        rules.allow(*self._files, rules=FSAccess.READ_FILE)
        rules.allow(*self._listings, rules=FSAccess.READ_DIR)
        rules.allow(os.devnull, rules=FSAccess.all_file() & ~FSAccess.EXECUTE)
        rules.allow(scratch, rules=self._in_scratch)
        rules.apply()
        self._filter.load()


def _readable() -> Iterator[tuple[Path, bool]]:
    """Python, its libraries and our own code: each path, and whether it may be read or only listed.

    Other entries of `sys.path` stay shut. One of them may be a clone, with the masters in it.
    """
    standard = Path(os.__file__).resolve().parent
    entries = {Path(entry).resolve() for entry in sys.path if os.path.isdir(entry)}
    sites = {entry for entry in entries if any(entry.glob("*.dist-info"))}
    for folder in {standard, *sites, *(e for e in entries if e.name == "lib-dynload")}:
        # Another installation's packages, or any copy of this course, could hold the solutions.
        shut = {folder / "site-packages", folder / _PACKAGE.name}
        if any(path.exists() for path in shut):
            yield folder, False
            yield from ((path, True) for path in folder.iterdir() if _is_open(path, shut))
        else:
            yield folder, True
    yield _PACKAGE, False
    for path in (*_PACKAGE.glob("*.py"), *(_PACKAGE / part for part in ("lab", "learning"))):
        yield path, True
    for path in (*map(Path, _SYSTEM), *Path(sys.base_prefix, "lib").glob("*.so*")):
        if path.exists():
            yield path, True


def _is_open(path: Path, shut: set[Path]) -> bool:
    return path not in shut and path.exists()


def _syscall_filter() -> Any:
    import fcntl
    import termios

    import pyseccomp as seccomp
    from pyseccomp import EQ, MASKED_EQ, Arg

    rules: list[tuple[Any, ...]] = [(name,) for name in _SYSCALLS.split()]
    rules += [
        ("clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD)),
        ("prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0)),  # to read its own limits
        # asyncio wakes itself through a connected pair, which can reach nothing else.
        ("socketpair", Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM)),
        *(("ioctl", Arg(1, EQ, r)) for r in (termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX)),
    ]
    commands = ("DUPFD", "DUPFD_CLOEXEC", "GETFD", "SETFD", "GETFL", "SETFL", "GETLK", "SETLK")
    rules += [("fcntl", Arg(1, EQ, getattr(fcntl, f"F_{command}"))) for command in commands]
    for name, place in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a file be emptied by opening it to read with O_TRUNC.
        rules.append((name, Arg(place, MASKED_EQ, os.O_TRUNC, 0)))
        for mode in (os.O_WRONLY, os.O_RDWR):
            rules.append((name, Arg(place, MASKED_EQ, os.O_ACCMODE, mode)))

    syscalls = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    # Its flags are out of a filter's sight. Told that it does not exist, libc uses `clone`.
    syscalls.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    for name, *conditions in rules:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:  # some are x86's alone
            syscalls.add_rule(seccomp.ALLOW, name, *conditions)
    return syscalls
