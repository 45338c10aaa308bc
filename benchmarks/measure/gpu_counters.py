"""The figures of the diagnosis and of hardware counters on a GPU, each beside its target."""

import argparse
import csv
import json
import re
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.figures import BIN, Figures, timed, warpwatch

BEFORE, AFTER = BIN / "edits-before", BIN / "edits-after"
# These depend on the code and its inputs alone. The others also depend on caches and timing.
EXACT = re.compile(r"inst_executed|l1tex__t_(requests|sectors)_|_sass_")
# Below this, a count is of stray traffic and not of the kernel's work.
LEAST_COUNT = 100_000
LAUNCHES = 8
# What depends on the caches, in groups that take one pass. A replay would change the caches.
SINGLE_PASSES = (
    ["dram__bytes.sum", "lts__t_sectors.sum", "sm__warps_active.avg.pct_of_peak_sustained_active"],
    ["lts__t_sectors_lookup_hit.sum"],
)


Values = dict[tuple[str, str], float]  # By kernel and counter.


def is_exact(counter: str) -> bool:
    return bool(EXACT.search(counter)) and "peak" not in counter


def true_cause(case: Any) -> str:
    """A benchmark names it in its param `cause`, and a traced kernel in its own name."""
    named = re.search(r"cause=([\w-]+)", case["id"]) or re.search(r"(\w+)\(", case["id"])
    return named[1].replace("_", "-") if named else ""


def edits(figures: Figures, words: list[str | Path]) -> None:
    comparison, seconds = warpwatch("compare", "--explain", "--pairs=3", *words, statuses=(1,))
    cases = [c for c in comparison["cases"] if c["metric"] == "time" and true_cause(c)]
    right = misled = 0
    for case in cases:
        why = case.get("why", {})
        found = why.get("diagnosis", {})
        is_right = found.get("cause") == true_cause(case)
        right += is_right
        misled += not is_right and "advice" in found
        print(f"{'right' if is_right else 'WRONG'}  {case['id']} {case['verdict']}", end=" ")
        print(f"{100 * (case['change'] or 0):+.0f}%: {why.get('summary', '')}")
    figures.at_least(f"of {len(cases)} edits, the first sentence names", right, len(cases) - 1)
    figures.at_most("  those that get another cause's advice", misled, 0)
    figures.note("  the whole comparison took", seconds, "s")


def read_ncu(names: list[str], kernels: int) -> tuple[Values, float]:
    """One launch of each kernel, with the caches as the earlier launches left them."""
    skipped = str(kernels * (LAUNCHES // 2))
    options = ["--clock-control=none", "--cache-control=none", "--csv", "--print-units=base"]
    options += ["--launch-skip", skipped, "--launch-count", str(kernels)]
    text, seconds = timed("ncu", *options, "--metrics", ",".join(names), AFTER, str(LAUNCHES))
    rows = csv.DictReader(line for line in text.splitlines() if line.startswith('"'))
    return {
        (row["Kernel Name"].split("(")[0], row["Metric Name"]): float(value.replace(",", ""))
        for row in rows
        if (value := row["Metric Value"]) != "n/a"
    }, seconds


def read_ours(counters: str) -> tuple[Values, float]:
    """With the seconds that counting adds to a profile."""
    with tempfile.NamedTemporaryFile("r", suffix=".json") as out:
        profile = (BIN / "warpwatch", "profile", "--out", out.name)
        timed(*profile, "--", AFTER, str(LAUNCHES))  # A slow first start would be subtracted.
        _, sampling = timed(*profile, "--", AFTER, str(LAUNCHES))
        _, both = timed(*profile, "--counters", counters, "--", AFTER, str(LAUNCHES))
        kernels = json.loads(Path(out.name).read_text())["results"][0]["profile"]["kernels"]
    return {
        (kernel["name"].split("(")[0], name): value
        for kernel in kernels
        for name, value in kernel.get("counters", {}).items()
        if not name.startswith("launch__")
    }, both - sampling


def distances(values: Values, reference: Values) -> Values:
    """In per cent, of those that are neither exact nor too small to mean anything."""
    return {
        key: 100 * abs(value / reference[key] - 1)
        for key, value in values.items()
        if not is_exact(key[1]) and reference[key] > (LEAST_COUNT if key[1].endswith(".sum") else 1)
    }


def against_ncu(figures: Figures) -> None:
    ours, our_seconds = read_ours("standard")
    names = sorted({name for _, name in ours})
    kernels = len({kernel for kernel, _ in ours})
    # In a replay, ncu divides one pass's cycles by another's time to get these.
    peaks = [name for name in names if name.endswith(".per_second")]
    single = read_ncu(SINGLE_PASSES[0], kernels)[0] | read_ncu(SINGLE_PASSES[1] + peaks, kernels)[0]
    replayed, seconds = read_ncu(names, kernels)
    theirs = replayed | single
    exact = [key for key in ours if is_exact(key[1])]
    unequal = [key for key in exact if abs(ours[key] - theirs[key]) > 0.01]  # It prints 2 decimals.
    gaps = distances(ours, theirs)
    far = [key for key, gap in gaps.items() if gap > 5]
    for key in unequal + far:
        print(f"  {' '.join(key)}: {ours[key]:.6g}, and ncu has {theirs[key]:.6g}")
    figures.at_most(f"of {len(exact)} exact counters, those that are not ncu's", len(unequal), 0)
    figures.at_most(f"of {len(gaps)} others, those over 5% from ncu's", len(far), 0)
    figures.note("  the farthest", max(gaps.values()), "%")
    figures.note("  their median", statistics.median(gaps.values()), "%")
    own_gaps = distances(replayed, theirs).values()
    figures.note("  ncu's replayed values over 5% from those", sum(gap > 5 for gap in own_gaps))
    figures.note("    the farthest", max(own_gaps), "%")
    again, one_pass = read_ncu(SINGLE_PASSES[0], kernels)
    figures.note(
        "  ncu's farthest from its own first reading", max(distances(again, theirs).values()), "%"
    )
    figures.note(f"reading {len(names)} counters took", our_seconds, "s", f" ncu: {seconds:.2f} s")
    figures.at_most("  as a share of ncu's time", 100 * our_seconds / seconds, 50, "%")
    our_seconds = read_ours(",".join(SINGLE_PASSES[0]))[1]
    figures.note("reading three of one pass took", our_seconds, "s", f" ncu: {one_pass:.2f} s")
    figures.at_most("  as a share of ncu's time", 100 * our_seconds / one_pass, 50, "%")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--edits",
        nargs=argparse.REMAINDER,
        help="only diagnose, and give `compare` these words: two benchmark programs of your own",
    )
    own = parser.parse_args().edits
    figures = Figures()
    figures.attempt(edits, own or ["--trace", BEFORE, AFTER])
    if not own:
        figures.attempt(against_ncu)
    return int(figures.missed)


if __name__ == "__main__":
    sys.exit(main())
