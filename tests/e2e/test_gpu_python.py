"""Python benchmarks on a real GPU. A test is skipped if this Python lacks its framework."""

import importlib.util
import json
import os
import sys
from pathlib import Path

import pytest
from harness import BUILD, ROOT, execute, warpwatch
from pythons import PACKAGE, PYTHON, run, script, write

pytestmark = pytest.mark.gpu
EXAMPLES = ROOT / "examples" / "python"
PATHS = (str(ROOT / "benchmarks" / "programs"), PACKAGE["PYTHONPATH"], os.environ.get("PYTHONPATH"))
KERNELS = {"PYTHONPATH": ":".join(filter(None, PATHS))}


def needs(*packages):
    lacking = [name for name in packages if not importlib.util.find_spec(name)]
    return pytest.mark.skipif(bool(lacking), reason=f"needs {lacking}")


def times(results):
    return {name: result for name, result in results.items() if result["metric"] == "time"}


@needs("torch", "triton")
def test_pytorch_is_measured_eager_and_compiled_forward_and_backward():
    results = times(run(EXAMPLES / "torch_mlp.py"))
    assert {result["timer"] for result in results.values()} == {"cupti"}
    for impl in ("eager", "compiled"):
        forward, backward = (
            results[f"mlp[impl={impl},phase={p}]"] for p in ("forward", "backward")
        )
        # A backward pass has twice the products. With its forward pass it would have three times.
        assert 1.3 < backward["value"] / forward["value"] < 2.9
        assert 0.05 < forward["peak_share"] <= 1


@needs("torch", "triton")
def test_a_python_kernels_tensors_are_rotated():
    results = times(run(EXAMPLES / "triton_add.py"))
    assert len(results) == 6
    assert {(r["timer"], r["cache"], r["gated"]) for r in results.values()} == {
        ("cupti", "rotate", True)
    }
    large = results[f"add[impl=triton,n={1 << 26}]"]
    assert [kernel["name"] for kernel in large["kernels"]] == ["add_kernel"]
    assert 0.5 < large["peak_share"] <= 1


@needs("cupy")
def test_cupys_arrays_are_rotated():
    results = times(run(EXAMPLES / "cupy_scale.py"))
    assert [(r["timer"], r["cache"]) for r in results.values()] == [("cupti", "rotate")] * 2


@needs("jax")
def test_jax_is_measured_on_its_own_streams():
    results = times(run(EXAMPLES / "jax_softmax.py"))
    small, large = results["softmax[rows=256]"], results["softmax[rows=16384]"]
    assert large["timer"] == "cupti" and large["kernels"]
    assert large["value"] > 4 * small["value"] and large["peak_share"] <= 1


@needs("torch", "triton")
def test_a_fault_or_no_memory_fails_one_case_and_known_times_are_read():
    write(
        "bench.py",
        """
        import torch, warpwatch
        from python_kernels import spin

        @warpwatch.benchmark
        def exhausts(state):
            state.measure(lambda: torch.empty(1 << 42, device="cuda"))

        @warpwatch.benchmark
        def faults(state):
            x, far = torch.zeros(4, device="cuda"), torch.tensor([1 << 30], device="cuda")
            state.measure(lambda: x[far])

        @warpwatch.benchmark(compile_timeout=8)
        def hangs(state):
            state.measure(lambda: (spin(1 << 50), torch.cuda.synchronize()))

        @warpwatch.benchmark
        def strided(state):
            x = torch.randn(512, 512, device="cuda", dtype=torch.bfloat16).T[1:, ::2]
            state.measure(torch.neg, x, reference=torch.neg)

        @warpwatch.benchmark(params={"us": [10, 100]})
        def spins(state, us):
            state.measure(spin, 1000 * us)
        """,
    )
    results = run("bench.py", env=KERNELS, status=2)
    assert "out of memory" in results["exhausts"]["reason"]
    assert "assert" in results["faults"]["reason"]
    assert "time limit" in results["hangs"]["reason"] and "bench.py" in results["hangs"]["reason"]
    assert results["strided"]["status"] == "ok"
    for us in (10, 100):
        assert results[f"spins[us={us}]"]["value"] == pytest.approx((us + 0.75) / 1e6, abs=0.8e-6)


@needs("torch", "triton")
def test_measure_compare_and_the_autotuner_work_in_one_process_with_pytorchs_cupti():
    text = script(
        """
        import json, torch, triton, triton.language as tl, warpwatch
        from triton.language.extra.cuda import globaltimer
        from python_kernels import spin

        configs = [triton.Config({"ns": ns}, num_warps=1) for ns in (9000, 3000, 6000)]

        @triton.autotune(configs, key=[], do_bench=warpwatch.do_bench)
        @triton.jit
        def tuned(out, ns: tl.constexpr):
            start = globaltimer()
            now = start
            while now - start < ns:
                now = globaltimer()
            tl.store(out, 1)

        tuned[(1,)](torch.zeros(1, device="cuda"))
        timing = warpwatch.measure(spin, 50_000)
        rivals = warpwatch.compare({"a": lambda: spin(100_000), "b": lambda: spin(110_000)})
        cupti = {line.split()[-1] for line in open("/proc/self/maps") if "/libcupti.so" in line}
        best = tuned.best_config.kwargs["ns"]
        print(json.dumps([best, timing.timer, timing.seconds, rivals.ratio("b")[0], len(cupti)]))
        """,
        KERNELS,
    )
    seconds, ratio = pytest.approx(50.75e-6, abs=0.8e-6), pytest.approx(1.1, abs=0.01)
    assert json.loads(text) == [3000, "cupti", seconds, ratio, 1]


