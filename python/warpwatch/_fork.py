"""Lets a suite's later launches be forks of its first, so that its imports are paid for once.

Nothing says in advance whether an import will start CUDA or a thread, after which a fork is of no
use. So the process forks after each slow import, as long as that is safe. The child goes on, and
the parent stays as it was:

    python ── import torch ──┬ waits
                             └── import triton ──┬ the parent of all launches
                                                 ├── x = torch.ones(1, device="cuda") ── launch 1
                                                 └── x = torch.ones(1, device="cuda") ── launch 2

When the imports are over, the latest parent connects to the conductor, and forks again whenever it
is asked to. Each fork goes on from the same line. src/measure/adapters/forks.hpp has the messages.
"""

import atexit
import contextlib
import ctypes
import gc
import importlib
import os
import random
import resource
import signal
import socket
import struct
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from . import _fork_safety

# A fork must save this much. A quicker suite keeps fresh interpreters.
FIRST_SECONDS = 0.25
LATER_SECONDS = 0.05
# Within another import, where a better place is likely to follow.
NESTED_SECONDS = 0.5

# With it, torch.cuda.is_available() does not initialize CUDA.
NVML_CHECK = "PYTORCH_NVML_BASED_CUDA_CHECK"
PR_SET_CHILD_SUBREAPER = 36

# Called in each later launch, which then has its own environment.
on_launch: list[Callable[[], object]] = []


_launch_pid = os.getpid()


def is_main_thread() -> bool:
    """Of the launch itself, and not of a process that the suite has forked."""
    return threading.get_native_id() == _launch_pid


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        with contextlib.suppress(AttributeError, OSError, ValueError):
            stream.flush()  # type: ignore[union-attr]
    ctypes.CDLL(None).fflush(None)


def _fork() -> int:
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
        (its_pid,) = struct.unpack(
            "i", conductor.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 4)
        )
        if its_pid != 0:
            return conductor
    conductor.close()
    return None


