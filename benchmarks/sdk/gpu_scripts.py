"""Runs public projects' benchmarks unedited. Each option names a checkout, which is only read."""

import argparse
import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.figures import BIN, Figures, timed, warpwatch

TUTORIALS = ["01-vector-add.py", "05-layer-norm.py"]
LIGER_SCRIPT = "benchmark/scripts/benchmark_rms_norm.py"
LIGER_OPS = "src/liger_kernel/ops/rms_norm.py"
GIVEN_PATH = os.environ.get("PYTHONPATH")
LLMC_PROGRAM = "dev/cuda/residual_forward"


@contextlib.contextmanager
def copy_of(checkout: Path, *folders: str) -> Iterator[None]:
    """Works in a copy, since the scripts write their results beside themselves."""
    before = Path.cwd()
    with tempfile.TemporaryDirectory() as copy:
        for name in folders:
            is_folder = (checkout / name).is_dir()
            (shutil.copytree if is_folder else shutil.copy)(checkout / name, Path(copy, name))
        os.chdir(copy)
        os.environ["PYTHONPATH"] = ":".join(filter(None, [copy, f"{copy}/src", GIVEN_PATH]))
        try:
            yield
        finally:
            os.chdir(before)


def edit(path: str, old: str, new: str) -> None:
    """Replaces the last occurrence."""
    before, found, after = Path(path).read_text().rpartition(old)
    if not found:
        sys.exit(f"{path} no longer has {old!r}")
    Path(path).write_text(before + new + after)


def commit(message: str) -> str:
    timed("git", "init", "-q", "-b", "main")
    timed("git", "add", "-A")
    identity = ("-c", "user.name=figures", "-c", "user.email=figures@example.com")
    timed("git", *identity, "commit", "-q", "--allow-empty", "-m", message)
    return timed("git", "rev-parse", "HEAD")[0].strip()


def run(figures: Figures, title: str, *words: str) -> tuple[list[Any], str, float]:
    """The script's measured cases, what it printed, and the seconds that it all took."""
    began = time.monotonic()
    command = [str(BIN / "warpwatch"), "run", "--no-record", "--format", "json", *words]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = time.monotonic() - began
    if not done.stdout:
        sys.exit(done.stderr[-2000:])
    times = [r for r in json.loads(done.stdout)["results"] if r["metric"] == "time"]
    measured = [result for result in times if result["status"] == "ok"]
    figures.note(f"{title}: cases measured, in {seconds:.1f} s", len(measured))
    figures.at_most("  cases that were not", len(times) - len(measured), 0)
    for result in [*measured[:1], *(r for r in times if r["status"] != "ok")][:3]:
        print(f"    {result['name']} {result.get('params')} {result.get('reason', '')[:600]}")
    return measured, done.stderr, seconds


def check_table(figures: Figures, measured: list[Any], cells: int, printed: str) -> None:
    figures.at_most(f"  apart from the {cells} of its own table", abs(len(measured) - cells), 0)
    print(*(f"    | {line}" for line in printed.strip().splitlines()[-4:]), sep="\n")


def perf_report(figures: Figures, title: str, script: str) -> None:
    measured, printed, _ = run(figures, title, "--launches", "1", script)
    rows = re.findall(r"^\d+ +\d.*$", printed, re.MULTILINE)
    points = [result for result in measured if "earlier_call" not in result["params"]]
    lines = {result["params"]["impl"] for result in points}
    check_table(figures, points, len(rows) * len(lines), printed)


def triton(figures: Figures, checkout: Path) -> None:
    with copy_of(checkout, "python/tutorials"):
        for name in TUTORIALS:
            perf_report(figures, f"Triton's {name}", f"python/tutorials/{name}")


