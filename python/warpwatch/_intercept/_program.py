"""Runs a file or a module as `python FILE` and `python -m MODULE` would, but in two steps."""

from __future__ import annotations

import ast
import dataclasses
import functools
import importlib.util
import itertools
import os
import sys
import tokenize
from collections.abc import Callable, Mapping
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from .._engine import Error

Decorator = Callable[[Any], Any]
Step = Callable[[], object]

DECORATORS = "__warpwatch_intercept__"

# What scripts call to prepare their imports.
PREPARERS = {"sys", "os", "pathlib", "Path", "str", "site", "warnings", "logging", "matplotlib"}


def _root_of(node: ast.AST) -> str:
    """`os` for `os.path.join(a, b).strip`."""
    while isinstance(node, ast.Attribute | ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def _only_prepares(node: ast.AST) -> bool:
    """Whether it can neither use the GPU nor print, but for what it imports."""
    if getattr(node, "decorator_list", None):
        return False
    if isinstance(node, ast.Call) and _root_of(node) not in PREPARERS:
        return False
    unrun = node.body if isinstance(node, ast.FunctionDef) else []
    return all(_only_prepares(part) for part in ast.iter_child_nodes(node) if part not in unrun)


def _preamble(body: list[ast.stmt]) -> list[ast.stmt]:
    """The leading imports, and what stands among them, such as a change of sys.path."""
    leading = list(itertools.takewhile(_only_prepares, body))
    kinds = ast.Import | ast.ImportFrom
    while leading and not any(isinstance(part, kinds) for part in ast.walk(leading[-1])):
        leading.pop()
    return leading


def _is_test_file(file: Path) -> bool:
    """Such a file does nothing under `python FILE`."""
    text = file.read_bytes()
    return file.name.startswith("test_") and b"def test_" in text and b"__main__" not in text


def _decorate(body: list[ast.stmt], names: set[str], prefix: str = "") -> None:
    for node in body:
        if isinstance(node, ast.ClassDef):
            _decorate(node.body, names, f"{prefix}{node.name}.")
        elif isinstance(node, ast.FunctionDef) and prefix + node.name in names:
            decorator = ast.parse(f"{DECORATORS}[{prefix + node.name!r}]", mode="eval").body
            for part in ast.walk(decorator):
                ast.copy_location(part, node.decorator_list[0] if node.decorator_list else node)
            node.decorator_list.insert(0, decorator)


@dataclasses.dataclass(frozen=True)
class Program:
    file: Path
    spec: ModuleSpec | None = None

    @staticmethod
    def find(words: list[str]) -> Program:
        """Sets sys.argv and sys.path up for the words that would follow `python`."""
        if words[0] != "-m" and _is_test_file(Path(words[0])):
            words = ["-m", "pytest", *words]
        if words[0] != "-m":
            sys.argv[:] = words
            sys.path.insert(0, os.path.dirname(os.path.realpath(words[0])))
            return Program(Path(words[0]).absolute())
        sys.path.insert(0, os.getcwd())
        spec = importlib.util.find_spec(words[1])
        if spec and spec.submodule_search_locations is not None:
            spec = importlib.util.find_spec(f"{words[1]}.__main__")
        if not spec or not spec.origin:
            raise Error(f"{sys.executable} has no module {words[1]} to run")
        sys.argv[:] = [spec.origin, *words[2:]]
        return Program(Path(spec.origin), spec)

    def load(self, decorators: Mapping[tuple[str, str], Decorator]) -> tuple[Step, Step]:
        """Its leading imports, and the rest. A function of its own that is among `decorators`, by
        module and name, gets that decorator."""
        own_names = ("__main__", self.spec.name if self.spec else self.file.stem)
        own = {name: each for (module, name), each in decorators.items() if module in own_names}
        with tokenize.open(self.file) as source:
            body = ast.parse(source.read(), self.file).body
        _decorate(body, set(own))
        imports = _preamble(body)
        futures = [node for node in imports if getattr(node, "module", "") == "__future__"]

        main = ModuleType("__main__")
        main.__file__, main.__spec__ = str(self.file), self.spec
        main.__package__ = self.spec.parent if self.spec else None
        vars(main)[DECORATORS] = own
        sys.modules["__main__"] = main

        def step(statements: list[ast.stmt]) -> Step:
            code = compile(ast.Module(statements, []), str(self.file), "exec", dont_inherit=True)
            return functools.partial(exec, code, vars(main))

        return step(imports), step([*futures, *body[len(imports) :]])
