"""This process as a worker, for any kind of suite."""

import contextlib
import dataclasses
import faulthandler
import functools
import gc
import io
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterator

from . import _engine, _fork


def _open_alone(case: _engine.Case, state: int) -> None:
    """What a case leaves behind must not crowd the next, or the other side of a comparison."""
    modules = len(sys.modules)
    try:
        case.open(state)
    except (_engine.Skipped, _engine.Ended) as ending:
        # These hold the benchmark's variables.
        ending.__traceback__ = ending.__context__ = None
        raise
    except Exception as error:
        traceback.clear_frames(error.__traceback__)
        raise
    finally:
        _engine.forget_errors()
        gc.collect()
        # What is frozen is never collected, so it is only worth it for what was imported.
        if len(sys.modules) > modules:
            gc.freeze()
        if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
            torch.cuda.empty_cache()
        if (cupy := sys.modules.get("cupy")) and not case.host:
            cupy.get_default_memory_pool().free_all_blocks()


class Conductor:
    """The names by which this launch reaches it."""

    def __init__(self) -> None:
        # Open until the process ends. docs/protocol.md says what the conductor does with it.
        self.stack = os.open(os.devnull, os.O_WRONLY)
        self._find()
        _fork.on_launch.append(self._find)

    def _find(self) -> None:
        self.socket = os.environ.pop("WARPWATCH_SOCKET")
        opened = os.open(self.socket + ".stack", os.O_WRONLY | os.O_CREAT, 0o600)
        os.dup2(opened, self.stack, inheritable=False)
        os.close(opened)


@contextlib.contextmanager
def working() -> Iterator[Conductor]:
    """A crash or an exception within becomes the failure's reason."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    conductor = Conductor()
    faulthandler.enable(conductor.stack, all_threads=False)
    faulthandler.register(signal.SIGURG, conductor.stack, all_threads=False)
    try:
        yield conductor
    except Exception as error:
        reason = str(error) if type(error) is _engine.Error else _engine.describe(error)
        os.write(conductor.stack, reason.encode(errors="replace"))
        sys.exit(1)
    _fork.leave_quickly()


def work(suite: str, find_cases: Callable[[], list[_engine.Case]]) -> None:
    with working() as conductor:
        with _fork.importing():
            cases = find_cases()
        # A collection then passes over all that was imported, which takes long with PyTorch.
        gc.freeze()
        alone = [dataclasses.replace(c, open=functools.partial(_open_alone, c)) for c in cases]
        _engine.serve(conductor.socket, suite, alone)
