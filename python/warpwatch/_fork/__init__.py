"""Lets a suite's later launches be forks of its first, so that its imports are paid for once.

Nothing says in advance whether an import will start CUDA or a thread, after which a fork is of no
use. So the process forks after each slow import, as long as that is safe. The child goes on, and
the parent stays as it was:

    python ── import torch ──┬ waits
                             └── import triton ──┬ the parent of all launches
                                                 ├── x = torch.ones(1, device="cuda") ── launch 1
                                                 └── x = torch.ones(1, device="cuda") ── launch 2

When the imports are over, the latest parent serves the conductor, and forks again whenever it is
asked to. Each fork goes on from the same line. It first imports the libraries that earlier launches
needed only after that line, and may so become a better parent itself.
"""

import atexit
import contextlib
import os
import threading
from collections.abc import Iterator

from . import _parents, _safety
from ._imports import Imports
from ._parents import is_main_thread, on_launch

__all__ = ["finish", "importing", "is_main_thread", "leave_quickly", "on_launch", "stop"]

_imports: Imports | None = None


@contextlib.contextmanager
def importing() -> Iterator[None]:
    """Later launches begin somewhere within this, if the conductor has asked for that."""
    global _imports
    if socket := os.environ.pop("WARPWATCH_PARENT", ""):
        verbose = bool(os.environ.pop("WARPWATCH_VERBOSE", ""))
        _imports = Imports(_parents.Parents(socket), os.environ.pop("WARPWATCH_LATE"), verbose)
        _imports.watch()
    yield
    finish()


def finish() -> None:
    """What follows is done by each launch."""
    if _imports:
        _imports.finish()


def stop(why: str) -> None:
    """Later launches begin before what is about to be done."""
    if _imports:
        _imports.stop(why)


def leave_quickly() -> None:
    """Ends a fork, without the second that it takes Python to free all that PyTorch imported.

    It returns if that would lose something: an open file's buffer, or an injected profiler's data.
    """
    if not (_imports and _imports.parents.is_fork) or _safety.is_profiled():
        return
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    files = _safety.open_files()
    if not any(os.path.isfile(files[number]) for number in files.keys() - _imports.inherited):
        _parents.flush()
        os._exit(0)
