"""One process of a script, as it stops at its cases for the conductor."""

import collections
import contextlib
import ctypes
import dataclasses
import functools
import gc
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from .. import _engine, _fork
from .._state import State
from .._worker import Conductor
from . import _random

# Tells a later call from earlier ones of the same name and params.
CALL = "call"
# Counts the calls within one point of a table. The conductor takes it off the last.
EARLIER_CALL = "earlier_call"


class Name(NamedTuple):
    name: str
    params: Mapping[str, str]


@dataclasses.dataclass(frozen=True)
class Body:
    """What a timing function was asked to time."""

    make: Callable[[], Callable[[], object]]  # Called only if the case is opened.
    reset: Callable[[], object] | None = None
    hot: bool = False
    host: bool = False
    within: Callable[[], contextlib.AbstractContextManager[object]] = contextlib.nullcontext


class Times(NamedTuple):
    seconds: list[float]
    kernels: list[dict[str, Any]] | None  # As in a run file; None in a stand-in.


@contextlib.contextmanager
def _on_default_stream() -> Iterator[None]:
    """The gate holds the default stream, but not a side stream that the script has made current."""
    torch = sys.modules.get("torch")
    if not (torch and torch.cuda.is_initialized()):
        yield
        return
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.default_stream()):
        yield
    # The other side of a comparison needs the room.
    torch.cuda.empty_cache()


def _measure(body: Body, host: bool, handle: int) -> None:
    with _random.unchanged(), _on_default_stream(), body.within(), State(handle, host) as state:
        state.measure(body.make(), reset=body.reset)


def _leave() -> None:
    """The script could catch an exception. And the next launch waits for this one, so the exit
    handlers run only where an injected profiler needs them."""
    if "CUDA_INJECTION64_PATH" in os.environ:
        ctypes.CDLL(None).exit(0)
    os._exit(0)


class Launch:
    def __init__(self, conductor: Conductor) -> None:
        #: The script's output is kept, and every case is measured.
        self.reports = False
        #: A case that is not measured is timed by the script's function, and gets no stand-in.
        self.own_timing = False
        self._conductor = conductor
        self._request: dict[str, Any] | None = None
        self._seen: collections.Counter[object] = collections.Counter()
        self._has_gpu = False
        self._nested = False

    def connect(self) -> None:
        if self._request is None:
            _fork.finish()
            # A collection then passes over all that was imported, which takes long with PyTorch.
            gc.freeze()
            self._has_gpu = _engine.has_gpu()
            self._obey(_engine.connect(self._conductor.socket))

    def end(self) -> None:
        _engine.reach(None)
        if not self.reports:
            _leave()

    def can_stop(self) -> bool:
        """A call from another timing function, a body, a thread or a child makes no case."""
        return not self._nested and _fork.is_main_thread()

    @contextlib.contextmanager
    def nested(self) -> Iterator[None]:
        before, self._nested = self._nested, True
        try:
            yield
        finally:
            self._nested = before

    def wants(self, point: Name) -> bool:
        """Whether the script must set up this point of a table, to reach one of its calls."""
        until = self._until()
        if self.own_timing or until is None:
            return True
        params = {key: text for key, text in until.params.items() if key != EARLIER_CALL}
        return Name(until.name, params) == point

    def stop_at(self, name: Name, body: Body) -> Times | None:
        """Gives the case's times, unless the conductor passes it by. The name is `numbered`."""
        if self._until() not in (None, name):
            return None
        host = body.host or not self._has_gpu
        open_case = functools.partial(_measure, body, host)
        case = _engine.Case(*name, open_case, host, cache="hot" if body.hot else None)
        with self.nested():
            request = self._obey(_engine.reach(case))
        if "samples" not in request:
            return None
        return Times(request["samples"], request.get("kernels", []))

    def _until(self) -> Name | None:
        # A module that the script imports may already time something.
        self.connect()
        until = (self._request or {}).get("until")
        return Name(until["name"], until.get("params", {})) if until else None

    def numbered(self, name: Name) -> Name:
        key = name.name, frozenset(name.params.items())
        self._seen[key] += 1
        count = self._seen[key]
        return name if count == 1 else Name(name.name, {**name.params, CALL: str(count)})

    def _obey(self, request: dict[str, Any] | None) -> dict[str, Any]:
        if request is None:
            _leave()
        self._request = request or {}
        return self._request
