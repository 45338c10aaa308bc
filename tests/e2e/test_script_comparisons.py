"""Scripts as the two sides of a comparison, and as a project's suite."""

import itertools
import json
from pathlib import Path

import pytest
from harness import warpwatch
from projects import Repo, verdicts
from pythons import write
from script_libraries import PREAMBLE, libraries, write_script


def sides(base, head, ending=""):
    for side, times in (("base", base), ("head", head)):
        text = f"""
            import os
            log = os.open("turns.log", os.O_WRONLY | os.O_APPEND)
            times = {times}
            for name in times:
                note = name.encode() + b":{side} "
                do_bench(lambda: os.write(log, note) and kernel(times[name]))
                open("results.csv", "a").write("{side}")
            {ending if side == "head" else ""}
            """
        write_script(f"{side}/bench.py", text)
    Path("turns.log").symlink_to(write(".cache/turns", ""))


def compare(status):
    words = ["compare", "base/bench.py", "head/bench.py", "--pairs", 4]
    done = warpwatch(*words, "--format", "json", env=libraries(), status=status)
    return {key.split("/")[-1]: each for key, each in verdicts(json.loads(done.stdout)).items()}


def test_sides_stop_at_the_same_case_though_their_cases_and_order_differ():
    sides(
        {"old": 9000, "a": 10_000, "b": 20_000, "c": 30_000},
        {"a": 10_000, "new": 9000, "c": 30_000, "b": 24_000},
    )
    write("results.csv", "mine")
    assert {key[key.index("=") + 1 : -1]: each for key, each in compare(1).items()} == {
        "old": "removed",
        "a": "unchanged",
        "new": "added",
        "b": "regressed",
        "c": "unchanged",
    }
    calls = Path("turns.log").read_text().split()
    changes = [pair for pair in itertools.pairwise(calls) if pair[0] != pair[1]]
    assert changes.count(("b:base", "b:head")) >= 4 * 4
    assert Path("results.csv").read_text() == "mine"


def test_cases_that_head_no_longer_reaches_have_failed_and_are_not_removed():
    sides({"a": 10_000, "b": 20_000}, {"a": 10_000}, ending="import absent")
    assert list(compare(1).values()) == ["unchanged", "failed"]
    assert not Path("results.csv").exists()


@pytest.mark.parametrize(("step", "tunings"), [("1", 1), ("2", 2)])
def test_a_kernel_is_tuned_once_for_all_launches_and_for_both_sides_if_it_is_the_same(
    step, tunings
):
    text = """
        import os
        from triton.runtime.autotuner import Autotuner, JITFunction
        log = os.open(".tuned", os.O_WRONLY | os.O_APPEND)
        @JITFunction
        def callee():
            return %s
        def candidate(n, config):
            os.write(log, f"{n}:{config} ".encode()) or callee()
        for n in (1, 2):
            Autotuner(candidate, ["a", "b"]).best(n)
        do_bench(lambda: kernel(9000))
        """
    write_script("base/bench.py", text % "1")
    write_script("head/bench.py", "\n\n" + text % f"{step}  # A remark.")
    Path(".tuned").symlink_to(write(".cache/tuned", ""))
    compare(0)
    assert Path(".tuned").read_text().split() == ["1:a", "1:b", "2:a", "2:b"] * tunings


def test_explaining_a_case_starts_only_its_script_and_lists_nothing_again():
    text = "import os\nos.write(os.open('.starts', os.O_WRONLY | os.O_APPEND), b'%s ')\n"
    for side, ns in (("base", 10_000), ("head", 20_000)):
        write_script(f"{side}/a.py", text % "a" + "do_bench(lambda: kernel(5000))")
        write_script(f"{side}/b.py", text % "b" + f"do_bench(lambda: kernel({ns}))")
    Path(".starts").symlink_to(write(".cache/starts", ""))
    warpwatch("compare", "base", "head", "--pairs", 3, "--explain", env=libraries(), status=1)
    starts = Path(".starts").read_text()
    # Base's profile finds no real GPU, so head's is not tried.
    assert (starts.count("b") - starts.count("a"), starts.split()[-1]) == (1, "b")


def test_explaining_a_slower_wrapper_and_a_temporary_names_their_functions():
    text = """
        import cupy
        def check(): sum(range({count}))
        def launch():
            scratch = cupy.empty({size})
            kernel(5000)
        do_bench(lambda: (check(), launch()))
        """
    write_script("base/bench.py", text.format(count=1, size=1000))
    write_script("head/bench.py", text.format(count=30_000, size=5000))
    words = ("compare", "base/bench.py", "head/bench.py", "--pairs=4", "--explain", "--format=json")
    cases = json.loads(warpwatch(*words, env=libraries(), status=1).stdout)["cases"]
    found = {case["metric"]: case["why"]["diagnosis"] for case in cases if "why" in case}
    assert found["host_time"]["cause"] == "host-code"
    assert found["host_time"]["text"].endswith("s in check (bench.py).")
    assert found["device_memory"]["text"] == "More is allocated: +4.00 kB in launch (bench.py)."


@pytest.fixture
def project():
    return Repo.create(
        files={
            "warpwatch.toml": '[[suite]]\nname = "py"\nprograms = ["perf"]\n'
            'intercept = ["clock:ticks"]\nenvironment = { PYTHONPATH = "{root}" }\n',
            "clock.py": "def ticks(fn): fn()",
            "ops.py": PREAMBLE + "def add(n): kernel(10_000 * n)",
            "perf/add.py": "import clock, ops\nfor n in (1, 2): clock.ticks(lambda: ops.add(n))",
        }
    )


def test_a_suite_of_scripts_is_bisected_to_the_commit_that_slowed_one_case(project):
    slower = PREAMBLE + "def add(n): kernel(10_000 * n + 5000 * (n == 2))"
    culprit = project.commit({"ops.py": slower})
    project.commit({"perf/add.py": "\n\nsize = 3\n" + (project.path / "perf/add.py").read_text()})
    found = project.warpwatch("bisect", "HEAD~2", env=libraries()).stdout
    assert culprit[:10] in found
    assert "add.ops.add[n=2]" in found
    assert project.git("status", "--porcelain") == ""
