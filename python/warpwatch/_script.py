"""A script under `warpwatch run` or `compare`, whose named measurements become cases."""

import faulthandler
import json
import os
import runpy
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from . import _engine

# Marks an exception that has failed a case. To keep the exception would keep its frames' tensors.
REPORTED = "_warpwatch_reported"

# A run file's results so far; None unless warpwatch started this script.
results: list[dict[str, Any]] | None = None


def fail(name: str, params: Iterable[Mapping[str, str]], error: Exception) -> None:
    if results is not None:
        vars(error)[REPORTED] = True
        failed = {"metric": "time", "unit": "s", "status": "failed"}
        reason = _engine.describe(error)
        results.extend({"name": name, "params": own, "reason": reason, **failed} for own in params)


def main(out: str, path: str) -> None:
    global results
    results = []
    faulthandler.enable()
    sys.argv[0] = path
    sys.path.insert(0, os.path.dirname(path))
    try:
        runpy.run_path(path, run_name="__main__")
    except Exception as error:
        # Unless a case has failed, an exit status that isn't 0 spoils all of them.
        if results and REPORTED not in vars(error):
            fail("(script)", [{}], error)
        raise
    finally:
        if results:
            Path(out).write_text(json.dumps({"warpwatch": 1, "results": results}))
    if not results:
        sys.exit("it has no @benchmark, and made no call of measure() or compare() with a name")