def beside_itself(figures: Figures, script: str) -> None:
    """The JIT caches and the page cache should be warm, or the script alone pays for both."""
    _, alone = timed("env", "MPLBACKEND=agg", sys.executable, script)
    figures.note(f"{Path(script).name} by itself", alone, "s")
    figures.at_most("  under run, over that", run(figures, "  run", script)[2] / alone, 1)
    comparison, seconds = warpwatch("compare", script, script, statuses=(0, 1, 2))
    figures.at_most(f"  compared with itself in {seconds:.1f} s, over that", seconds / alone, 2)
    verdicts = [case["verdict"] for case in comparison["cases"] if case["metric"] == "time"]
    figures.note(f"  undecided, of {len(verdicts)}", verdicts.count("inconclusive"))


def speed(figures: Figures, checkout: Path) -> None:
    with copy_of(checkout, "python/tutorials"):
        beside_itself(figures, f"python/tutorials/{TUTORIALS[0]}")


def fla(figures: Figures, checkout: Path) -> None:
    with copy_of(checkout, "fla", "benchmarks"):
        perf_report(figures, "flash-linear-attention", "benchmarks/modules/benchmark_tokenshift.py")


def tritonbench(figures: Figures, checkout: Path) -> None:
    with copy_of(checkout, "tritonbench", "run.py"):
        words = ("--launches", "1", "run.py", "--", "--op", "vector_add", "--metrics", "latency")
        measured, printed, _ = run(figures, "tritonbench", *words, "--num-inputs", "4")
        check_table(figures, measured, printed.count("(±"), printed)


def flashinfer(figures: Figures, checkout: Path) -> None:
    """The package of that version must be installed."""
    with copy_of(checkout, "benchmarks"):
        words = ("--launches", "1", "benchmarks/bench_fused_add_rmsnorm.py")
        measured, printed, _ = run(figures, "FlashInfer", *words)
        check_table(figures, measured, printed.count("latency:"), printed)


@contextlib.contextmanager
def liger_copy(checkout: Path) -> Iterator[None]:
    with copy_of(checkout, "src", "benchmark"):
        # Its scripts ask for the version of the installed package.
        note = Path("src/liger_kernel-0.dist-info/METADATA")
        note.parent.mkdir(exist_ok=True)
        note.write_text("Metadata-Version: 2.1\nName: liger_kernel\nVersion: 0\n")
        yield


def liger(figures: Figures, checkout: Path) -> None:
    with liger_copy(checkout):
        measured, printed, _ = run(figures, "Liger-Kernel", "--launches", "1", LIGER_SCRIPT)
        speeds = printed.partition("BENCHMARKING MEMORY")[0]
        tables = re.findall(r'"y_values_50": (\[.*?\])', speeds, re.DOTALL)
        check_table(figures, measured, sum(len(json.loads(table)) for table in tables), printed)


def liger_speed(figures: Figures, checkout: Path) -> None:
    with liger_copy(checkout):
        beside_itself(figures, LIGER_SCRIPT)


def diagnosis(case: Any, member: str = "cause") -> str:
    return str(case.get("why", {}).get("diagnosis", {}).get(member, ""))


def compare_liger(figures: Figures, checkout: Path, edited: bool) -> list[Any]:
    with liger_copy(checkout):
        Path("warpwatch.toml").write_text(
            f'[[suite]]\nname = "liger"\nprograms = ["{LIGER_SCRIPT}"]\n'
            'environment = { PYTHONPATH = "{root}/src" }\n'
        )
        commit("Import")
        edit(
            "benchmark/scripts/utils.py", "    import triton\n", "    import triton\n\n    n = 1\n"
        )
        if edited:
            edit(LIGER_OPS, "ctx.num_warps = num_warps", "ctx.num_warps = 2")
            edit(LIGER_OPS, "Y = torch.empty((n", "spare = torch.empty_like(X); Y = torch.empty((n")
            edit(LIGER_OPS, "ctx.offset = offset", "sum(range(10_000)); ctx.offset = offset")
        commit("Edit")
        words = ("compare", "HEAD~", "HEAD", "--explain", "--counters", "none")
        comparison, seconds = warpwatch(*words, statuses=(0, 1, 2))
    cases: list[Any] = comparison["cases"]
    figures.note(f"Liger-Kernel's revisions, {len(cases)} rows", seconds, "s")
    renamed = [case for case in cases if case["verdict"] in ("added", "removed", "failed")]
    figures.at_most("  rows that were added, removed or failed", len(renamed), 0)
    figures.note("  undecided", sum(case["verdict"] == "inconclusive" for case in cases))
    for case in cases:
        if case["verdict"] != "unchanged":
            axes = re.findall(r"(?:operation_mode|provider|\bx)=(\w+)", case["id"])
            facts = (case.get(key) for key in ("metric", "verdict", "change"))
            print("   ", *axes, *facts, diagnosis(case, "text")[:200])
    return cases


