"""What the GPU benchmarks share: running programs, and printing each figure beside its target."""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

BIN = Path(__file__).resolve().parents[1] / "build" / "bin"


class Figures:
    def __init__(self) -> None:
        self.missed = False

    def at_most(self, name: str, value: float, target: float, unit: str = "") -> None:
        self._judge(name, value, unit, f"at most {target:.3g}", value <= target)

    def at_least(self, name: str, value: float, target: float, unit: str = "") -> None:
        self._judge(name, value, unit, f"at least {target:.3g}", value >= target)

    def note(self, name: str, value: float, unit: str = "", remark: str = "") -> None:
        """A figure with no target."""
        print(f"{name:<62}{value:9.2f} {unit:<3}{remark}".rstrip())

    def attempt(self, section: Callable[..., None], *arguments: Any) -> None:
        """A section that fails has missed its targets, and the later ones still run."""
        try:
            section(self, *arguments)
        except (Exception, SystemExit) as error:
            self.missed = True
            print(f"{section.__name__} FAILED: {type(error).__name__}: {error}")

    def _judge(self, name: str, value: float, unit: str, target: str, met: bool) -> None:
        self.missed |= not met
        self.note(name, value, unit, f" target: {target}{'' if met else '  MISSED'}")


def run_sections(parser: argparse.ArgumentParser, *all_sections: Callable[..., None]) -> int:
    """Gives the options to each section that the command line names, or to all. 1 on a miss."""
    sections = {section.__name__: section for section in all_sections}
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(sections))
    options = parser.parse_args()
    if unknown := set(options.sections) - set(sections):
        parser.error(f"no such section: {', '.join(unknown)}")
    figures = Figures()
    for name in options.sections or sections:
        figures.attempt(sections[name], options)
    return 1 if figures.missed else 0


def timed(*words: str | Path, statuses: tuple[int, ...] = (0,)) -> tuple[str, float]:
    """A command's output, and the seconds that it took."""
    began = time.monotonic()
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode not in statuses:
        sys.exit(f"{words} exited with {done.returncode}:\n{done.stderr}")
    return done.stdout, time.monotonic() - began


def warpwatch(*words: str | Path, statuses: tuple[int, ...] = (0,)) -> tuple[Any, float]:
    """The same for a warpwatch command, whose output is parsed."""
    text, seconds = timed(BIN / "warpwatch", *words, "--format", "json", statuses=statuses)
    return json.loads(text), seconds
