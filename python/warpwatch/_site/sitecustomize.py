"""Keeps a Python process of one revision to that revision's code.

warpwatch puts this folder on PYTHONPATH for the programs of a revision, so that it reaches every
interpreter that they start. Without it, an installed copy of the project serves both sides of a
comparison, and they always agree.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec

TYPE_CHECKING = False  # Importing typing would slow every start.
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from types import ModuleType


def _below(path: str, folder: str) -> str | None:
    return path[len(folder) + 1 :] if (path + os.sep).startswith(folder + os.sep) else None


def _files_of_packages_around(name: str) -> list[str]:
    """A namespace package has none."""
    parts = name.split(".")
    packages = (sys.modules.get(".".join(parts[:end])) for end in range(1, len(parts)))
    return [file for package in packages if (file := getattr(package, "__file__", None))]


def _local_installs(site: str) -> Iterator[tuple[str, str]]:
    """The folder that each was installed from, by PEP 610, and the path of its RECORD."""
    for entry in os.listdir(site):
        note = os.path.join(site, entry, "direct_url.json")
        if entry.endswith(".dist-info") and os.path.isfile(note):
            import json
            from urllib.parse import unquote, urlsplit

            with open(note, "rb") as file:
                url = urlsplit(json.load(file)["url"])
            if url.scheme == "file":
                yield unquote(url.path), os.path.join(site, entry, "RECORD")


def _recorded_files(record: str) -> list[str]:
    with open(record, encoding="utf-8") as lines:
        return [line.rsplit(",", 2)[0] for line in lines]


def _homes_in(tops: Sequence[str]) -> list[str]:
    """The folders in which projects at these places may keep their top-level packages."""
    places = (os.path.join(top, inner) for top in tops for inner in ("", "src", "python"))
    return list(dict.fromkeys(map(os.path.normpath, places)))


class OwnCode:
    """Asks the other finders, and corrects an answer that leads to another copy of the project."""

    def __init__(
        self, checkout: str, workshop: str, tree: str, project: str, packages: Sequence[str]
    ) -> None:
        self.tree = tree
        # The trees lie inside the checkout, so they come first.
        self.copies = [os.path.join(workshop, role, "tree") for role in ("base", "head")]
        self.copies.append(checkout)
        # A module named setup.py makes no project of the package that it lies in.
        deeper = [top for top in packages if not os.path.isfile(os.path.join(top, "__init__.py"))]
        self.homes = list(filter(os.path.isdir, _homes_in((project, tree, *deeper))))
        self.installed: dict[str, set[str]] = {}  # The project's files in each site-packages.
        self.standard = os.path.dirname(os.path.realpath(os.__file__))
        # The interpreter, its environment and warpwatch may lie in the checkout, yet are not of it.
        package = os.path.dirname(os.path.dirname(__file__))
        tools = map(os.path.realpath, (sys.prefix, sys.base_prefix, package))
        self.tools = [tool for tool in tools if _below(checkout, tool) is None]

    def is_own(self, path: str) -> bool:
        return any(_below(p, self.tree) is not None for p in (path, os.path.realpath(path)))

    def counterpart(self, path: str) -> str | None:
        """The same place in our tree, if the path leads into another copy of the sources."""
        real = os.path.realpath(path)
        is_tool = any(_below(real, tool) is not None for tool in self.tools)
        if is_tool or "site-packages" in real.split(os.sep) or self.is_own(path):
            return None
        rests = (_below(real, copy) for copy in self.copies)
        return next((os.path.join(self.tree, rest) for rest in rests if rest is not None), None)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        others = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (f.find_spec(name, path, target) for f in others if hasattr(f, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec is None or not spec.has_location or not spec.origin or self.is_own(spec.origin):
            return spec
        if own := self.counterpart(spec.origin):
            found = (
                importlib.util.spec_from_file_location(name, own) if os.path.isfile(own) else None
            )
        elif path is not None and self.is_in_own_package(name):
            # Such as a compiled part, which an editable install keeps in site-packages.
            found = importlib.machinery.PathFinder.find_spec(name, list(filter(self.is_own, path)))
        elif self.was_installed_from_project(spec.origin):
            found = next(self.namesakes(name), None)
        else:
            return self.in_place_of_release(name, spec) or spec
        if found:
            return found
        raise ModuleNotFoundError(
            f"this revision has no {name}, and {spec.origin} is another's. If it is generated or "
            "compiled, make it in the suite's `build`. If it lies in another folder, install the "
            "project with `pip install -e`.",
            name=name,
        )

    def is_in_own_package(self, name: str) -> bool:
        return any(map(self.is_own, _files_of_packages_around(name)))

    def namesakes(self, name: str) -> Iterator[ModuleSpec]:
        for home in self.homes:
            folder = os.path.join(home, *name.split(".")[:-1])
            spec = importlib.machinery.PathFinder.find_spec(name, [folder])
            if spec and spec.has_location:
                yield spec

    def was_installed_from_project(self, origin: str) -> bool:
        site, mark, file = origin.rpartition("-packages" + os.sep)
        if mark and site not in self.installed:
            self.installed[site] = {
                file
                for source, record in _local_installs(site + mark)
                if os.path.isdir(self.counterpart(source) or "")
                for file in _recorded_files(record)
            }
        return file in self.installed.get(site, ())

    def in_place_of_release(self, name: str, spec: ModuleSpec) -> ModuleSpec | None:
        """Nothing says that it is the project's, so a script must not pass for a package."""
        origin = os.path.realpath(spec.origin or "")
        is_standard = _below(origin, self.standard) and "site-packages" not in origin
        if is_standard or _files_of_packages_around(name):
            return None
        files = ("__init__.py", os.path.basename(origin))
        owns = self.namesakes(name)
        return next((own for own in owns if os.path.basename(own.origin or "") in files), None)


def _date_bytecode_finely(tree: str) -> None:
    """Python trusts a .pyc whose source has the same size and second, as the next commit's may."""

    def path_stats(_: object, path: str) -> dict[str, float]:
        stat, rest = os.stat(path), _below(path, tree)
        is_source = rest is not None and "site-packages" not in rest.split(os.sep)
        return {"mtime": stat.st_mtime_ns if is_source else stat.st_mtime, "size": stat.st_size}

    importlib.machinery.SourceFileLoader.path_stats = path_stats  # type: ignore[assignment]


def _install() -> None:
    names = ("CHECKOUT", "WORKSHOP", "TREE", "PROJECT")
    checkout, workshop, tree, project = (
        os.path.realpath(os.environ[f"WARPWATCH_{name}"]) for name in names
    )
    packages = list(map(os.path.realpath, os.environ["WARPWATCH_PACKAGES"].splitlines()))
    finder = OwnCode(checkout, workshop, tree, project, packages)
    here = os.path.dirname(__file__)
    entries = [entry for entry in sys.path if entry != here]
    both = (place for entry in entries for place in (finder.counterpart(entry), entry) if place)
    sys.path[:] = dict.fromkeys(both)
    sys.meta_path.insert(0, finder)
    _date_bytecode_finely(finder.tree)
    # The interpreter may have a sitecustomize of its own, which this one has hidden.
    hidden = importlib.machinery.PathFinder.find_spec("sitecustomize")
    if hidden and hidden.loader and __name__ == "sitecustomize":
        hidden.loader.exec_module(importlib.util.module_from_spec(hidden))
    # torch.compile gives its workers this list as their PYTHONPATH.
    sys.path.insert(0, here)


_install()
