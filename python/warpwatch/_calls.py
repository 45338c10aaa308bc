"""How a function is called: its arguments' copies, its resets, its checks and its results."""

import collections
import contextlib
import functools
import gc
import inspect
import itertools
import os
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import _arrays, _engine, _functions, _library, _pools
from ._backward import Backward, Gradients
from ._checks import Checks, Values
from ._library import Call, library
from ._reference import Tolerance
from ._rotation import Rotation

Function = Callable[..., object]
Action = Callable[[Call], object]


# docs/python.md describes these. Any other keyword is for the function.
OPTIONS = (
    "reference",
    *Tolerance._fields,
    "overwrites",
    "reset",
    "phase",
    "grad_to_none",
    "kwargs",
)


class Calls:
    """What the rivals in one case share. A lone function is its only rival."""

    def __init__(self, args: Sequence[object], options: Mapping[str, Any], host: bool) -> None:
        self._host = host
        self._strays = [key for key in options if key not in OPTIONS]
        keywords = {key: options[key] for key in self._strays} | dict(options.get("kwargs", {}))
        self._keys = list(keywords)
        self._originals = (*args, *keywords.values())
        self._reset = options.get("reset")
        self._is_backward = _is_backward(options.get("phase", "forward"))
        self._gradients = Gradients()
        self._gradless = list(options.get("grad_to_none") or ())
        self._results: collections.deque[object] = collections.deque()
        self._placeholders: collections.deque[object] = collections.deque()
        self._watching = contextlib.ExitStack()
        self._saves: list[Callable[[], None]] = []

        names: list[int | str] = [*range(len(args)), *keywords]
        self._restored = {_position(name, names) for name in options.get("overwrites", ())}
        self._checks = None
        if reference := options.get("reference"):
            tolerance = Tolerance(
                **{key: options[key] for key in Tolerance._fields if key in options}
            )
            self._checks = Checks(
                self._whole_pass(reference),
                self._originals,
                list(map(repr, names)),
                self._taking_values(self._reset) if self._reset else None,
                tolerance,
                self._restored,
            )
            self._restored = self._checks.restored
        # A forward pass has just written what its backward pass reads, so that must be flushed.
        self.rotation = Rotation(
            self._originals,
            rotate=not (host or self._is_backward),
            clone_lists=bool(self._checks or self._restored),
        )
        self.copies = [] if self.rotation.sizes else [self.rotation.copy_to([])]

    def close(self) -> None:
        for save in self._saves:
            save()
        self._watching.close()
        self._results.clear()
        self._placeholders.clear()
        self._gradients.restore()

    def _bound(self, function: Function, values: Values) -> tuple[Function, Values]:
        if not self._keys:
            return function, values
        count = len(values) - len(self._keys)
        keywords = dict(zip(self._keys, values[count:], strict=True))
        return functools.partial(function, **keywords), values[:count]

    def _taking_values(self, function: Function) -> Callable[[Values], object]:
        def call(values: Values) -> object:
            target, args = self._bound(function, values)
            try:
                return target(*args)
            except TypeError as error:
                self._blame_keyword(error)
                raise

        return call

    def _blame_keyword(self, error: TypeError) -> None:
        """If the call itself was refused, a keyword may be a misspelt option."""
        if self._strays and error.__traceback__ and not error.__traceback__.tb_next:
            stray = self._strays[0]
            raise TypeError(
                f"unknown option {stray}, unless it is the function's: {error}"
            ) from None

    def _whole_pass(self, reference: Function) -> Callable[[Values], object]:
        call = self._taking_values(reference)
        if self._is_backward:
            return Backward(call, self._gradients).once

        def forward(values: Values) -> object:
            self._gradients.drop(self._gradless)
            return call(values)

        return forward

    def steps(self, function: Function) -> dict[str, Action]:
        """Those of a warpwatch_body, but for `prepare`."""
        _require_function(function)
        backward = None
        if self._is_backward:
            backward = Backward(self._taking_values(function), self._gradients)
            function = backward.run
        elif not self._host and "jax" in sys.modules:
            function = _awaited(function)
        if _functions.FILE_VARIABLE in os.environ:
            function = watched = _functions.Watched(function)
            self._saves.append(watched.save)
        staged = False
        use = _pools.Use()

        def ready(own: Values) -> None:
            self._drop_gradients(own)
            if backward:
                backward.forward(own)

        def reset(call: Call) -> None:
            own = self.copies[call.copy]
            for i in self._restored:
                _arrays.assign(own[i], self._originals[i])
            if self._reset:
                self._taking_values(self._reset)(own)
            ready(own)

        def stage(call: Call) -> None:
            nonlocal staged
            assert self._checks
            staged = self._checks.stage(self.copies[call.copy], call.variation, call.outputs)
            if not staged:
                call.variation = 0
                return
            ready(self.copies[call.copy])
            _pools.poison_freed(self._checks.expected)

        def check(call: Call) -> None:
            nonlocal staged
            assert self._checks
            staged = False
            self._checks.check(self.copies[call.copy], self._results[-1])

        steps: dict[str, Action] = {
            "body": lambda call: self._run(function, call, keeps=staged or not self._host),
            "keep": lambda call: self._keep(call, use),
        }
        if self._restored or self._reset or self._gradless or backward:
            steps["reset"] = reset
        if self._checks:
            steps |= {"stage": stage, "check": check}
        return steps if self._host else steps | self._watching_steps(use)

    def _drop_gradients(self, own: Values) -> None:
        self._gradients.drop(self._gradless)
        listed = set(map(id, self._gradless))
        if listed:
            pairs = zip(_arrays.parts_of(self._originals), _arrays.parts_of(own), strict=False)
            for original, copy in pairs:
                if id(original) in listed:
                    copy.grad = None

    def _run(self, function: Function, call: Call, keeps: bool) -> None:
        target, args = self._bound(function, self.copies[call.copy])
        collecting = gc.isenabled()
        gc.disable()
        try:
            if keeps:
                start = time.perf_counter()
                result = target(*args)
                call.seconds = time.perf_counter() - start
                self._results.append(result)
            else:
                for _ in itertools.repeat(None, call.times):
                    target(*args)
        except TypeError as error:
            self._blame_keyword(error)
            raise
        finally:
            if collecting:
                gc.enable()

    def _keep(self, call: Call, use: _pools.Use) -> None:
        # These come first, while the blocks that the call has just freed are the only free ones.
        if call.temporaries and use.temporaries:
            self._placeholders.append([allocate() for allocate in use.temporaries])
        for ring, most in ((self._results, call.results), (self._placeholders, call.temporaries)):
            while len(ring) > most:
                ring.popleft()

    def _watching_steps(self, use: _pools.Use) -> dict[str, Action]:
        def end(call: Call) -> None:
            self._watching.close()
            # JAX's allocator tells of no single allocation, and its peak cannot be reset.
            parts = _arrays.parts_of((self._results[-1], self._originals))
            is_known = use.is_whole and not any(type(x).__module__[:3] == "jax" for x in parts)
            blocks = (_library.Block * len(use.blocks))(
                *itertools.starmap(_library.Block, use.blocks)
            )
            peak = use.peak if is_known else -1
            _engine.check(
                library().warpwatch_pool_use(
                    call.state, use.allocated, use.kept, peak, blocks, len(blocks)
                )
            )

        return {"begin_watch": lambda _: _pools.watch(self._watching, use), "end_watch": end}


def _is_backward(phase: object) -> bool:
    if phase not in ("forward", "backward"):
        raise ValueError(f"phase: expected forward or backward, not {phase!r}")
    return phase == "backward"


def _position(name: int | str, names: Sequence[int | str]) -> int:
    if name not in names:
        raise ValueError(f"overwrites: expected positions or keywords of arguments, not {name!r}")
    return names.index(name)


def _require_function(function: object) -> None:
    if not callable(function):
        raise TypeError(f"expected a function to call, not a {type(function).__name__}")
    kinds = inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction
    if any(is_kind(function) for is_kind in kinds):
        raise TypeError("calling a generator or an async function runs none of it; wrap it")


def _awaited(function: Function) -> Function:
    """JAX launches from threads of its own, so a call may return before it has launched."""
    wait = sys.modules["jax"].block_until_ready
    return lambda *args, **kwargs: wait(function(*args, **kwargs))
