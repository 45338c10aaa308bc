"""Checks a result against a reference's."""

import cmath
import copy
import sys
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

RTOL, ATOL = 1e-4, 1e-5


def is_tensor(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def mapped(args: Sequence[Any], change: Callable[[Any], Any]) -> tuple[Any, ...]:
    """Changes each argument, or each item of one that is a list, tuple or dict."""
    changed: dict[int, Any] = {}  # Arguments that are one object stay one.

    def once(value: Any) -> Any:
        if id(value) not in changed:
            changed[id(value)] = afresh(value)
        return changed[id(value)]

    def afresh(value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)(map(once, value))
        if type(value) is dict:
            return {key: once(item) for key, item in value.items()}
        return change(value)

    return tuple(map(once, args))


def _clone(value: Any) -> Any:
    if is_tensor(value):
        return value.detach().clone().requires_grad_(value.requires_grad)
    if type(value).__module__ in ("numpy", "cupy") and hasattr(value, "strides"):
        return value.copy(order="K")  # A transposed array stays one.
    if hasattr(type(value), "copy"):
        return value.copy()
    return copy.copy(value) if hasattr(type(value), "__copy__") else value


def cloned(args: Sequence[Any]) -> tuple[Any, ...]:
    """For the reference, which must not write the output that is then checked."""
    return mapped(args, _clone)


def ready(args: Sequence[Any], reset: Callable[..., object] | None) -> tuple[Any, ...]:
    """Clones, as a call finds them."""
    clones = cloned(args)
    if reset:
        reset(*clones)
    return clones


class Untouched:
    """The arguments that rivals share, from before any ran: none may pass on another's work."""

    def __init__(self, args: Sequence[Any] = (), shared: Sequence[int] = ()) -> None:
        self._shared = {i: args[i] for i in shared}

    def restore(self, args: Sequence[Any]) -> tuple[Any, ...]:
        fresh = dict(zip(self._shared, cloned(list(self._shared.values())), strict=True))
        return tuple(fresh.get(i, arg) for i, arg in enumerate(args))


def assert_close(actual: Any, expected: Any, rtol: float | None, atol: float | None) -> None:
    if actual is None and expected is None:
        raise ValueError("there is nothing to check: return the result, also from the reference")
    try:
        _compare(actual, expected, rtol, atol)
    except AssertionError as difference:
        raise AssertionError(f"the result is wrong: {str(difference).strip()}") from None


def _compare(actual: Any, expected: Any, rtol: float | None, atol: float | None) -> None:
    relative, absolute = RTOL if rtol is None else rtol, ATOL if atol is None else atol
    if actual is expected and (is_tensor(actual) or not isinstance(actual, Hashable)):
        raise ValueError(
            f"there is nothing to check: the reference returns the very same "
            f"{type(actual).__name__}; pass the output as an argument of its own"
        )
    if is_tensor(actual) and is_tensor(expected):
        # PyTorch has tolerances of its own for each type.
        given = {} if rtol is atol is None else {"rtol": relative, "atol": absolute}
        assert_tensors = sys.modules["torch"].testing.assert_close
        assert_tensors(actual, expected, check_dtype=False, check_device=False, **given)
    elif actual is None or expected is None:
        _require(actual is expected, actual, expected)
    elif hasattr(actual, "shape") or hasattr(expected, "shape"):
        import numpy

        ours, theirs = _on_host(actual), _on_host(expected)
        _require(ours.shape == theirs.shape, f"the shape {ours.shape}", theirs.shape)
        # Integers are indices or counts, where a near miss is a miss.
        if rtol is atol is None and not {ours.dtype.kind, theirs.dtype.kind} - set("biuSU"):
            numpy.testing.assert_array_equal(ours, theirs)
        else:
            numpy.testing.assert_allclose(ours, theirs, relative, absolute, equal_nan=False)
    elif isinstance(actual, Mapping) and isinstance(expected, Mapping):
        _require(actual.keys() == expected.keys(), list(actual), list(expected))
        for key in expected:
            _compare(actual[key], expected[key], rtol, atol)
    elif isinstance(actual, list | tuple) and isinstance(expected, list | tuple):
        _require(len(actual) == len(expected), f"{len(actual)} items", len(expected))
        for ours, theirs in zip(actual, expected, strict=True):
            _compare(ours, theirs, rtol, atol)
    elif isinstance(actual, float | complex) or isinstance(expected, float | complex):
        close = cmath.isclose(actual, expected, rel_tol=relative, abs_tol=absolute)
        _require(close, actual, expected)
    else:
        _require(actual == expected, actual, expected)


def _on_host(array: Any) -> Any:
    import numpy

    if is_tensor(array):
        # NumPy lacks the narrow floats.
        host = array.detach().cpu()
        return (host.double() if host.is_floating_point() else host).numpy()
    return numpy.asarray(array.get() if type(array).__module__ == "cupy" else array)


def _require(holds: object, actual: object, expected: object) -> None:
    if not holds:
        raise AssertionError(f"{actual!s:.200}, where the reference gives {expected!s:.200}")