@needs("torch", "triton")
def test_a_sweep_ranks_rivals_over_rotated_tensors_and_fails_the_wrong_one():
    write(
        "bench.py",
        """
        import torch, warpwatch
        from python_kernels import spin

        def adding(ns, alpha=1):
            return lambda x, out: (spin(ns), torch.add(x, x, alpha=alpha, out=out))[1]

        IMPLS = {"slow": adding(200_000), "fast": adding(100_000), "wrong": adding(1000, 2)}

        @warpwatch.benchmark(catalog=IMPLS)
        def add(state):
            x = torch.randn(1 << 20, device="cuda")
            state.sweep(IMPLS, x, torch.zeros_like(x), reference=lambda x, out: 2 * x)
        """,
    )
    slow, fast, wrong = map(
        run("bench.py", env=KERNELS, status=2).get,
        ("add[impl=slow]", "add[impl=fast]", "add[impl=wrong]"),
    )
    assert (fast["placing"]["rank"], slow["placing"]["rank"], wrong["status"]) == (1, 2, "failed")
    assert fast["placing"]["speedup"] == pytest.approx(1.95, abs=0.05)
    assert fast["cache"] == slow["cache"] == "rotate"


@needs("torch", "triton")
def test_two_triton_benchmarks_take_turns_and_a_slowdown_is_found():
    for side, ns in (("old", 100_000), ("new", 105_000)):
        write(
            f"{side}.py",
            f"""
            import warpwatch
            from python_kernels import spin

            @warpwatch.benchmark
            def spins(state):
                state.measure(spin, {ns})
            """,
        )
    words = ("compare", "old.py", "new.py", "--filter=spins", "--format=json")
    done = warpwatch(*words, env=PYTHON | KERNELS, status=1)
    case = json.loads(done.stdout)["cases"][0]
    assert (case["verdict"], case["change"]) == ("regressed", pytest.approx(0.05, abs=0.003))


@needs("torch")
@pytest.mark.parametrize(
    ("statement", "runs"),
    [("torch.cuda.is_available()", 1), ("torch.zeros(1, device='cuda')", 3)],
)
def test_pytorch_is_imported_once_and_what_starts_cuda_is_done_by_each_launch(statement, runs):
    write(
        "bench.py",
        f"""
        open("log", "a").write("before ")
        import time, torch, warpwatch
        {statement}
        open("log", "a").write("after "), time.sleep(0.1)

        @warpwatch.benchmark
        def add(state):
            state.measure(torch.neg, torch.ones(1024, device="cuda"))
        """,
    )
    assert len(run("bench.py", launches=3)["add"]["launches"]) == 3
    assert Path("log").read_text().split() == ["before", *["after"] * runs]


@needs("torch", "triton", "asv_runner", "json5", "pympler")
def test_an_asv_body_keeps_its_wall_time_and_gains_a_device_time():
    write("asv.conf.json", "{}")
    write(
        "benchmarks/__init__.py",
        """
        import time, torch
        from python_kernels import spin

        def time_gpu():
            time.sleep(1e-3)
            spin(200_000)
            torch.cuda.synchronize()

        def time_host():
            time.sleep(1e-3)
        """,
    )
    results = run(env=KERNELS)
    assert list(results) == ["time_gpu", "time_gpu:device_time", "time_host"]
    assert results["time_gpu"]["value"] > 1.2e-3
    assert results["time_gpu:device_time"]["value"] == pytest.approx(200e-6, rel=0.02)


@needs("torch", "triton")
def test_the_wheel_measures_and_traces():
    wheel = next((BUILD / "bin").glob("warpwatch-*.whl"), None)
    if not wheel:
        pytest.skip("needs the wheel that benchmarks/sdk/python_wheel.py leaves in build/bin")
    execute(sys.executable, "-m", "pip", "install", "--no-index", "--target", "site", wheel)
    command, env = "site/bin/warpwatch", {"PYTHONPATH": str(Path("site").resolve())}
    words = [EXAMPLES / "triton_add.py", "--param", "n=4096", "--launches", "1", "--format", "json"]
    results = json.loads(execute(command, "run", *words, env=env).stdout)["results"]
    assert [result["timer"] for result in results if "timer" in result] == ["cupti", "cupti"]
    program = [sys.executable, "-c", "import torch; torch.ones(8, device='cuda').sum().item()"]
    assert (
        "reduce_kernel"
        in execute(command, "trace", "--format", "json", "--", *program, env=env).stdout
    )


@needs("torch")
def test_a_process_goes_on_after_an_exception_but_not_after_a_leak():
    write(
        "bench.py",
        """
        import itertools, os, torch, warpwatch

        kept = []

        @warpwatch.benchmark(params={"how": ["before", "raises", "after", "leaks", "last"]})
        def case(state, how):
            print(os.getpid(), file=open("pids", "a"))
            x, calls = torch.randn(1 << 22, device="cuda"), itertools.count()
            if how == "leaks":
                kept.append(x.new_empty(torch.cuda.mem_get_info()[0] // 32))
                raise ValueError
            # By then the calls are behind the gate.
            state.measure(lambda x: x.sum() if how != "raises" or next(calls) < 40 else 1 / 0, x)
        """,
    )
    results = run("bench.py", launches=1, status=2)
    assert "ZeroDivisionError" in results["case[how=raises]"]["reason"]
    before, after = (results[f"case[how={how}]"] for how in ("before", "after"))
    assert after["value"] == pytest.approx(before["value"], rel=0.1) and after["gated"]
    *first, last = Path("pids").read_text().split()
    assert len(set(first)) == 1 and last not in first
