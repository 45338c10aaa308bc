"""Notes the files that a script writes, so that the conductor can put them back as they were.

A launch that passes cases by gives the script stand-ins for their times, which must not stay in its
tables. src/measure/adapters/write_journal.hpp describes the journal's files.
"""

import hashlib
import os
import shutil
import sys
from pathlib import Path
from typing import Any

from .. import _fork

# Outside the project only these are put back, since the rest may belong to a compiler.
REPORT_SUFFIXES = {".csv", ".tsv", ".xlsx", ".png", ".pdf", ".svg", ".html", ".md"}

# For each audit event, the places of its paths, and of the folder descriptors that they start from.
EVENTS: dict[str, list[tuple[int, int | None]]] = {
    "os.mkdir": [(0, 2)],
    "os.remove": [(0, 1)],
    "os.rename": [(0, 2), (1, 3)],
    "shutil.rmtree": [(0, None)],
    "open": [(0, None)],
}


def _is_cache(folder: str) -> bool:
    return folder.startswith(".") or "cache" in folder.lower() or folder == "site-packages"


def _checkout_around(folder: Path) -> Path:
    return next((at for at in (folder, *folder.parents) if (at / ".git").exists()), folder)


class Journal:
    def __init__(self) -> None:
        self._folder: Path | None = None
        self._projects: list[Path] = []

    def keep_in(self, folder: str) -> None:
        """With no folder, the files stay as the script leaves them."""
        self._folder = Path(folder).resolve() if folder else None

    def watch(self, script: Path) -> None:
        self._projects = list(map(_checkout_around, [Path.cwd(), script.resolve().parent]))
        sys.addaudithook(lambda event, given: self._hear(event, given) if event in EVENTS else None)

    def _covers(self, path: Path) -> bool:
        for project in self._projects:
            if path.is_relative_to(project):
                return not any(map(_is_cache, path.relative_to(project).parts[:-1]))
        return path.suffix in REPORT_SUFFIXES and not any(map(_is_cache, path.parts[:-1]))

    def _note(self, path: Path) -> None:
        if not self._covers(path) or (self._folder and path.is_relative_to(self._folder)):
            return
        _fork.stop(f"{path} is written, and will be put back")
        if not self._folder:
            return
        entry = self._folder / hashlib.sha256(os.fsencode(path)).hexdigest()
        if entry.with_suffix(".path").exists():
            return
        if path.is_file():
            shutil.copy2(path, entry.with_suffix(".old"))
        elif path.exists():
            return
        # Last, since an entry without a copy stands for a path that is to be removed.
        entry.with_suffix(".path").write_bytes(os.fsencode(path))

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
            return
        for place, start in EVENTS[event]:
            if isinstance(arguments[place], int) or (start and arguments[start] not in (-1, None)):
                continue
            path = Path(os.path.realpath(os.fsdecode(arguments[place])))
            moves_folder = event in ("shutil.rmtree", "os.rename") and path.is_dir()
            for each in list(path.rglob("*")) if moves_folder else [path]:
                self._note(each)
