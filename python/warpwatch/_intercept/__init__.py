"""The worker for a script whose calls of timing functions are its cases; see docs/scripts.md.

The script keeps control. Each timing function is replaced by one that stops at the call, lets the
conductor measure it or pass it by, and then returns what the script expects.
"""

import contextlib
import os
import sys
from collections.abc import Iterator

from .. import _fork, _worker
from . import _random, _timing_functions, _tuning
from ._journal import Journal
from ._launch import Launch
from ._preload import preload
from ._program import Program

DEVICES = "CUDA_VISIBLE_DEVICES"
ORDERS = ("WARPWATCH_JOURNAL", "WARPWATCH_OWN_TIMING")


@contextlib.contextmanager
def _same_devices() -> Iterator[None]:
    """--device chooses among the GPUs that the user's shell shows, whatever the script sets."""
    shown = os.environ.get(DEVICES)
    yield
    os.environ.pop(DEVICES, None)
    os.environ.update({} if shown is None else {DEVICES: shown})


def main() -> None:
    named = os.environ.pop("WARPWATCH_INTERCEPT", "").split()
    # A plot's window would wait for the user.
    os.environ["MPLBACKEND"] = "agg"
    with _worker.working() as conductor:
        journal, launch = Journal(), Launch(conductor)

        first = {name: os.environ.get(name, "") for name in ORDERS}

        def read_orders() -> None:
            """A fork is told only those that differ from the first launch's."""
            folder, own_timing = (os.environ.pop(name, first[name]) for name in ORDERS)
            journal.keep_in(folder)
            launch.reports, launch.own_timing = not folder, bool(own_timing)

        read_orders()
        _fork.on_launch.append(read_orders)
        _random.seed_all()
        _tuning.share_results(os.environ.pop("WARPWATCH_TUNING"))
        defined_here = _timing_functions.replace_all(launch, named)
        with _fork.importing(), _same_devices():
            program = Program.find(sys.argv[1:])
            journal.watch(program.file)
            imports, rest = program.load(defined_here)
            imports()
            preload(program.file)
        launch.connect()
        try:
            rest()
        except SystemExit as ending:
            if ending.code:
                raise
        launch.end()
