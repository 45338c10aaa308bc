"""Measures `warpwatch compare` live, with its defaults: on one source built twice, and on edits."""

import argparse
import statistics
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.figures import BIN, Figures, run_sections, warpwatch

EDITED = {"fma", "moments", "scale"}


def compare(base: Path, head: Path, *options: str) -> tuple[list[Any], float]:
    comparison, seconds = warpwatch("compare", base, head, *options, statuses=(0, 1, 2))
    # Other metrics count only where they claim a change.
    cases = comparison["cases"]
    return [case for case in cases if case["metric"] == "time" or changed([case])], seconds


def changed(cases: list[Any]) -> list[Any]:
    return [case for case in cases if case["verdict"] not in ("unchanged", "inconclusive")]


def identical(figures: Figures, options: argparse.Namespace, repeats: int, where: str) -> None:
    false = 0
    verdicts: Counter[str] = Counter()
    times = []
    for i in range(repeats):
        words = ["--budget", options.budget] if options.budget else []
        if options.keep:
            words += ["--out", str(options.keep / f"{where.split()[0]}-{i}.json")]
        cases, seconds = compare(BIN / "kernel-suite", BIN / "kernel-suite-twin", *words)
        times.append(seconds)
        verdicts.update(case["verdict"] for case in cases if case["metric"] == "time")
        false += bool(changed(cases))
        wrong = (f"{c['id']} {c['metric']} {c['verdict']}" for c in changed(cases))
        print(f"    {seconds:.1f} s", *wrong, flush=True)
    figures.at_most(f"of {repeats} comparisons of one source {where}, false", false, 0)
    figures.note("  times called unchanged", 100 * verdicts["unchanged"] / verdicts.total(), "%")
    figures.note("  the slowest, of 24 cases", max(times), "s")
    figures.at_most("  the median", statistics.median(times), 5 if where == "alone" else 35, "s")


def alone(figures: Figures, options: argparse.Namespace) -> None:
    identical(figures, options, options.repeats, "alone")


def beside_a_neighbour(figures: Figures, options: argparse.Namespace) -> None:
    """Needs PyTorch in this Python."""
    script = Path(__file__).resolve().parents[1] / "programs" / "busy_neighbour.py"
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as neighbour:
        try:
            if not neighbour.stdout or not neighbour.stdout.readline():
                raise RuntimeError("the neighbour did not start")
            identical(figures, options, options.neighbour_repeats, "beside bursts")
            figures.at_least("  the neighbour ran throughout", neighbour.poll() is None, 1)
        finally:
            neighbour.kill()


def edits(figures: Figures, _: argparse.Namespace) -> None:
    cases = compare(BIN / "kernel-suite", BIN / "kernel-suite-edited")[0]
    found = {c["id"].split("/")[-1] for c in cases if c["verdict"] == "regressed"} & EDITED
    figures.at_least("of three edits, found in their own case", len(found), 3)
    figures.at_most("  other cases with a verdict", len(changed(cases)) - len(found), 0)
    for case in changed(cases):
        print(f"    {case['id']} {case['change']:+.1%}: {case.get('why')}")


def unedited_nvbench(figures: Figures, options: argparse.Namespace) -> None:
    program = options.nvbench
    if not program.exists():
        print("an unedited nvbench program: skipped (see --nvbench)")
        return
    cases, seconds = compare(program, program, "--budget", "25s")
    paired = [case for case in cases if case["metric"] == "time" and case["interval"]]
    figures.at_least(f"nvbench cases with a paired interval, in {seconds:.0f} s", len(paired), 8)
    figures.at_most("  with a false verdict", len(changed(cases)), 0)
    figures.note("  called unchanged", sum(case["verdict"] == "unchanged" for case in paired))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--nvbench", type=Path, default=BIN / "nvbench-suite", help="gpu/nvbench_suite.cu, built"
    )
    parser.add_argument("--repeats", type=int, default=15)
    parser.add_argument("--neighbour-repeats", type=int, default=5)
    parser.add_argument("--budget", help="for each comparison of one source")
    parser.add_argument("--keep", type=Path, help="a folder for those comparisons")
    return run_sections(parser, edits, unedited_nvbench, alone, beside_a_neighbour)


if __name__ == "__main__":
    sys.exit(main())
