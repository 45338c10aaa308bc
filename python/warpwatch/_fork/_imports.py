"""Watches a suite's imports for places to fork at."""

import atexit
import contextlib
import functools
import importlib
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from . import _late, _safety
from ._parents import Parents, fork, is_main_thread

# A fork must save this much. A quicker suite keeps fresh interpreters.
FIRST_SECONDS = 0.25
LATER_SECONDS = 0.05
# Within another import, where a better place is likely to follow.
NESTED_SECONDS = 0.5
# For CUDA to start, on a machine whose GPUs are asleep.
COUNTING_SECONDS = 30


@functools.cache
def _count_apart(count: Callable[[], int], _visible: str | None) -> int:
    """Counting the GPUs initializes CUDA, so a child does it. It gives 0 if it can't."""
    if child := fork():
        return max(0, os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    try:
        os.close(2)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(COUNTING_SECONDS)
        os._exit(count())
    finally:
        os._exit(0)


class Imports:
    def __init__(self, parents: Parents, late_file: str, verbose: bool) -> None:
        self.parents = parents
        self.inherited = set(_safety.open_files())
        self._late_file = late_file
        self._verbose = verbose
        self._saved_at = time.monotonic()
        self._packages: list[str] = []  # Those being imported, from the outermost inwards.
        self._unmovable = 0  # How many modules were loaded that must keep their place.
        self._noted: set[str] = set()  # The suite may have unloaded one since, on purpose.
        self._open = True
        self._obstacle: str | None = None
        self._undo = contextlib.ExitStack()

    def watch(self) -> None:
        # Every import that loads something passes through this, also those of importlib and of C.
        bootstrap: Any = importlib._bootstrap
        bootstrap._find_and_load = functools.partial(self._import, bootstrap._find_and_load)
        self._wrap(atexit, "register", self._register)
        self._import_late_ones()

    def stop(self, why: str) -> None:
        if self._open:
            self._open, self._obstacle = False, why

    def finish(self) -> None:
        self._fork_if_worth(LATER_SECONDS)
        self._open = False
        self._undo.close()
        lost = time.monotonic() - self._saved_at
        if self._verbose and self._obstacle and lost > FIRST_SECONDS:
            print(f"{lost:.2f} s of imports come after the fork: {self._obstacle}", file=sys.stderr)
        self._obstacle = None
        self.parents.settle()

    def _wrap(self, module: object, name: str, wrapper: Callable[..., object]) -> None:
        if original := getattr(module, name, None):
            self._undo.callback(setattr, module, name, original)
            setattr(module, name, functools.partial(wrapper, original))

    def _register(self, original: Callable[..., object], /, *args: Any, **keywords: Any) -> object:
        if not _late.is_library(sys._getframe(1).f_code.co_filename):
            self.stop("the suite has an exit handler, which may undo what it did before")
        return original(*args, **keywords)

    def _count_gpus(self, original: Callable[[], int]) -> int:
        is_alone = self._open and is_main_thread() and threading.active_count() == 1
        visible = os.environ.get("CUDA_VISIBLE_DEVICES")
        return (is_alone and _count_apart(original, visible)) or original()

    def _import(self, original: Callable[..., Any], name: str, *rest: object) -> object:
        if name in sys.modules or not is_main_thread():
            return original(name, *rest)
        package = name.partition(".")[0]
        is_entry = [package] != self._packages[-1:]
        environment = _late.environment() if is_entry else ""
        began, unmovable = time.monotonic(), self._unmovable
        self._packages.append(package)
        try:
            module = original(name, *rest)
        finally:
            self._packages.pop()
        seconds = time.monotonic() - began
        self._unmovable += not _late.may_move(module)
        if name == "torch" and self._open:
            # Most libraries ask torch.cuda.is_available(). After NVML, too, a fork is not safe.
            self._wrap(module._C, "_cuda_getDeviceCount", self._count_gpus)
            self._wrap(module.cuda, "_device_count_nvml", lambda _: -1)
        if is_entry and seconds > LATER_SECONDS and self._unmovable == unmovable:
            self._noted.add(name)
            _late.note(self._late_file, name, environment, self._packages)
        if not self._packages:
            self._fork_if_worth(LATER_SECONDS)
        elif is_entry and seconds > NESTED_SECONDS:
            self._fork_if_worth(NESTED_SECONDS)
        return module

    def _import_late_ones(self) -> None:
        for name in _late.wanted(self._late_file, list(self._packages)):
            if self._obstacle or not self._open:
                return
            if name in self._noted:
                continue
            with contextlib.suppress(Exception):  # It is then tried again in its own place.
                importlib.import_module(name)
            self._fork_if_worth(LATER_SECONDS)

    def _fork_if_worth(self, seconds: float) -> None:
        least = seconds if self.parents.is_fork else max(seconds, FIRST_SECONDS)
        if not (self._open and is_main_thread()) or time.monotonic() - self._saved_at < least:
            return
        launches = self.parents.launches
        ours = self.inherited | self.parents.descriptors()
        self._obstacle = _safety.obstacle(ours) or self.parents.split()
        if not self._obstacle:
            self._saved_at = time.monotonic()
        if self.parents.launches > launches:
            self._open = not _safety.is_profiled()
            self._import_late_ones()
