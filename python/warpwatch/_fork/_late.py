"""The libraries that launches have imported after their parent's place, for later ones to import
before it. That changes the order of imports, so it is done only where nothing shows that it
matters: the environment and the library's file are the same, and it loaded none of the user's code.
"""

import contextlib
import hashlib
import importlib.util
import json
import os
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

# These differ between launches, or are set as CUDA starts, and no import reads them.
PASSING_VARIABLES = ("WARPWATCH_", "PYTEST_", "CUDA_MODULE_LOADING")
# Their parts need nothing of a package that is built on them.
FRAMEWORKS = ("torch", "triton")


class Late(NamedTuple):
    name: str
    file: str | None  # That of its top-level package.
    environment: str
    within: list[str]  # The packages that were half imported at the time.


def is_library(file: str) -> bool:
    return "-packages" + os.sep in file or file.startswith((os.path.dirname(os.__file__), "<"))


def may_move(module: object) -> bool:
    """pytest must be the first to import a module whose assertions it rewrites."""
    names = getattr(module, "__dict__", {})
    is_rewritten = "pytest" in type(names.get("__loader__")).__module__
    return is_library(names.get("__file__") or "<") and not is_rewritten


def environment() -> str:
    own = sorted(item for item in os.environ.items() if not item[0].startswith(PASSING_VARIABLES))
    return hashlib.sha256(ascii(own).encode()).hexdigest()


def _file_of(package: str) -> str | None:
    with contextlib.suppress(ImportError, ValueError):
        return getattr(importlib.util.find_spec(package), "origin", None)
    return None


def note(path: str, name: str, environment: str, within: Sequence[str]) -> None:
    late = Late(name, _file_of(name.partition(".")[0]), environment, list(within))
    with contextlib.suppress(OSError), open(path, "a", encoding="ascii") as file:
        file.write(json.dumps(late) + "\n")


def wanted(path: str, half_imported: Sequence[str]) -> Iterator[str]:
    """Each one is judged when those before it have been imported."""
    lines = []
    with contextlib.suppress(OSError), open(path, encoding="ascii") as file:
        lines = [line for line in file if line.endswith("\n")]
    for late in (Late(*json.loads(line)) for line in lines):
        package = late.name.partition(".")[0]
        if late.name in sys.modules or package in half_imported:
            continue
        bears_them = package in FRAMEWORKS or set(half_imported) <= set(late.within)
        if bears_them and (late.file, late.environment) == (_file_of(package), environment()):
            yield late.name
