"""@benchmark, and the cases that it stands for."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import math
import random
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypedDict, TypeVar, overload

from ._engine import Case
from ._label import label
from ._state import State

if TYPE_CHECKING:
    from typing_extensions import Unpack

Timer = Literal["auto", "cupti", "events", "delayed", "graph", "host"]
Cache = Literal["cold", "rotate", "flush", "hot"]
Function = TypeVar("Function", bound=Callable[..., object])

MOST_CASES = 100_000


class Settings(TypedDict, total=False):
    params: Mapping[str, Iterable[object]]
    name: str
    host: bool
    timer: Timer
    cache: Cache
    timeout: float
    compile_timeout: float
    catalog: Iterable[str]
    baseline: str
    accepts: str


@dataclasses.dataclass(frozen=True)
class Definition:
    importing: list[tuple[str, str]]  # The modules' names and files, from the innermost outwards.
    cases: list[Case]


definitions: list[Definition] = []


def _axis(where: str, values: Iterable[object]) -> list[tuple[str, object]]:
    if isinstance(values, str | bytes | set | frozenset) or not isinstance(values, Iterable):
        raise TypeError(f"{where}: expected a list or a dict of values, not {values!r}")
    if isinstance(values, Mapping):
        axis = [(label(key), value) for key, value in values.items()]
    else:
        axis = [(label(value), value) for value in itertools.islice(values, MOST_CASES + 1)]
    if not axis:
        raise ValueError(f"{where} has no values")
    return axis


def _open(function: Callable[..., object], host: bool, values: dict[str, object], at: int) -> None:
    # So that every launch, and both sides of a comparison, get the same inputs.
    random.seed(0)
    for module, seed in (
        ("numpy.random", "seed"),
        ("cupy.random", "seed"),
        ("torch", "manual_seed"),
    ):
        if module in sys.modules and not (host and module == "cupy.random"):
            getattr(sys.modules[module], seed)(0)
    with State(at, host) as state:
        function(state, **values)


@overload
def benchmark(function: Function, /) -> Function: ...
@overload
def benchmark(**settings: Unpack[Settings]) -> Callable[[Function], Function]: ...
def benchmark(function: Any = None, /, **settings: Any) -> Any:
    """Registers `function(state, **params)`, which sets a case up and calls `state.measure`.

    The cases are all the combinations of the params' values. A param that is a dict names its
    values by their keys. A host benchmark needs no GPU. `compile_timeout` limits the set-up and the
    first calls of a case in one launch, and `timeout` the rest.

    With a `catalog` of rival implementations' names, it calls `state.sweep` instead. The `baseline`
    is by default the first, and `--impl` may also give names that match the glob `accepts`.
    """
    if function is None:
        return lambda function: _register(function, **settings)
    return _register(function, **settings)


def _register(
    function: Function,
    params: Mapping[str, Iterable[object]] | None = None,
    name: str | None = None,
    host: bool = False,
    timer: Timer | None = None,
    cache: Cache | None = None,
    timeout: float = 60,
    compile_timeout: float = 300,
    catalog: Iterable[str] | None = None,
    baseline: str | None = None,
    accepts: str | None = None,
) -> Function:
    if not callable(function):
        raise TypeError("@benchmark takes its settings by name, as in params={...}")
    name = name or function.__name__
    if not (timeout > 0 and compile_timeout > 0):
        raise ValueError(f"{name}: a time limit must be more than 0 seconds")
    axes = {
        key: _axis(f"{name}: the param {key}", values) for key, values in (params or {}).items()
    }
    if math.prod(map(len, axes.values())) > MOST_CASES:
        raise ValueError(f"{name}: more than {MOST_CASES} cases")
    names = (
        None if catalog is None else [text for text, _ in _axis(f"{name}: the catalog", catalog)]
    )
    first = None if baseline is None else label(baseline)
    rivals: dict[str, Any] = {"catalog": names, "baseline": first, "accepts": accepts}
    cases = []
    for combination in itertools.product(*axes.values()):
        chosen = dict(zip(axes, combination, strict=True))
        labels = {key: text for key, (text, _) in chosen.items()}
        values = {key: value for key, (_, value) in chosen.items()}
        opener = functools.partial(_open, function, host, values)
        cases.append(
            Case(name, labels, opener, host, timer, cache, timeout, compile_timeout, **rivals)
        )
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    modules = (frame.f_globals for frame in frames if frame.f_code.co_name == "<module>")
    importing = [(names.get("__name__", ""), names.get("__file__", "")) for names in modules]
    definitions.append(Definition(importing, cases))
    return function
