"""How far the host's speed differs between parents, which the spread of their forks cannot show.

Run it with a Python that has PyTorch. Without a GPU it has only the host's cases.
"""

import argparse
import collections
import itertools
import math
import os
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.figures import Figures, warpwatch

# The least change of `host_time` that counts.
FLOOR_PERCENT = 10

SUITE = """
import torch, warpwatch

@warpwatch.benchmark
def add(state):
    state.measure(torch.add, *torch.ones(2, 1024, device="cuda"))

@warpwatch.benchmark
def module(state):
    layers = [torch.nn.LayerNorm(256), torch.nn.GELU(), torch.nn.Dropout(0.1)] * 2
    state.measure(torch.nn.Sequential(*layers).cuda(), torch.ones(8, 256, device="cuda"))

@warpwatch.benchmark(host=True)
def look_up(state):
    table = dict.fromkeys("abcde")
    state.measure(lambda: ("a" in table, "e" in table, "x" in table, "y" in table))
"""


def report(figures: Figures, title: str, parents: list[list[float]]) -> None:
    """`parents` has the logarithm of each fork's time."""
    means = list(map(statistics.fmean, parents))
    within = statistics.fmean(map(statistics.variance, parents))
    between = max(0, statistics.variance(means) - within / len(parents[0]))
    figures.note(f"{title}: standard deviation between forks", 100 * math.sqrt(within), "%")
    figures.note("  that of the parents' own offsets", 100 * math.sqrt(between), "%")
    widest = 100 * (max(means) - min(means))
    if title.endswith("host_time"):
        figures.at_most("  the widest gap between two parents", widest, FLOOR_PERCENT, "%")
    else:
        figures.note("  the widest gap between two parents", widest, "%")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parents", type=int, default=8)
    parser.add_argument("--forks", type=int, default=6)
    options = parser.parse_args()
    os.environ.setdefault("WARPWATCH_PYTHON", sys.executable)
    os.environ["WARPWATCH_FORK"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"parent{i}.py") for i in range(options.parents)]
        for file in files:
            file.write_text(SUITE)
        # The programs take turns, so a drift of the machine meets them alike.
        run, _ = warpwatch("run", *files, "--no-record", "--launches", str(options.forks))
    cases = collections.defaultdict(list)
    for result in run["results"]:
        metric = "time" if result.get("timer") == "host" else "host_time"
        if result["status"] == "ok" and result["metric"] == metric:
            samples = (itertools.chain(*launch["rounds"]) for launch in result["launches"])
            logs = [math.log(statistics.median(own)) for own in samples]
            cases[f"{result['name']}, {metric}"].append(logs)
    figures = Figures()
    for title, parents in cases.items():
        report(figures, title, parents)
    return 1 if figures.missed else 0


if __name__ == "__main__":
    sys.exit(main())
