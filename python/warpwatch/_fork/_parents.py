"""The forks themselves. src/measure/adapters/forks.hpp has the messages to the conductor."""

import contextlib
import ctypes
import gc
import os
import random
import resource
import signal
import socket
import struct
import sys
import threading
import warnings
from collections.abc import Callable
from typing import NoReturn

from . import _safety

BEGUN, ENDED = range(2)
PR_SET_CHILD_SUBREAPER = 36

# Called in each later launch, which then has its own environment.
on_launch: list[Callable[[], object]] = []

_launch_pid = os.getpid()


def is_main_thread() -> bool:
    """Of the launch itself, and not of a process that the suite has forked."""
    return threading.get_native_id() == _launch_pid


def flush() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        with contextlib.suppress(AttributeError, OSError, ValueError):
            stream.flush()  # type: ignore[union-attr]
    ctypes.CDLL(None).fflush(None)


def fork() -> int:
    global _launch_pid
    state = random.getstate()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # Of threads, which we look for.
        child = os.fork()
    random.setstate(state)  # Python seeds it anew in a child.
    _launch_pid = os.getpid()
    return child


def _await(child: int) -> tuple[int, int]:
    """Its exit status and its signal. It is not reaped, so its number stays its own."""
    while (ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT)) and ended.si_pid != child:
        os.waitpid(ended.si_pid, 0)
    assert ended
    return (ended.si_status, 0) if ended.si_code == os.CLD_EXITED else (0, ended.si_status)


def _end_like(child: int) -> NoReturn:
    status, number = _await(child)
    if number:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        ctypes.CDLL(None).signal(number, None)
        signal.raise_signal(number)
    os._exit(status)


def _connect(path: str) -> socket.socket | None:
    """A wrapper may have put us where the conductor can't be reached, or can't signal us."""
    conductor = socket.socket(socket.AF_UNIX)
    conductor.settimeout(None)
    if conductor.connect_ex(path) == 0:
        its_pid = conductor.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 4)
        if any(its_pid):
            return conductor
    conductor.close()
    return None


class Parents:
    """Those that this process has left behind."""

    def __init__(self, path: str) -> None:
        self.is_fork = False
        self.launches = 0  # It grows when `split` returns in a later launch.
        self._path = path
        self._conductor: socket.socket | None = None
        self._latest: int | None = None  # A socket to the one that may yet have to serve.
        self._first_values: dict[bytes, bytes | None] = {}  # Of the variables that were changed.

    def descriptors(self) -> set[int | None]:
        return {self._latest, self._conductor.fileno() if self._conductor else None}

    def split(self) -> str | None:
        """Returns in the child, or in a later one; or else gives the reason why there is none."""
        flush()
        # The collector then leaves the shared pages alone.
        gc.freeze()
        ours, theirs = (end.detach() for end in socket.socketpair())
        child = fork()
        if child == 0:
            os.close(ours)
            if not os.read(theirs, 1):
                os._exit(0)
            self._leave_latest()
            self._latest, self.is_fork = theirs, True
            return None
        os.close(theirs)
        if lost := _safety.lost_thread():
            os.close(ours)
            os.waitpid(child, 0)
            return lost
        try:
            self._leave_latest()
            self._be_parent(ours, child)
        except BaseException:
            os._exit(1)  # It must never go on with the suite.
        self.is_fork = True
        self.launches += 1
        for step in on_launch:
            step()
        return None

    def settle(self) -> None:
        """Has the latest parent take over, if this launch has made one."""
        if self._latest is not None:
            os.write(self._latest, b"s")
            if os.read(self._latest, 1):
                os.setsid()
            self._leave_latest()
        if self._conductor:
            self._conductor.close()
            self._conductor = None

    def _leave_latest(self) -> None:
        if self._latest is not None:
            os.close(self._latest)
            self._latest = None

    def _be_parent(self, first: int, child: int) -> None:
        """Returns only in a later launch."""
        # The conductor sends this to the whole group, for the stack of a launch that hangs.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGURG})
        os.write(first, b"g")
        # The child closes the socket without a word if it ends, or has found a later place.
        is_latest = os.read(first, 1)
        if is_latest and not self._conductor:
            self._conductor = _connect(self._path)
        if not (is_latest and self._conductor):
            os.close(first)
            _end_like(child)
        self._tell(BEGUN, os.getpid(), child)
        os.write(first, b"g")
        os.close(first)
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        while child:
            self._tell(ENDED, *_await(child))
            request = b""
            while not request.endswith(b"\0\n"):
                request += self._conductor.recv(1 << 16) or os._exit(0)
            os.waitpid(child, 0)
            if child := fork():
                continue
            # It tells for itself, so that this comes before what a parent below it has to tell.
            os.setsid()
            self._tell(BEGUN, os.getppid(), os.getpid())
        self._set_variables(request.split(b"\0")[:-1])
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _tell(self, *numbers: int) -> None:
        assert self._conductor
        try:
            self._conductor.sendall(struct.pack("iii", *numbers), socket.MSG_NOSIGNAL)
        except OSError:
            os._exit(0)  # The conductor has no more use for us.

    def _set_variables(self, entries: list[bytes]) -> None:
        own = {name: value for name, _, value in (entry.partition(b"=") for entry in entries)}
        values = self._first_values | own
        self._first_values = {name: os.environb.get(name) for name in own} | self._first_values
        for name, value in values.items():
            os.environb.pop(name, None)
            if value is not None:
                os.environb[name] = value
