"""The worker for an asv suite. asv_runner finds the benchmarks, so they are asv's own cases."""

import argparse
import dataclasses
import importlib.util
import itertools
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import _engine, _worker
from ._engine import Case, Error
from ._label import label

GPU_PACKAGES = ("torch", "triton", "cupy", "jax", "warp", "numba", "cuda", "pycuda", "tensorflow")

# asv's limit is for two calls or more. We make up to three in each half of a launch.
PATIENCE = 2


@dataclasses.dataclass(frozen=True)
class Settings:
    project: str
    root: str
    timeout: float


def _read_settings(file: Path) -> Settings:
    import json5

    try:
        found = json5.loads(file.read_text(encoding="utf-8-sig"))
        settings = Settings(
            str(found.get("project", "project")),
            os.path.normpath(file.parent / found.get("benchmark_dir", "benchmarks")),
            float(found.get("default_benchmark_timeout") or 60),
        )
    except (ValueError, TypeError, AttributeError) as error:
        raise Error(f"{file}: {error}") from None
    if not os.path.isdir(settings.root):
        raise Error(f"{file}: benchmark_dir: there is no folder {settings.root}")
    return settings


def _read_splits() -> dict[str, list[str]]:
    parser = argparse.ArgumentParser("an asv suite", add_help=False)
    parser.add_argument("--split", action="append", default=[], metavar="PARAM=NAME,NAME...")
    splits = {}
    for text in parser.parse_args().split:
        param, _, names = text.partition("=")
        splits[param] = names.split(",")
        if not all(splits[param]):
            raise Error(f"--split {text}: write it as PARAM=NAME,NAME...")
    del sys.argv[1:]
    return splits


def _params(benchmark: Any, splits: dict[str, list[str]]) -> Iterator[dict[str, str]]:
    """In asv's order, and named as `import` names them."""
    keys = benchmark.param_names
    if len(set(keys)) < len(keys):
        keys = [f"param{i + 1}" for i in range(len(keys))]
    labels, values = itertools.product(*benchmark.params), itertools.product(*benchmark._params)
    for texts, chosen in zip(labels, values, strict=True):
        pairs = []
        for key, text, value in zip(keys, texts, chosen, strict=True):
            if key not in splits:
                pairs.append((key, text))
            elif isinstance(value, tuple | list) and len(value) == len(splits[key]):
                pairs += zip(splits[key], map(label, value), strict=True)
            else:
                raise Error(
                    f"--split {key}: {text} of {benchmark.name} is not {len(splits[key])} items"
                )
        if len(dict(pairs)) < len(pairs):
            raise Error(f"--split gives {benchmark.name} two params of one name")
        yield dict(pairs)


def _find_cases(suite: str, config: Path, scratch: Path) -> list[Case]:
    if not all(map(importlib.util.find_spec, ("asv_runner", "json5", "pympler"))):
        raise Error(f"{sys.executable} lacks asv's packages; install asv, or warpwatch[asv]")
    from asv_runner._aux import update_sys_path
    from asv_runner.benchmarks._base import Benchmark
    from asv_runner.discovery import disc_benchmarks

    from ._asv_case import AsvCase

    if not hasattr(Benchmark, "set_cache"):
        raise Error(f"the asv_runner of {sys.executable} is too old; install 0.2.5 or later")
    settings, splits = _read_settings(config), _read_splits()
    os.environ.update(ASV="true", ASV_PROJECT=settings.project, ASV_CONF_DIR=str(config.parent))
    os.environ.update(ASV_ENV_NAME=suite, ASV_ENV_TYPE="existing")
    # Each case runs in a folder of its own, and some start interpreters there.
    if paths := os.environ.get("PYTHONPATH"):
        os.environ["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, paths.split(os.pathsep)))
    update_sys_path(settings.root)
    benchmarks = {found.name: found for found in disc_benchmarks(settings.root)}
    if not benchmarks:
        raise Error(f"{settings.root} holds no benchmark")
    if unused := splits.keys() - {key for b in benchmarks.values() for key in b.param_names}:
        raise Error(f"--split {min(unused)}: no benchmark has that param")
    # Nothing says which bodies use the GPU, so all are taken to wherever they can.
    host = not (any(map(importlib.util.find_spec, GPU_PACKAGES)) and _engine.has_gpu())

    cases = []
    for name, benchmark in sorted(benchmarks.items()):
        limit = float(benchmark.timeout or settings.timeout)
        caching = float(benchmark.setup_cache_timeout or limit) if benchmark.setup_cache_key else 0
        like = {
            "host": host,
            "cache": "hot",
            "timeout": PATIENCE * limit,
            "open_timeout": PATIENCE * limit + caching,
            # The other version, where there is one, passes over comments.
            "version": (*benchmark.version_alts, benchmark.version)[0],
        }
        for index, params in enumerate(_params(benchmark, splits)):
            case = AsvCase(settings.root, name, index if params else None, scratch, host)
            cases.append(Case(name, params, case.open, **like))
    return cases


def main(suite: str, config: str, scratch: str) -> None:
    _worker.work(suite, lambda: _find_cases(suite, Path(config), Path(scratch)))
