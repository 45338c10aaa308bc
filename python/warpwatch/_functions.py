"""Which Python functions a call's time on the host, and its allocations, come from.

`--explain` asks for this in a launch of its own, whose times are not used.
"""

import _lsprof  # cProfile would import `profile`, which is also a common name for a script.
import collections
import contextlib
import json
import os
import statistics
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from . import _pools

# Named by src/measure/profiling/cases.cpp.
FILE_VARIABLE = "WARPWATCH_FUNCTIONS"
# The first calls compile and fill caches.
SETTLING_CALLS = 4
MOST_CALLS = 200
ALLOCATORS = (f"{os.sep}torch{os.sep}", f"{os.sep}cupy{os.sep}", f"{os.sep}cupy.py")


def _name(function: str, file: str) -> str:
    """Without a line or a folder, which differ between two sides."""
    return f"{function} ({os.path.basename(file)})"


def _is_ours(file: str) -> bool:
    return file.startswith(os.path.dirname(__file__) + os.sep)


def _asker(stack: Iterable[tuple[str, str]]) -> str:
    """The innermost function that is not the framework's. Autograd's own nodes have none."""
    for function, file in stack:
        if not (_is_ours(file) or any(part in file for part in ALLOCATORS)):
            return _name(function, file)
    return "native code"


def _is_torch_watched() -> bool:
    """Its allocator keeps one history, which the engine or the user may have turned on."""
    return bool((torch := _pools.pooling_torch()) and torch._C._cuda_isHistoryEnabled())


@contextlib.contextmanager
def _torch_allocations(torch: Any, sizes: collections.Counter[str]) -> Iterator[None]:
    torch.cuda.memory._record_memory_history(context="alloc", stacks="python")
    try:
        yield
        entries = torch.cuda.memory._snapshot()["device_traces"][torch.cuda.current_device()]
    finally:
        torch.cuda.memory._record_memory_history(None)
    for entry in entries:
        if entry["action"] == "alloc":
            stack = ((frame["name"], frame["filename"]) for frame in entry.get("frames", ()))
            sizes[_asker(stack)] += entry["size"]


def _cupy_allocations(cupy: Any, sizes: collections.Counter[str]) -> Any:
    def stack() -> Iterator[tuple[str, str]]:
        frame: Any = sys._getframe()
        while frame := frame.f_back:
            yield frame.f_code.co_name, frame.f_code.co_filename

    def allocated(_: object, *, size: int, **__: object) -> None:
        sizes[_asker(stack())] += size

    steps = {"name": "warpwatch.functions", "malloc_postprocess": allocated}
    return type("Hook", (cupy.cuda.MemoryHook,), steps)()


class Watched:
    """Stands in for the function that is timed."""

    def __init__(self, function: Callable[..., object]) -> None:
        self._function = function
        self._count = 0
        self._has_bytes = False
        self._bytes: collections.Counter[str] = collections.Counter()
        self._calls: collections.deque[dict[str, float]] = collections.deque(maxlen=MOST_CALLS)

    def __call__(self, /, *args: object, **keywords: object) -> object:
        self._count += 1
        if self._count < SETTLING_CALLS:
            return self._function(*args, **keywords)
        if not (self._has_bytes or _is_torch_watched()):
            self._has_bytes = True
            with self._allocations():
                return self._function(*args, **keywords)
        profile = _lsprof.Profiler()
        # The time of a native function then counts for the Python function that calls it.
        profile.enable(builtins=False)
        try:
            return self._function(*args, **keywords)
        finally:
            profile.disable()
            self._add_call(profile.getstats())

    def _allocations(self) -> contextlib.ExitStack:
        stack = contextlib.ExitStack()
        if torch := _pools.pooling_torch():
            stack.enter_context(_torch_allocations(torch, self._bytes))
        if cupy := sys.modules.get("cupy"):
            stack.enter_context(_cupy_allocations(cupy, self._bytes))
        return stack

    def _add_call(self, entries: Iterable[Any]) -> None:
        seconds: dict[str, float] = collections.defaultdict(float)
        for entry in entries:
            if not _is_ours(entry.code.co_filename):
                seconds[_name(entry.code.co_name, entry.code.co_filename)] += entry.inlinetime
        self._calls.append(seconds)

    def save(self) -> None:
        names = {name for call in self._calls for name in call}
        seconds = {n: statistics.median(call.get(n, 0) for call in self._calls) for n in names}
        shares = {"host_time": seconds, "device_memory": self._bytes}
        Path(os.environ[FILE_VARIABLE]).write_text(json.dumps(shares))
