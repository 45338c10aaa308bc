"""What the GPU benchmarks share: running programs, and printing each figure beside its target."""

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
