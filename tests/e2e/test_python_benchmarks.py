"""@benchmark functions under `run` and `compare`."""

import json
from pathlib import Path

import pytest
from harness import ROOT, has_gpu, warpwatch
from projects import verdicts
from pythons import PYTHON, refusal, run, simulated_gpu, write


def test_params_work_and_metrics_reach_the_run():
    write(
        "bench.py",
        """
        import sys, time, warpwatch

        def spin(seconds):
            end = time.perf_counter() + seconds
            while time.perf_counter() < end:
                pass

        @warpwatch.benchmark(params={"us": [50, 200], "impl": {"a": spin}, "on": [True]}, host=True)
        def wait(state, us, impl, on):
            state.flops(1000)
            state.bytes(64)
            state.measure(impl, us * 1e-6)
            state.metric("argument", float(sys.argv[1]), "KiB", exact=True)
        """,
    )
    results = run("bench.py", "--", "3", launches=2)
    short, long = (results[f"wait[impl=a,on=true,us={us}]"] for us in (50, 200))
    assert short["value"] >= 50e-6 and long["value"] >= 200e-6
    assert (short["suite"], short["timer"], len(short["launches"])) == ("bench", "host", 2)
    assert (short["flops"], short["bytes"]) == (1000, 64)
    assert results["wait[impl=a,on=true,us=50]:argument"]["value"] == 3072


def test_an_exception_a_crash_a_hang_or_no_memory_fails_one_case_with_its_traceback():
    write(
        "bench.py",
        """
        import ctypes, os, sys, time
        from warpwatch import benchmark

        def raises(): raise ValueError("bad \\udcff input")
        def crashes(): ctypes.string_at(0)
        def hangs(): time.sleep(60)
        def exhausts(): bytearray(1 << 60)
        def exits(): sys.exit(0)
        def works(): pass

        bodies = [raises, crashes, hangs, exhausts, exits, works]

        @benchmark(params={"body": bodies}, host=True, compile_timeout=1)
        def case(state, body):
            try:
                state.measure(body)
            except Exception:
                os.abort()
        """,
    )
    results = run("bench.py", status=2)
    for body, cause in [
        ("raises", "ValueError: bad \\udcff input"),
        ("crashes", "Segmentation fault"),
        ("hangs", "time limit of 1 s"),
        ("exhausts", "MemoryError"),
        ("exits", "SystemExit"),
    ]:
        result = results[f"case[body={body}]"]
        assert result["status"] == "failed" and cause in result["reason"]
        assert "bench.py" in result["reason"] and f"in {body}" in result["reason"]
        assert "_state.py" not in result["reason"]
    assert results["case[body=works]"]["status"] == "ok"


def test_an_exception_costs_no_process_and_keeps_none_of_its_memory():
    write(
        "bench.py",
        """
        import os, weakref, warpwatch

        print("import", file=open("log", "a"))
        held = weakref.WeakSet()

        class Operand: pass

        @warpwatch.benchmark(params={"where": ["set-up", "body", "after", "exit", ""]}, host=True)
        def case(state, where):
            assert not held
            held.add(operand := Operand())
            assert where != "set-up", "early"
            if where == "exit": os._exit(1)
            state.measure(lambda: operand and 1 / (where != "body"))
            assert where != "after", "late"
        """,
    )
    results = run("bench.py", launches=1, status=2)
    for where, cause in [("set-up", "early"), ("body", "ZeroDivision"), ("after", "late")]:
        assert cause in results[f"case[where={where}]"]["reason"]
    assert results["case[where=]"]["status"] == "ok"
    assert Path("log").read_text().count("import") == 2


def test_both_sides_import_at_once():
    for side, other in ("base", "head"), ("head", "base"):
        write(
            f"{side}.py",
            f"""
            import os, time, warpwatch

            open("{side}-began", "w").close()
            while not os.path.exists("{other}-began"):
                time.sleep(0.01)

            @warpwatch.benchmark(host=True)
            def case(state): state.metric("size", 1, "B", exact=True)
            """,
        )
    assert "No change" in warpwatch("compare", "base.py", "head.py", env=PYTHON).stdout


