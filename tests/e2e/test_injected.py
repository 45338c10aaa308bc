"""The real injected library, with tests/programs/fake_cuda.cpp as its driver and CUPTI."""

import json
import shlex
import sys
from pathlib import Path

import pytest
from harness import BUILD, warpwatch

FAKE = BUILD / "tests/fake-cuda/libcuda.so.1"
pytestmark = pytest.mark.skipif(not FAKE.exists(), reason="built without a CUDA toolkit")


def record(command, code):
    program = f"import ctypes, os; gpu = ctypes.CDLL({str(FAKE)!r}); gpu.fake_start()\n{code}"
    words = command, "--out", "run.json", "--", sys.executable, "-S", "-c", program
    warpwatch(*words, env={"WARPWATCH_CUPTI": str(FAKE)})
    return json.loads(Path("run.json").read_text())


def profiled(code):
    """The profile's time, and its kernels."""
    [result] = record("profile", code)["results"]
    return result["value"], result["profile"]["kernels"]


def micros(kernels):
    return {kernel["name"]: pytest.approx(1e6 * kernel["time"]) for kernel in kernels}


def test_kernels_copies_and_ranges_are_traced_and_a_range_left_open_is_named():
    code = """
gpu.fake_push(b"whole")
gpu.fake_copy(7000)
for _ in range(3):
    gpu.fake_push(b"step")
    gpu.fake_launch(b"_Z4scanPf", 2000)
    gpu.fake_launch(b"_Z4scanPf", 3000)
    gpu.fake_pop()
"""
    run = record("trace", code)
    totals = {
        r["name"]: r["value"]
        for r in run["results"]
        if r["metric"] == "total" and r["params"].get("range") != "host"
    }
    assert totals == pytest.approx({"(copy to device)": 7e-6, "scan(float*)": 15e-6, "step": 15e-6})
    [warning] = run["warnings"]
    assert warning["kind"] == "open-range" and '"whole"' in warning["text"]


def test_work_without_samples_keeps_its_time():
    code = """
gpu.fake_launch(b"big", 1000000)
gpu.fake_sample(b"big", 500)
gpu.fake_copy(50000)
for _ in range(9000):
    gpu.fake_launch(b"tiny", 1000)
"""
    time, kernels = profiled(code)
    assert micros(kernels) == {"big": 1000, "tiny": 9000, "(copy to device)": 50}
    [profile] = json.loads(warpwatch("profile", "run.json", "--format=json").stdout)["profiles"]
    assert profile["stalls"][0] == {"stall": "not_sampled", "time": pytest.approx(time - 1e-3)}


def test_a_device_function_takes_its_time_out_of_its_callers():
    code = """
for name, samples in ((b"caller", 100), (b"bystander", 1000), (b"brief", 0)):
    gpu.fake_launch(name, 1000000)
    gpu.fake_sample(name, samples)
gpu.fake_sample(b"callee", 900)
"""
    time, kernels = profiled(code)
    assert micros(kernels) == {"caller": 100, "callee": 900, "bystander": 1000, "brief": 1000}
    assert time == pytest.approx(3e-3)


def test_a_caller_without_samples_of_its_own_is_not_counted_beside_its_callee():
    time, _ = profiled('gpu.fake_launch(b"caller", 1000000); gpu.fake_sample(b"callee", 900)')
    assert time == pytest.approx(1e-3)


def test_kernels_of_one_name_and_different_code_are_kept_apart():
    cubin = BUILD / "tests/faults.cubin"
    code = f"""
first = open({str(cubin)!r}, "rb").read()
second = first.replace(b"_Z5tallyPji", b"_Z5otherPji").replace(b"_Z6gatherPji", b"_Z5tallyPji\\0")
for cubin, samples in ((first, 100), (second, 300)):
    gpu.fake_load(cubin, len(cubin))
    gpu.fake_launch(b"_Z5tallyPji", 2000)
    gpu.fake_sample(b"_Z5tallyPji", samples)
"""
    _, kernels = profiled(code)
    assert sorted(kernel["time"] for kernel in kernels) == pytest.approx([1e-6, 3e-6])
    assert len({kernel["code_hash"] for kernel in kernels}) == 2
    [kernel] = record("trace", code)["results"][0]["kernels"]
    assert "code_hash" not in kernel


def test_a_kernel_takes_the_name_of_its_launch_once_a_module_has_been_unloaded():
    code = 'gpu.fake_launch(b"old", 1000); gpu.fake_unload(); gpu.fake_launch(b"new", 3000)'
    totals = {
        r["name"]: r["value"] for r in record("trace", code)["results"] if r["metric"] == "total"
    }
    assert totals == pytest.approx({"old": 1e-6, "new": 3e-6})


def test_samples_are_taken_before_their_module_is_unloaded():
    _, [kernel] = profiled(
        'gpu.fake_launch(b"k", 1000); gpu.fake_sample(b"k", 7); gpu.fake_unload()'
    )
    assert [sample["count"] for sample in kernel["samples"]] == [7]


def test_without_the_range_profiler_the_samples_are_kept_and_the_remedy_is_named():
    code = f"import ctypes; gpu = ctypes.CDLL({str(FAKE)!r}); gpu.fake_start()\n"
    code += 'gpu.fake_launch(b"k", 1000); gpu.fake_sample(b"k", 7)'
    words = "profile", "--counters=standard", "--", sys.executable, "-S", "-c", code
    done = warpwatch(*words, env={"WARPWATCH_CUPTI": str(FAKE)})
    assert "7 samples" in done.stdout and "no-counters" in done.stderr and "12.6" in done.stderr


def test_without_rights_a_comparison_explains_what_it_can_and_names_the_remedy():
    def launching(*names):
        code = f"import ctypes; gpu = ctypes.CDLL({str(FAKE)!r}); gpu.fake_start()\n"
        code += "".join(f"gpu.fake_launch(b{name!r}, {ns})\n" for name, ns in names)
        return shlex.join([sys.executable, "-S", "-c", code])

    sides = launching(("k", 9000)), launching(("k", 12000), ("extra", 20000))
    env = {"WARPWATCH_CUPTI": str(FAKE), "FAKE_NO_RIGHTS": "1"}
    done = warpwatch("compare", "--trace", "--explain", "--pairs=3", *sides, env=env, status=1)
    assert "New work in extra" in done.stdout
    assert "NVreg_RestrictProfilingToAdminUsers=0" in done.stdout
