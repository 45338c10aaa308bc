"""Whether a fork of this process, made now, would be as good as a fresh one that got this far."""

import contextlib
import fcntl
import os
import signal
import sys
import threading
import time
import weakref
from collections.abc import Container
from pathlib import Path

STATELESS_FILES = {"/dev/null", "/dev/random", "/dev/urandom"}
# PyArrow's allocator has this thread, and does without it in a fork.
HARMLESS_THREADS = {"jemalloc_bg_thd"}
# A thread that has been joined is still listed for a moment.
THREAD_EXIT_SECONDS = 0.02
# A parent is kept only while this share of the machine's memory stays free.
FREE_SHARE = 0.25


def open_files() -> dict[int, str]:
    files = {}
    for name in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):  # One was the listing's own.
            files[int(name)] = os.readlink(f"/proc/self/fd/{name}")
    return files


def _numbers_in(path: str) -> dict[str, int]:
    rows = map(str.split, Path(path).read_text().splitlines())
    return {name.rstrip(":"): int(number) for name, number, *_ in rows}


def _is_short_of_memory() -> bool:
    machine = _numbers_in("/proc/meminfo")
    free = machine["MemAvailable"] / machine["MemTotal"]
    with contextlib.suppress(OSError, ValueError, KeyError):  # There may be no container's limit.
        limit = int(Path("/sys/fs/cgroup/memory.max").read_text())
        free = min(free, 1 - _numbers_in("/sys/fs/cgroup/memory.stat")["anon"] / limit)
    return free < FREE_SHARE


def _has_children() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def _has_temporary_folder() -> bool:
    """The first fork to end would remove it. Nothing that is timed uses PyTorch's own."""
    if not (tempfile := sys.modules.get("tempfile")):
        return False
    torchs = getattr(sys.modules.get("torch.distributed.nn.jit.instantiator"), "_TEMP_DIR", None)
    owners = (entry.weakref() for entry in list(weakref.finalize._registry.values()))  # type: ignore[attr-defined]
    return any(isinstance(o, tempfile.TemporaryDirectory) and o is not torchs for o in owners)


def obstacle(inherited: Container[int | None]) -> str | None:
    """What forks would share, or lack. The `inherited` descriptors are none of the suite's.

    CUDA is of no use in a fork of a process that has initialized it. Its devices are then open.
    """
    for number, path in open_files().items():
        if number in inherited or path in STATELESS_FILES:
            continue
        if not fcntl.fcntl(number, fcntl.F_GETFL) & os.O_APPEND:
            return f"{path} is open"
    if threading.active_count() > 1:
        return f"the thread {threading.enumerate()[-1].name} runs"
    if signal.getsignal(signal.SIGCHLD) != signal.SIG_DFL:
        return "SIGCHLD has a handler"
    if _has_children():
        return "a child process runs"
    if _has_temporary_folder():
        return "a TemporaryDirectory exists"
    if b" rw-s " in Path("/proc/self/maps").read_bytes():
        return "shared memory is mapped"
    return "memory is short" if _is_short_of_memory() else None


def _other_threads() -> list[str]:
    names = []
    for thread in set(os.listdir("/proc/self/task")) - {str(os.getpid())}:
        with contextlib.suppress(OSError):
            names.append(Path(f"/proc/self/task/{thread}/comm").read_text().strip())
    return [name for name in names if name not in HARMLESS_THREADS]


def lost_thread() -> str | None:
    """Asked right after a fork. A library that is ready for forks, as OpenBLAS is, has then ended
    its threads, and starts them again when it needs them. OpenMP would wait for them for ever."""
    deadline = time.monotonic() + THREAD_EXIT_SECONDS
    while (names := _other_threads()) and time.monotonic() < deadline:
        time.sleep(0.001)
    return f"a native thread of {names[0]} runs" if names else None


def is_profiled() -> bool:
    return "CUDA_INJECTION64_PATH" in os.environ