def liger_no_op(figures: Figures, checkout: Path) -> None:
    cases = compare_liger(figures, checkout, edited=False)
    figures.at_most("  changed", sum(c["verdict"] in ("regressed", "improved") for c in cases), 0)


def liger_edits(figures: Figures, checkout: Path) -> None:
    """The backward kernel gets two warps, and the forward call a busy loop and a temporary."""
    cases = compare_liger(figures, checkout, edited=True)

    def rows(mode: str, metric: str) -> list[Any]:
        own = (c for c in cases if "provider=liger" in c["id"] and f"mode={mode}" in c["id"])
        return [case for case in own if case["metric"] == metric]

    for what, mode, metric, cause in (
        ("num_warps", "backward", "time", "block-size"),
        ("a slower wrapper", "forward", "host_time", "host-code"),
        ("a larger temporary", "forward", "device_memory", "allocation"),
    ):
        edited = rows(mode, metric)
        found = sum(case["verdict"] == "regressed" for case in edited)
        figures.at_least(f"  {what}, cases found", found, max(1, len(edited)))
        named = sum(diagnosis(case) == cause for case in edited)
        figures.at_least(f"    with the cause {cause}", named, len(edited))
    untouched = [case for case in cases if "provider=huggingface" in case["id"]]
    untouched += rows("forward", "time") + rows("backward", "device_memory")
    false = sum(case["verdict"] in ("regressed", "improved") for case in untouched)
    figures.at_most(f"  of {len(untouched)} untouched rows, with a verdict", false, 0)


def llmc(figures: Figures, checkout: Path) -> None:
    with copy_of(checkout, "dev/cuda", "llmc"):
        Path("warpwatch.toml").write_text(
            f'[[suite]]\nname = "residual"\ntrace = true\nprograms = ["{LLMC_PROGRAM}"]\n'
            'build = "make -C dev/cuda residual_forward"\narguments = ["2"]\n'
        )
        first = commit("Import")
        store = "store128(out + idx, packed_out);"
        edit(f"{LLMC_PROGRAM}.cu", store, f"__nanosleep(5000); {store}")
        planted = commit("Wait")
        commit("Change nothing")
        found, seconds = warpwatch("bisect", first, statuses=(0, 2))
    title = f"llm.c bisected to the planted commit, in {seconds:.0f} s"
    figures.at_least(title, found["commit"] == planted, 1)
    print("   ", found["finding"], found["confirmation"])


SECTIONS = {
    "triton": [triton, speed],
    "liger": [liger, liger_speed, liger_no_op, liger_edits],
    "fla": [fla],
    "tritonbench": [tritonbench],
    "flashinfer": [flashinfer],
    "llmc": [llmc],
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for project in SECTIONS:
        parser.add_argument(f"--{project}", type=lambda text: Path(text).resolve())
    names = [section.__name__ for sections in SECTIONS.values() for section in sections]
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    options = parser.parse_args()
    os.environ.setdefault("WARPWATCH_PYTHON", sys.executable)
    figures = Figures()
    for project, sections in SECTIONS.items():
        for section in sections:
            if (checkout := getattr(options, project)) and section.__name__ in options.only:
                figures.attempt(section, checkout)
    return 1 if figures.missed else 0


if __name__ == "__main__":
    sys.exit(main())
