"""The worker for a file or a folder of @benchmark functions."""

import dataclasses
import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Sequence, Set
from pathlib import Path

from . import _decorator, _worker
from ._engine import Case, Error

# Under the folder's own name, it could stand in for the library that it measures.
PACKAGE = "warpwatch_suite"
FOLDER_VARIABLE = "WARPWATCH_SUITE_FOLDER"


def _mount(name: str, folder: Path) -> None:
    spec = importlib.machinery.ModuleSpec(name, None)
    spec.submodule_search_locations = [str(folder)]
    sys.modules.setdefault(name, importlib.util.module_from_spec(spec))


def mount_suite() -> None:
    """Also in a worker's children, which import its functions by name. An asv suite has none."""
    if folder := os.environ.get(FOLDER_VARIABLE):
        _mount(PACKAGE, Path(folder))


def _name_of(file: Path, folder: Path) -> str:
    parts = file.relative_to(folder).with_suffix("").parts
    return ".".join(part.replace(".", "_") for part in parts)


def _import(file: Path, folder: Path, files: Set[str]) -> list[Case]:
    """The cases that importing it registers, but for those of another file that it imports."""
    name = PACKAGE
    for parent in reversed(file.relative_to(folder).parents[:-1]):
        name += "." + parent.name.replace(".", "_")
        if "." in parent.name:  # No import statement could name it.
            _mount(name, folder / parent)
        importlib.import_module(name)
    name = f"{PACKAGE}.{_name_of(file, folder)}"
    if getattr(sys.modules.get(name), "__file__", None) != str(file):
        spec = importlib.util.spec_from_file_location(name, file)
        assert spec and spec.loader
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise

    def is_own(definition: _decorator.Definition) -> bool:
        return next((module for module, at in definition.importing if at in files), None) == name

    return [case for found in filter(is_own, _decorator.definitions) for case in found.cases]


def _failing(name: str, error: BaseException) -> Case:
    def fail(_: int) -> None:
        raise error

    return Case(name, {}, fail, host=True)


def _cases_of_folder(folder: Path, files: Sequence[str]) -> list[Case]:
    cases, known = [], set(files)
    for file in map(Path, files):
        name = _name_of(file, folder)
        try:
            found = _import(file, folder, known)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            cases.append(_failing(name, error))
        else:
            cases += [dataclasses.replace(case, name=f"{name}.{case.name}") for case in found]
    return cases


def main(suite: str, path: str, *files: str) -> None:
    root = Path(path)
    folder = root if root.is_dir() else root.parent
    sys.argv[0] = path
    # A file finds its neighbours as under `python FILE`. A folder's names must shadow nothing.
    sys.path.insert(len(sys.path) if root.is_dir() else 0, str(folder))
    sys.path.append(os.getcwd())
    os.environ[FOLDER_VARIABLE] = str(folder)
    mount_suite()

    def find_cases() -> list[Case]:
        if root.is_dir():
            cases = _cases_of_folder(folder, files)
        else:
            cases = _import(root, folder, {str(root)})
        if not cases:
            raise Error("importing it ran no @benchmark")
        return cases

    _worker.work(suite, find_cases)
