"""Measuring in this process, for scripts and notebooks."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

from . import _engine, _script
from ._decorator import Cache, Timer
from ._label import label
from ._reference import Untouched
from ._state import Phase, Precision, State, keep_untouched
from ._timing import Comparison, Timing

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Options(TypedDict, total=False):
    name: str  # Under `warpwatch run` or `compare`, a measurement with a name is a case.
    params: Mapping[str, object]
    host: bool  # The default is whether there is no GPU.
    device: int  # The default is PyTorch's current one, or 0.
    timer: Timer
    cache: Cache
    turns: int
    flops: float
    precision: Precision
    bytes: float
    # As for State.measure:
    reference: Callable[..., object]
    rtol: float
    atol: float
    reset: Callable[..., object]
    phase: Phase


def measure(
    function: Callable[..., object], /, *args: object, **options: Unpack[Options]
) -> Timing:
    """Times `function(*args)` in this process. `Options` lists the options."""
    return _time_named([({}, function)], args, dict(options))[0]


def compare(
    functions: Mapping[str, Callable[..., object]], /, *args: object, **options: Unpack[Options]
) -> Comparison:
    """Times rival functions of the same arguments in turns, each against the first."""
    if not isinstance(functions, Mapping) or len(functions) < 2:
        raise ValueError("compare() takes a dict of two or more functions, by their names")
    rivals = [({"impl": label(impl)}, function) for impl, function in functions.items()]
    return Comparison(dict(zip(functions, _time_named(rivals, args, dict(options)), strict=True)))


Rivals = Sequence[tuple[dict[str, str], Callable[..., object]]]


def _time_named(rivals: Rivals, args: Sequence[object], options: dict[str, Any]) -> list[Timing]:
    if unknown := options.keys() - Options.__annotations__.keys():
        known = ", ".join(Options.__annotations__)
        raise TypeError(f"unknown option {min(unknown)}; there are {known}")
    name = options.pop("name", None)
    shared = {key: label(value) for key, value in options.pop("params", {}).items()}
    rivals = [({**shared, **params}, function) for params, function in rivals]
    try:
        timings = time_in_turns(name or _name_of(rivals), rivals, args, **options)
    except Exception as error:
        if name:
            _script.fail(name, [params for params, _ in rivals], error)
        raise
    if name and _script.results is not None:
        _script.results += [result for timing in timings for result in timing.results]
    return timings


def _name_of(rivals: Rivals) -> str:
    return str(getattr(rivals[0][1], "__name__", "function"))


def _current_device() -> int:
    torch = sys.modules.get("torch")
    return int(torch.cuda.current_device()) if torch and torch.cuda.is_initialized() else 0


def time_in_turns(
    name: str,
    rivals: Rivals,
    args: Sequence[object],
    *,
    host: bool | None = None,
    device: int | None = None,
    timer: Timer | None = None,
    cache: Cache | None = None,
    turns: int = 6,
    sustained: bool = True,
    flops: float | None = None,
    precision: Precision = "fp32",
    bytes: float | None = None,
    **calling: Any,
) -> list[Timing]:
    if turns < 1:
        raise ValueError(f"turns: expected 1 or more, not {turns}")
    on_host = (device is None and not _engine.has_gpu()) if host is None else host
    is_shared = len(rivals) > 1 and calling.get("reference")
    untouched = keep_untouched(args, on_host, calling.get("reset")) if is_shared else Untouched()

    def open_case(function: Callable[..., object], handle: int) -> None:
        with State(handle, on_host, untouched) as state:
            if flops is not None:
                state.flops(flops, precision)
            if bytes is not None:
                state.bytes(bytes)
            state.measure(function, *args, **calling)

    cases = [
        _engine.Case(name, params, functools.partial(open_case, function), on_host, timer, cache)
        for params, function in rivals
    ]
    index = _current_device() if device is None else device
    results = _engine.time(cases, index, turns, sustained)["results"]
    if failed := [result for result in results if result["status"] != "ok"]:
        raise _engine.Error(failed[0]["reason"])
    return [Timing([r for r in results if r.get("params", {}) == params]) for params, _ in rivals]