def _serve(conductor: socket.socket, child: int) -> None:
    """Returns only in a later launch."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with conductor:
        while child:
            conductor.sendall(struct.pack("ii", *_await(child)))
            request = b""
            while not request.endswith(b"\0\n"):
                request += conductor.recv(1 << 16) or os._exit(0)
            os.waitpid(child, 0)
            if child := _fork():
                conductor.sendall(struct.pack("ii", os.getpid(), child))
    os.setsid()
    for entry in request.split(b"\0")[:-1]:
        name, _, value = entry.partition(b"=")
        os.environb[name] = value


def _is_installed(file: str) -> bool:
    return "-packages" + os.sep in file or file.startswith((os.path.dirname(os.__file__), "<"))


class _Imports:
    """Watches a suite's imports for places to fork at."""

    def __init__(self, path: str) -> None:
        self.is_fork = False
        self.inherited = set(_fork_safety.open_files())
        self._path = path
        self._verbose = bool(os.environ.pop("WARPWATCH_VERBOSE", ""))
        self._saved_at = time.monotonic()
        self._packages: list[str] = []  # Those being imported, from the outermost inwards.
        self._parent: int | None = None  # A socket to the latest, until the imports are over.
        self._open = True
        self._obstacle: str | None = None
        self._undo = contextlib.ExitStack()

    def watch(self) -> None:
        # Every import that loads something passes through this, also those of importlib and of C.
        self._wrap(importlib._bootstrap, "_find_and_load", self._import)
        self._wrap(atexit, "register", self._register)
        if NVML_CHECK not in os.environ:
            os.environ[NVML_CHECK] = "1"
            self._undo.callback(os.environ.pop, NVML_CHECK, None)

    def _wrap(self, module: object, name: str, wrapper: Callable[..., object]) -> None:
        original = getattr(module, name)
        self._undo.callback(setattr, module, name, original)
        setattr(module, name, lambda *args, **keywords: wrapper(original, *args, **keywords))

    def _register(self, original: Callable[..., object], /, *args: Any, **keywords: Any) -> object:
        if not _is_installed(sys._getframe(2).f_code.co_filename):
            self.stop("the suite has an exit handler, which may undo what it did before")
        return original(*args, **keywords)

    def _import(self, original: Callable[..., object], name: str, *rest: object) -> object:
        if not is_main_thread():
            return original(name, *rest)
        package, began = name.partition(".")[0], time.monotonic()
        self._packages.append(package)
        try:
            module = original(name, *rest)
        finally:
            self._packages.pop()
        if not self._packages:
            self._fork_if_worth(LATER_SECONDS)
        elif package != self._packages[-1] and time.monotonic() - began > NESTED_SECONDS:
            self._fork_if_worth(NESTED_SECONDS)
        return module

    def stop(self, why: str) -> None:
        if self._open:
            self._open, self._obstacle = False, why

    def _fork_if_worth(self, seconds: float) -> None:
        least = seconds if self.is_fork else max(seconds, FIRST_SECONDS)
        if not (self._open and is_main_thread()) or time.monotonic() - self._saved_at < least:
            return
        ours = self.inherited if self._parent is None else {*self.inherited, self._parent}
        with _fork_safety.nvml_shut_down():
            self._obstacle = _fork_safety.obstacle(ours) or self._split()
        if not self._obstacle:
            self._saved_at = time.monotonic()
        elif self._obstacle.startswith("/dev/nvidia"):
            self.stop(self._obstacle)  # CUDA stays, and NVML is slow to start.

    def _split(self) -> str | None:
        """Returns in the child, or else gives the reason why there is none."""
        _flush()
        # The collector then leaves the shared pages alone.
        gc.freeze()
        ours, theirs = (end.detach() for end in socket.socketpair())
        child = _fork()
        if child == 0:
            os.close(ours)
            if not os.read(theirs, 1):
                os._exit(0)
            self._leave_parent()
            self._parent, self.is_fork = theirs, True
            return None
        os.close(theirs)
        if lost := _fork_safety.lost_thread():
            os.close(ours)
            os.waitpid(child, 0)
            return lost
        try:
            self._leave_parent()
            self._be_parent(ours, child)
        except BaseException:
            os._exit(1)  # It must never go on with the suite.
        self.is_fork, self._open = True, False
        for step in on_launch:
            step()
        return None

    def _leave_parent(self) -> None:
        if self._parent is not None:
            os.close(self._parent)
            self._parent = None

    def _be_parent(self, first: int, child: int) -> None:
        # The conductor sends this to the whole group, for the stack of a launch that hangs.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGURG})
        os.write(first, b"g")
        # It closes the socket without a word if it ends, or has found a later place.
        conductor = _connect(self._path) if os.read(first, 1) else None
        if conductor:
            conductor.sendall(struct.pack("ii", os.getpid(), child))
            os.write(first, b"g")
        os.close(first)
        if not conductor:
            _end_like(child)
        _serve(conductor, child)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def finish(self) -> None:
        self._fork_if_worth(LATER_SECONDS)
        self._open = False
        self._undo.close()
        again = time.monotonic() - self._saved_at
        if self._obstacle and self._verbose and again > FIRST_SECONDS:
            print(
                f"each launch repeats {again:.2f} s of imports: {self._obstacle}", file=sys.stderr
            )
        self._obstacle = None
        if self._parent is not None:
            os.write(self._parent, b"d")
            if os.read(self._parent, 1):
                os.setsid()
            self._leave_parent()


_imports: _Imports | None = None


@contextlib.contextmanager
def importing() -> Iterator[None]:
    """Later launches begin somewhere within this, if the conductor has asked for that."""
    global _imports
    if path := os.environ.pop("WARPWATCH_PARENT", ""):
        _imports = _Imports(path)
        _imports.watch()
    yield
    finish()


def finish() -> None:
    """What follows is done by each launch."""
    if _imports:
        _imports.finish()


def stop(why: str) -> None:
    """Later launches begin before what is about to be done."""
    if _imports:
        _imports.stop(why)


def leave_quickly() -> None:
    """Ends a fork, without the second that it takes Python to free all that PyTorch imported.

    It returns if that would lose something: an open file's buffer, or an injected profiler's data.
    """
    if not (_imports and _imports.is_fork) or "CUDA_INJECTION64_PATH" in os.environ:
        return
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    files = _fork_safety.open_files()
    if not any(os.path.isfile(files[number]) for number in files.keys() - _imports.inherited):
        _flush()
        os._exit(0)
