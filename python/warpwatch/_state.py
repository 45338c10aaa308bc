"""A benchmark's view of one case."""

import ctypes
import functools
import gc
import inspect
import itertools
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, NoReturn

from . import _engine, _library
from ._backward import Backward
from ._label import label
from ._library import Call, c_text, library
from ._reference import Untouched, assert_close, cloned, ready
from ._rotation import Rotation

Better = Literal["lower", "higher", "none"]
Precision = Literal["fp32", "fp64", "tf32", "fp16", "bf16", "fp8", "int8"]
Phase = Literal["forward", "backward"]
Action = Callable[[Call], object]
Arguments = tuple[object, ...]


class Operands(NamedTuple):
    copies: list[Arguments]  # Complete once `prepare` has run for each.
    prepare: Action | None


class State:
    """Everything that a benchmark does outside `measure` is untimed."""

    def __init__(self, handle: int, host: bool, untouched: Untouched | None = None) -> None:
        self._open: int | None = handle
        self._host = host
        self._untouched = untouched or Untouched()  # What this case shares with its rivals.

    def __enter__(self) -> "State":
        return self

    def __exit__(self, *_: object) -> None:
        self._open = None

    @property
    def _handle(self) -> int:
        if self._open is None:
            raise _engine.Error("this state's case has ended")
        return self._open

    @property
    def stream(self) -> int:
        """The engine's CUDA stream. Work on the default stream waits for it, so few need it."""
        return int(library().warpwatch_stream(self._handle) or 0)

    def skip(self, reason: str) -> NoReturn:
        raise _engine.Skipped(reason)

    def flops(self, count: float, precision: Precision = "fp32") -> None:
        """The work of one call, which gives its rate and its share of the device's peak."""
        _engine.check(library().warpwatch_flops(self._handle, float(count), c_text(precision)))

    def bytes(self, read_and_written: float) -> None:
        _engine.check(library().warpwatch_bytes(self._handle, float(read_and_written)))

    def metric(
        self,
        name: str,
        value: float,
        unit: str = "",
        better: Better | None = None,
        *,
        exact: bool = False,
    ) -> None:
        """A figure of your own, one for each launch. An exact one is a count, with no noise."""
        _engine.check(
            library().warpwatch_metric(
                self._handle, c_text(name), float(value), c_text(unit), c_text(better), exact
            )
        )

    def measure(
        self,
        function: Callable[..., object],
        *args: object,
        reference: Callable[..., object] | None = None,
        rtol: float | None = None,
        atol: float | None = None,
        reset: Callable[..., object] | None = None,
        phase: Phase = "forward",
    ) -> None:
        """Calls `function(*args)` as often as warpwatch needs. Once in a case.

        GPU arrays among `args` are rotated: each call gets the copies that were used longest ago.
        The first call must return what `reference(*args)` does. `reset(*args)` runs before each
        call, untimed. The backward phase times the gradients of a PyTorch function's result.
        """
        _require_function(function)
        if phase not in ("forward", "backward"):
            raise ValueError(f"phase: expected forward or backward, not {phase!r}")
        if phase == "backward":
            backward = Backward(function, args, reset)
            expected = reference and Backward(reference, cloned(args), reset).once()
            function, reset, args = backward.run, backward.forward, ()
        else:
            expected = reference and reference(*self._untouched.restore(ready(args, reset)))
        operands = self._operands(args)
        verify = reference and (lambda result: assert_close(result, expected, rtol, atol))
        self._time(function, operands, operands.prepare, self._untouched.restore, verify, reset)

    def sweep(
        self,
        impls: Mapping[str, Callable[..., object]] | Callable[[str], Callable[..., object]],
        *args: object,
        reference: Callable[..., object] | None = None,
        rtol: float | None = None,
        atol: float | None = None,
        reset: Callable[..., object] | None = None,
    ) -> None:
        """In place of `measure`, in a benchmark with a catalog: times rivals on the same `args`.

        `impls` has each one's function by its name, or makes it from the name, and may then skip
        it. Each is checked on the arguments as they were passed, whatever the others have written.
        """
        if not (isinstance(impls, Mapping) or callable(impls)):
            raise TypeError(
                f"expected a dict or a function of a name, not a {type(impls).__name__}"
            )
        if isinstance(impls, Mapping):
            impls = functools.partial(_look_up, {label(key): impls[key] for key in impls})
        # The engine clears the arguments that it holds. For a check, the others are cloned.
        untouched = keep_untouched(args, self._host, reset) if reference else Untouched()
        expected = reference and reference(*untouched.restore(ready(args, reset)))
        verify = reference and (lambda result: assert_close(result, expected, rtol, atol))
        operands = self._operands(args)

        def each(call: Call) -> None:
            name = ctypes.c_char_p()
            _engine.check(library().warpwatch_impl(call.state, name))
            # What `impls` declares on this state is then the rival's own.
            shared, self._open = self._open, call.state
            try:
                function = impls((name.value or b"").decode())
                _require_function(function)
                self._time(function, operands, None, untouched.restore, verify, reset)
            finally:
                self._open = shared

        steps = _engine.step(operands.prepare), _engine.step(each)
        if library().warpwatch_sweep(self._handle, *steps) != 0:
            raise _engine.Ended

    def _operands(self, args: Arguments) -> Operands:
        rotation = Rotation(args, rotate=not self._host)
        for size in rotation.sizes:
            _engine.check(library().warpwatch_buffer(self._handle, size))
        copies = [] if rotation.sizes else [args]

        def prepare(call: Call) -> None:
            buffers = range(len(rotation.sizes))
            copies.append(rotation.copy_to([self._address(i, call.copy) for i in buffers]))

        return Operands(copies, prepare if rotation.sizes else None)

    def _time(
        self,
        function: Callable[..., object],
        operands: Operands,
        prepare: Action | None,
        for_check: Callable[[Arguments], Arguments],
        verify: Callable[[object], None] | None,
        reset: Callable[..., object] | None,
    ) -> None:
        if not self._host and "jax" in sys.modules:
            function = _awaited(function)
        copies = operands.copies
        first: list[object] = []
        unchecked = verify is not None

        def body(call: Call) -> None:
            own = copies[call.copy]
            if unchecked:
                first.append(function(*for_check(own)))
                return
            collecting = gc.isenabled()
            gc.disable()
            try:
                for _ in itertools.repeat(None, call.times):
                    function(*own)
            finally:
                if collecting:
                    gc.enable()

        def check(_: Call) -> None:
            nonlocal unchecked
            unchecked = False
            assert verify
            verify(first.pop())

        self._serve(
            body,
            _library.CLOCK_OURS,
            prepare=prepare,
            reset=(lambda call: reset(*copies[call.copy])) if reset else None,
            check=check if unchecked else None,
        )

    def _address(self, buffer: int, copy: int) -> int:
        address = ctypes.c_void_p()
        _engine.check(library().warpwatch_address(self._handle, buffer, copy, address))
        return address.value or 0

    def _serve(self, body: Action, clock: int, **others: Action | None) -> None:
        steps = {name: _engine.step(action) for name, action in {"body": body, **others}.items()}
        if library().warpwatch_measure(self._handle, _library.Body(clock=clock, **steps)) != 0:
            raise _engine.Ended

    def _device_seconds(self, function: Callable[[], object]) -> float:
        seconds = ctypes.c_double()
        step = _engine.step(lambda _: function())
        if library().warpwatch_device_seconds(self._handle, step, seconds) != 0:
            raise _engine.Ended
        return seconds.value


def keep_untouched(
    args: Sequence[object], host: bool, reset: Callable[..., object] | None
) -> Untouched:
    return Untouched(ready(args, reset), Rotation(args, rotate=not host).unrotated)


def _look_up(impls: Mapping[str, Callable[..., object]], name: str) -> Callable[..., object]:
    if name not in impls:
        raise _engine.Error(f"the dict that was given to sweep() has no {name!r}")
    return impls[name]


def _require_function(function: object) -> None:
    if not callable(function):
        raise TypeError(f"expected a function to call, not a {type(function).__name__}")
    kinds = inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction
    if any(is_kind(function) for is_kind in kinds):
        raise TypeError("calling a generator or an async function runs none of it; wrap it")


def _awaited(function: Callable[..., object]) -> Callable[..., Any]:
    """JAX launches from threads of its own, so a call may return before it has launched."""
    wait = sys.modules["jax"].block_until_ready
    return lambda *args: wait(function(*args))
