"""Measures how true, how fast and how repeatable `warpwatch run` is, with its defaults."""

import argparse
import json
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from benchmarks.figures import BIN, Figures, timed, warpwatch

Results = dict[str, Any]


def run(program: str, *options: str) -> tuple[Results, float]:
    """Each case's result, by its name and its params' values."""
    measured, seconds = warpwatch("run", "--no-record", BIN / program, *options)
    times = [r for r in measured["results"] if r["metric"] == "time"]
    return {" ".join([r["name"], *r["params"].values()]): r for r in times}, seconds


def truth(figures: Figures) -> None:
    ours, _ = run("known-times")
    events, _ = run("known-times", "--filter", "spin", "--timer", "delayed")
    for us in (1, 10, 100):
        over, events_over = (1e6 * r[f"spin {us}"]["value"] - us for r in (ours, events))
        figures.at_most(f"a spin of {us} µs reads over by", over, 1, "µs")
        figures.at_most(
            f"  as a share of gated events' {events_over:.2f} µs", over / events_over, 1 / 3
        )
    for stream in map(json.loads, timed(BIN / "back-to-back")[0].splitlines()):
        time = ours[f"{stream['name']} 131072"]["value"]
        figures.note(f"a cold 128 MiB {stream['name']}", 1e6 * time, "µs")
        apart = {how: 100 * abs(time / stream[how] - 1) for how in ("graph", "plain")}
        graph, plain = 1e6 * stream["graph"], 1e6 * stream["plain"]
        figures.at_most(f"  from a back-to-back graph's {graph:.2f} µs", apart["graph"], 2, "%")
        idle = f" the GPU idles {plain - graph:.1f} µs more between these"
        figures.note(f"  from plain launches' {plain:.2f} µs", apart["plain"], "%", idle)


def speed(figures: Figures) -> None:
    results, seconds = run("hundred-cases")
    times = [1e6 * result["value"] for result in results.values()]
    figures.at_most(
        f"{len(times)} cases of {min(times):.1f} to {max(times):.0f} µs", seconds, 4, "s"
    )
    figures.note("  with a warning", sum("warnings" in result for result in results.values()))


def run_nvbench(program: Path) -> tuple[Results, float]:
    with tempfile.TemporaryDirectory() as folder:
        seconds = timed(program.resolve(), "--json", f"{folder}/out.json")[1]
        results = warpwatch("show", f"{folder}/out.json")[0]["results"]
    return {
        f"{r['name']} {r['params']['kib']}": r for r in results if r["metric"] == "time"
    }, seconds


def beside_nvbench(figures: Figures, program: Path, repeats: int) -> None:
    values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    seconds: dict[str, list[float]] = defaultdict(list)
    for _ in range(repeats):
        ours = run("kernel-suite", "--filter", "copy", "--filter", "sum")
        for tool, (results, took) in {"ours": ours, "nvbench": run_nvbench(program)}.items():
            seconds[tool].append(took)
            for case, result in results.items():
                values[tool][case].append(1e6 * result["value"])
    took, peer_took = (statistics.mean(seconds[tool]) for tool in ("ours", "nvbench"))
    figures.at_least(
        f"8 cases in {took:.2f} s, and nvbench {peer_took:.1f} s", peer_took / took, 15, "x"
    )
    spreads = {
        tool: {case: 100 * statistics.stdev(v) / statistics.mean(v) for case, v in cases.items()}
        for tool, cases in values.items()
    }
    spread, peer_spread = (statistics.median(spreads[t].values()) for t in ("ours", "nvbench"))
    figures.at_most(
        f"  median spread of {repeats} runs, against nvbench's", spread, peer_spread, "%"
    )
    for case in values["ours"]:
        cells = (
            f"{t} {statistics.mean(values[t][case]):7.2f} µs ±{spreads[t][case]:.2f}%"
            for t in values
        )
        print(f"    {case:<14}", "   ".join(cells))


def coverage(figures: Figures, repeats: int) -> None:
    runs = [run("kernel-suite")[0] for _ in range(repeats)]
    covered, widths = [], []
    for case in runs[0]:
        mean = statistics.mean(results[case]["value"] for results in runs)
        for low, high in (results[case]["interval"] for results in runs):
            covered.append(low <= mean <= high)
            if mean > 10e-6:
                widths.append(50 * (high - low) / mean)
    share = 100 * statistics.mean(covered)
    figures.at_least(f"intervals that cover the mean of {repeats} runs", share, 93, "%")
    figures.at_most("  their median half-width above 10 µs", statistics.median(widths), 1, "%")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--nvbench", type=Path, default=BIN / "nvbench-suite", help="gpu/nvbench_suite.cu, built"
    )
    parser.add_argument("--nvbench-repeats", type=int, default=4)
    parser.add_argument("--repeats", type=int, default=20)
    options = parser.parse_args()
    figures = Figures()
    truth(figures)
    speed(figures)
    if options.nvbench.exists() and options.nvbench_repeats > 1:
        beside_nvbench(figures, options.nvbench, options.nvbench_repeats)
    else:
        print("beside nvbench: skipped (see --nvbench)")
    if options.repeats > 1:
        coverage(figures, options.repeats)
    return 1 if figures.missed else 0


if __name__ == "__main__":
    sys.exit(main())
