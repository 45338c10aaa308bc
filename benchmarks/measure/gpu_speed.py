"""Times whole commands with their defaults, beside an older build or Triton's do_bench."""

import argparse
import os
import statistics
import sys
from pathlib import Path
from typing import Any

from benchmarks.figures import BIN, Figures, run_sections, timed, warpwatch

TORCH_SUITE = Path(__file__).resolve().parents[1] / "programs" / "torch_suite.py"
SLOWED = {
    f"{source}[hundreds={hundreds}]"
    for source in ("argument", "code", "input", "constant")
    for hundreds in (60, 70, 80, 90, 100)
}


def changed(cases: list[Any]) -> set[str]:
    moved = (case for case in cases if case["verdict"] not in ("unchanged", "inconclusive"))
    return {f"{case['id'].split('/')[-1]} {case['metric']} {case['verdict']}" for case in moved}


def undecided(cases: list[Any]) -> int:
    """Cases with any metric that is."""
    return len({case["id"] for case in cases if case["verdict"] == "inconclusive"})


def compare_alike(figures: Figures, sides: list[Path], repeats: int, most: int) -> float:
    """Gives the median of the seconds."""
    runs = []
    for _ in range(repeats):
        comparison, seconds = warpwatch("compare", *sides, statuses=(0, 1, 2))
        runs.append((comparison, seconds))
        cases = comparison["cases"]
        print(f"    {seconds:.1f} s, {undecided(cases)} undecided", *changed(cases), flush=True)
        if alone := [case["id"] for case in cases if "whole-launches" in str(case.get("warnings"))]:
            print("    failed beside the other side:", *set(alone))
    figures.at_most("  with a false verdict", sum(bool(changed(c["cases"])) for c, _ in runs), 0)
    counts = [undecided(comparison["cases"]) for comparison, _ in runs]
    figures.at_most("  undecided cases, the median", statistics.median(counts), most)
    return statistics.median(seconds for _, seconds in runs)


def older(figures: Figures, options: argparse.Namespace, command: str, *programs: str) -> None:
    if options.older:
        paths = [options.older / name for name in programs]
        seconds = timed(options.older / "warpwatch", command, *paths, statuses=(0, 1, 2))[1]
        figures.note("  the older build", seconds, "s")


def cpp(figures: Figures, options: argparse.Namespace) -> None:
    names = "mixed-suite", "mixed-suite-twin"
    seconds = compare_alike(figures, [BIN / name for name in names], options.repeats, 1)
    figures.at_most("compare 24 C++ cases, 8 with several kernels", seconds, 5, "s")
    older(figures, options, "compare", *names)
    times = [warpwatch("run", "--no-record", BIN / "hundred-cases")[1] for _ in range(2)]
    figures.at_most("run 100 C++ cases", statistics.mean(times), 4, "s")
    older(figures, options, "run", "hundred-cases")


def pytorch(figures: Figures, options: argparse.Namespace) -> None:
    os.environ["PYTHONPATH"] = str(BIN / "python")
    script = timed(sys.executable, TORCH_SUITE)[1]
    figures.note("24 PyTorch cases under do_bench", script, "s")
    figures.at_most("  run", warpwatch("run", "--no-record", TORCH_SUITE)[1], script, "s")
    seconds = compare_alike(figures, [TORCH_SUITE, TORCH_SUITE], options.repeats, 2)
    figures.at_most("  compare", seconds, 2 * script, "s")


def large(figures: Figures, _: argparse.Namespace) -> None:
    sides = BIN / "many-cases", BIN / "many-cases-edited"
    comparison, seconds = warpwatch("compare", *sides, statuses=(0, 1, 2))
    found = changed(comparison["cases"])
    wanted = {f"{name} time regressed" for name in SLOWED}
    figures.at_most("compare 2,000 cases", seconds, 60, "s")
    figures.at_least("  found, of the 20 that are 4% slower", len(found & wanted), 20)
    figures.at_most("  other verdicts", len(found - wanted), 0)
    figures.note("  undecided cases", undecided(comparison["cases"]))
    print(*sorted(found ^ wanted), sep="\n", end="")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="of each small comparison")
    parser.add_argument(
        "--older",
        type=Path,
        help="a folder with these programs and the older warpwatch that built them",
    )
    return run_sections(parser, cpp, pytorch, large)


if __name__ == "__main__":
    sys.exit(main())