def test_the_first_calls_have_a_time_limit_of_their_own():
    write(
        "bench.py",
        """
        import functools, time, warpwatch

        @warpwatch.benchmark(host=True, timeout=1.5)
        def compiles(state):
            state.measure(functools.cache(lambda: time.sleep(1.6)))

        @warpwatch.benchmark(host=True, timeout=0.2)
        def hangs_later(state):
            state.measure(int)
            time.sleep(60)
        """,
    )
    results = run("bench.py", status=2)
    assert results["compiles"]["status"] == "ok"
    assert "time limit of 0.2 s" in results["hangs_later"]["reason"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("params={'n': 4}", "f: the param n: expected a list"),
        ("params={'n': []}", "f: the param n has no values"),
        ("params={'n': [1, 1]}", "bench/f[n=1] is defined twice"),
        ("params={'impl': [lambda: 1]}", "give the values as a dict"),
        ("params={'n': range(10**9)}", "more than 100000 cases"),
        ("cache='warm'", 'f: cache: expected cold|rotate|flush|hot, not "warm"'),
        ("timeout=0", "more than 0 seconds"),
        ("n=[1]", "unexpected keyword argument 'n'"),
        ("1 +", 'bench.py", line 2'),
    ],
)
def test_bad_settings_are_refused_with_their_cause(settings, message):
    write("bench.py", f"import warpwatch\n@warpwatch.benchmark({settings})\ndef f(state): pass")
    assert message in refusal("bench.py")


KERNEL = """
import cupy, warpwatch

@warpwatch.benchmark(params={{"n": [1 << 18]}})
def scale(state, n):
    x = cupy.ndarray((n,))
    x.memory[:3] = b"abc"

    def body(a, b, ns):
        assert a is b and a is not x and a.memory[:3] == b"abc"
        cupy.kernel(ns, a)

    state.measure(body, x, x, {ns})
"""


def test_gpu_arguments_are_rotated_and_other_memory_is_flushed():
    others = """
@warpwatch.benchmark
def closure(state):
    x = cupy.ndarray((1 << 18,))
    state.measure(lambda: cupy.kernel(8000, x))

@warpwatch.benchmark
def idle(state):
    state.measure(int)
"""
    write("bench.py", KERNEL.format(ns=6000) + others)
    results = run("bench.py", env=simulated_gpu(), status=2)
    rotated, flushed = results["scale[n=262144]"], results["closure"]
    assert (rotated["timer"], rotated["cache"], rotated["gated"]) == ("cupti", "rotate", True)
    # A simulated kernel takes half as long if its data is in the cache.
    assert rotated["value"] == pytest.approx(6e-6)
    assert (flushed["cache"], flushed["value"]) == ("flush", pytest.approx(8e-6))
    assert "host=True" in results["idle"]["reason"]
    hot = run("bench.py", "--filter", "scale", "--cache", "hot", env=simulated_gpu())
    assert hot["scale[n=262144]"]["value"] == pytest.approx(3e-6)


def test_two_files_take_turns_and_a_slower_kernel_is_a_regression():
    sides = write("old.py", KERNEL.format(ns=6000)), write("new.py", KERNEL.format(ns=6600))
    env = {**PYTHON, **simulated_gpu()}
    done = warpwatch("compare", *sides, "--pairs", "4", "--format", "json", env=env, status=1)
    comparison = json.loads(done.stdout)
    assert list(verdicts(comparison).values()) == ["regressed"]
    assert comparison["cases"][0]["change"] == pytest.approx(0.1)
    assert "whole-launches" not in done.stdout


def test_the_host_example_is_measured_and_a_gpu_case_is_skipped_without_a_gpu():
    results = run(ROOT / "examples" / "python" / "host.py", "--param", "n=1000")
    assert [result["status"] for result in results.values()] == ["ok", "ok"]
    if not has_gpu():
        write("bench.py", "import warpwatch\n@warpwatch.benchmark\ndef f(state): pass")
        assert "skipped: no GPU" in refusal("bench.py")


@pytest.mark.parametrize("ending", ["state.skip('no')", "give_up(state)", "state.measure(int)"])
def test_what_a_case_made_is_freed_however_it_ends(ending):
    write(
        "bench.py",
        f"""
        import weakref, warpwatch

        alive = weakref.WeakSet()

        class Model:
            def __init__(self):
                self.cycle = self
                alive.add(self)

        def give_up(state):
            try:
                (lambda model: 1 / 0)(Model())
            except ZeroDivisionError:
                state.skip("too large")

        @warpwatch.benchmark(params={{"i": range(5)}}, host=True)
        def makes(state, i):
            global latest
            latest, model = Model(), Model()
            {ending}

        @warpwatch.benchmark(host=True)
        def then(state):
            state.metric("alive", len(alive), exact=True)
        """,
    )
    assert run("bench.py")["then:alive"]["value"] == 1


def test_a_set_has_the_same_name_in_every_launch():
    write(
        "bench.py",
        """
        import warpwatch

        @warpwatch.benchmark(params={"flags": [set("fedcba")]}, host=True)
        def f(state, flags): state.measure(int)
        """,
    )
    assert len(run("bench.py", launches=3)["f[flags={a, b, c, d, e, f}]"]["launches"]) == 3
