"""Calls into the engine, and its calls back. An exception can cross neither way."""

import contextlib
import ctypes
import dataclasses
import functools
import json
import os
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import _library
from ._library import Call, Step, c_text, library


class Error(RuntimeError):
    """What the engine refused or could not do."""


class Skipped(BaseException):
    """Ends a case. It is no Exception, so that a benchmark's handlers let it pass."""


class Wrong(Exception):
    """A check's finding. The engine decides whether it fails the case."""


class Ended(BaseException):
    """Unwinds a benchmark whose case the engine has ended."""


@dataclasses.dataclass(frozen=True)
class Case:
    name: str
    params: Mapping[str, str]
    open: Callable[[int], None]  # Gets the engine's state.
    host: bool = False
    timer: str | None = None
    cache: str | None = None
    timeout: float = 0
    open_timeout: float = 0
    version: str | None = None
    catalog: Sequence[str] | None = None
    baseline: str | None = None
    accepts: str | None = None


# The last exception that a step raised, by the text that the engine got for it.
_raised: dict[str, BaseException] = {}


def forget_errors() -> None:
    """An exception's traceback holds the variables of a case, and so its memory."""
    _raised.clear()


def describe(error: BaseException) -> str:
    """What went wrong, and then where, without our own frames."""
    details = traceback.TracebackException.from_exception(error)
    ours = (os.path.dirname(__file__) + os.sep, "<frozen ", contextlib.__file__)
    details.stack[:] = [frame for frame in details.stack if not frame.filename.startswith(ours)]
    summary = "".join(details.format_exception_only())
    return (summary + "".join(details.format()).removesuffix(summary)).strip()


def check(status: int) -> None:
    if status == _library.INTERRUPTED:
        # A signal that came while the engine ran is raised before the next step's first line.
        raise KeyboardInterrupt
    if status != 0:
        message = library().warpwatch_error().decode(errors="replace")
        if status == _library.WRONG:
            raise AssertionError(message)
        raise _raised.pop(message, None) or Error(message)


def step(action: Callable[[Call], object] | None) -> Any:
    """`action` as a callback, which must be kept for as long as the engine may call it."""
    if action is None:
        return Step()

    def take(pointer: Any) -> None:
        call = pointer.contents
        try:
            action(call)
        except Ended:
            pass
        except Wrong as why:
            library().warpwatch_wrong(call.state, c_text(str(why)))
        except Skipped as why:
            library().warpwatch_stop(call.state, True, c_text(str(why)))
        except BaseException as error:
            reason = c_text(describe(error)) or b""
            _raised.clear()
            _raised[reason.decode()] = error
            library().warpwatch_stop(call.state, False, reason)
        call.done = True

    return Step(take)


def _texts(words: Sequence[str]) -> Any:
    return (ctypes.c_char_p * (len(words) + 1))(*map(c_text, words))


def _arguments(cases: Sequence[Case]) -> tuple[Any, int, Any]:
    table = (_library.Case * len(cases))()
    for row, case in zip(table, cases, strict=True):
        row.params = _texts([word for pair in case.params.items() for word in pair])
        if case.catalog is not None:
            row.catalog = _texts(case.catalog)
        row.host, row.timeout, row.open_timeout = case.host, case.timeout, case.open_timeout
        for field in ("name", "timer", "cache", "version", "baseline", "accepts"):
            setattr(row, field, c_text(getattr(case, field)))
    return table, len(cases), step(lambda call: cases[call.index].open(call.state))


def serve(socket: str, suite: str, cases: Sequence[Case]) -> None:
    check(library().warpwatch_serve(os.fsencode(socket), c_text(suite), *_arguments(cases)))


def _until_next(call: Callable[..., int], *arguments: object) -> dict[str, Any] | None:
    text = ctypes.c_char_p()
    check(call(*arguments, text))
    return dict(json.loads(text.value)) if text.value else None


def connect(socket: str) -> dict[str, Any] | None:
    """For a script. This and `reach` give the conductor's `next`, or None if it has hung up."""
    return _until_next(library().warpwatch_connect, os.fsencode(socket))


def reach(case: Case | None) -> dict[str, Any] | None:
    return _until_next(library().warpwatch_reach, *_arguments([case] if case else []))


def _profiler() -> int:
    """torch.profiler keeps CUPTI after its first use."""
    if not (torch := sys.modules.get("torch")):
        return _library.PROFILER_NONE
    return (
        _library.PROFILER_RECORDING
        if torch.autograd._profiler_enabled()
        else _library.PROFILER_IDLE
    )


def time(cases: Sequence[Case], device: int, turns: int, sustained: bool) -> dict[str, Any]:
    """Measures in this process, and gives a run file's JSON."""
    text = ctypes.c_char_p()
    check(library().warpwatch_time(*_arguments(cases), device, turns, sustained, _profiler(), text))
    return dict(json.loads(text.value or b""))


@functools.cache
def has_gpu() -> bool:
    """Whether there is one to run on. Measuring then says so if the engine cannot use it."""
    if library().warpwatch_find_gpu(0) == 0:
        return True
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


def host_reverses(fastest: tuple[float, float], other: tuple[float, float]) -> bool:
    """Each is a time on the GPU and one on the host."""
    return bool(library().warpwatch_host_reverses(*fastest, *other))


def interval(values: Sequence[float]) -> tuple[float, float]:
    low, high = ctypes.c_double(), ctypes.c_double()
    array = (ctypes.c_double * len(values))(*values)
    check(library().warpwatch_interval(array, len(values), low, high))
    return low.value, high.value


def format_value(value: float, base_unit: str) -> str:
    return str(library().warpwatch_format(value, c_text(base_unit)).decode())


def base_unit(unit: str) -> str:
    return str(library().warpwatch_base_unit(c_text(unit)).decode())
