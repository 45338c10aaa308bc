"""`trace` and `profile` on a GPU, with programs that know nothing of warpwatch."""

import json
import sys
from pathlib import Path

import pytest
from harness import BUILD, json_lines, warpwatch

pytestmark = pytest.mark.gpu
PROGRAM = BUILD / "bin" / "plain-program"
SPIN = "spin(unsigned long long)"


def trace(*command, options=(), status=0):
    done = warpwatch("trace", "--out", "run.json", *options, "--", *command, status=status)
    return json.loads(Path("run.json").read_text()), done


def result(run, name, metric="time", **params):
    (found,) = (
        r
        for r in run["results"]
        if (r["name"], r["metric"]) == (name, metric) and params.items() <= r["params"].items()
    )
    return found


def value(*arguments, **params):
    return result(*arguments, **params)["value"]


def sampled(rows):
    return [row for row in rows if row["samples"] > 0]


def warnings(run):
    return {warning["kind"] for warning in run.get("warnings", [])}


def test_kernels_copies_and_ranges_are_cases_and_events_of_the_timeline():
    steps = "range=all say=hello copy=4096 sync range=inner spin=100,30 pop spin=100,20 sync pop"
    run, done = trace(PROGRAM, *steps.split(), options=["--timeline", "timeline.json"])
    assert done.stdout.startswith("hello\n")
    assert done.stderr == ""
    assert not warnings(run)
    assert 100e-6 <= value(run, SPIN, grid="1x1x1", block="32x1x1") <= 101.5e-6
    assert value(run, SPIN, "count") == 50
    assert value(run, SPIN, "total") == pytest.approx(5e-3, rel=0.02)
    (kernel,) = result(run, SPIN)["kernels"]
    assert kernel["code_hash"] and kernel["registers"] and kernel["occupancy"]
    assert value(run, "(copy to device)", "count", bytes="4096") == 1
    assert value(run, "inner", range="gpu") == pytest.approx(3e-3, rel=0.1)
    # It began before CUDA did.
    assert 5e-3 < value(run, "all", range="gpu") < value(run, "all", range="host")

    events = json.loads(Path("timeline.json").read_text())["traceEvents"]
    (outer,) = (event for event in events if event["name"] == "all")
    spins = [event for event in events if event["name"].startswith("spin")]
    assert len(spins) == 50
    assert all(outer["ts"] < event["ts"] < outer["ts"] + outer["dur"] for event in spins)


def test_children_are_added_up_and_a_fork_counts_nothing_twice():
    run, _ = trace(
        "sh", "-c", f"{PROGRAM} spin=5,3 sync fork spin=5,4 sync & {PROGRAM} spin=5,10 sync; wait"
    )
    assert value(run, SPIN, "count") == 17
    assert not warnings(run)


@pytest.mark.parametrize(("ending", "status"), [("abort", "134"), ("kill", "137")])
def test_records_survive_an_abrupt_end(ending, status):
    run, _ = trace(PROGRAM, "spin=5,1000", "sync", "sleep=400", ending, status=2)
    assert value(run, SPIN, "count") == 1000
    assert run["tags"]["exit_status"] == status
    assert warnings(run) == {"unfinished", "program-failed"}


def test_a_reset_loses_nothing_and_unfinished_kernels_are_counted_as_dropped():
    run, _ = trace(PROGRAM, "spin=5,10", "reset", "spin=5,10", "sync", "spin=300000,2")
    assert value(run, SPIN, "count") + int(run["tags"]["dropped"]) == 22
    assert value(run, SPIN, "count") >= 20


def test_a_hanging_kernel_is_killed_at_the_time_limit_and_the_gpu_is_free_again():
    steps = ("spin=5,10", "sync", "sleep=300", "spin=600000000,1", "sync")
    run, _ = trace(PROGRAM, *steps, options=["--timeout", "2s"], status=2)
    assert value(run, SPIN, "count") == 10
    run, _ = trace(PROGRAM, "spin=5000,5", "sync")
    assert value(run, SPIN) == pytest.approx(5e-3, rel=0.01)


def test_a_program_without_kernels_is_an_error():
    assert "launched none" in warpwatch("trace", "--", PROGRAM, "sync", status=3).stderr


def test_a_missing_cupti_leaves_the_program_running_and_names_the_remedy():
    words = ("trace", "--", PROGRAM, "spin=5,1", "sync", "say=done")
    done = warpwatch(*words, status=3, env={"WARPWATCH_CUPTI": "/no/libcupti.so"})
    assert done.stdout == "done\n"
    assert "CUDA_HOME" in done.stderr


def test_a_profiler_that_came_first_is_named():
    script = """
import ctypes
cupti = ctypes.CDLL("libcupti.so.13")
callback = ctypes.CFUNCTYPE(None)(lambda: None)
assert cupti.cuptiSubscribe(ctypes.byref(ctypes.c_void_p()), callback, None) == 0
assert ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
"""
    done = warpwatch("trace", "--", sys.executable, "-c", script, status=3)
    if "cannot open shared object" in done.stderr:
        pytest.skip("libcupti.so.13 is not on the library path")
    assert "Another profiler" in done.stderr


def test_two_commands_get_a_verdict_for_each_kernel():
    sides = (f"{PROGRAM} spin={micros},50 sync" for micros in (100, 110))
    done = warpwatch("compare", "--trace", *sides, "--pairs=2", "--format=json", status=None)
    changes = {case["metric"]: case["change"] for case in json.loads(done.stdout)["cases"]}
    assert changes == pytest.approx({"time": 0.1, "total": 0.1, "count": 0}, abs=0.005)


def test_samples_fall_on_the_users_own_lines():
    done = warpwatch("profile", "--format=json", "--", BUILD / "bin" / "faults-planted", "5")
    (profile,) = json_lines(done.stdout)[0]["profiles"]
    kernels = {kernel["name"].split("(")[0]: kernel for kernel in profile["kernels"]}
    assert [kernels[name]["launches"] for name in ("walk", "gather", "tally")] == [5, 5, 5]
    assert all(line["file"].endswith("faults.cu") for line in sampled(profile["lines"]))


def test_a_function_that_is_not_inlined_neither_adds_time_nor_loses_it():
    done = warpwatch("profile", "--format=json", "--", PROGRAM, "calls=50")
    (profile,) = json_lines(done.stdout)[0]["profiles"]
    seconds = 51 * float(done.stderr.split()[0]) / 1e3
    total = sum(kernel["time"] for kernel in sampled(profile["kernels"]))
    assert total == pytest.approx(seconds, rel=0.03)


def test_counters_are_those_that_the_source_implies():
    words = "--format=json", "--counters=standard", "--", BUILD / "bin" / "faults-planted", "8"
    (profile,) = json_lines(warpwatch("profile", *words).stdout)[0]["profiles"]
    kernels = {kernel["name"].split("(")[0]: kernel for kernel in profile["kernels"]}
    warps = 528 * 256 // 32
    loads = kernels["walk"]["counters"]["l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"]
    assert loads == warps * 256
    counted = kernels["gather"]["counters"]
    conflicts = counted["l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"]
    assert conflicts == pytest.approx(warps * 2048 * 31, rel=0.01)
    assert kernels["gather"]["bound"].startswith("L1 and shared memory")


def test_counters_show_the_caches_as_the_program_leaves_them_and_name_what_they_leave_out():
    words = "--format=json", "--counters=standard", "--", PROGRAM, "graphs=1,20", "cached=500"
    done = warpwatch("profile", *words)
    (profile,) = json_lines(done.stdout)[0]["profiles"]
    (counted,) = (kernel["counters"] for kernel in profile["kernels"] if kernel.get("counters"))
    megabyte = 1 << 20
    assert counted["lts__t_sectors.sum"] >= 2 * megabyte / 32
    assert counted["dram__bytes.sum"] < megabyte / 4
    assert f"{SPIN} could not be counted" in done.stderr  # It runs only in a graph.


def test_kernels_with_few_launches_get_their_dram_bytes_from_further_runs_up_to_the_exit():
    words = "--format=json", "--counters=standard", "--", PROGRAM, "cached=2", "spin=500,1"
    done = warpwatch("profile", *words)
    kernels = json_lines(done.stdout)[0]["profiles"][0]["kernels"]
    assert len(kernels) == 2 and "no-counters" not in done.stderr
    for kernel in kernels:
        assert kernel["counters"]["smsp__inst_executed.sum"] > 0
        assert kernel["counters"]["lts__t_sectors_lookup_hit.sum"] > 0
        assert kernel["counters"]["dram__bytes.sum"] < 3 << 20


def test_a_copy_keeps_its_time_in_a_profile():
    done = warpwatch("profile", "--format=json", "--", PROGRAM, "copy=4096", "work=5")
    (profile,) = json_lines(done.stdout)[0]["profiles"]
    (copy,) = (kernel for kernel in profile["kernels"] if kernel["name"] == "(copy to device)")
    assert copy["stalls"]["not_sampled"] == copy["time"] > 0


def test_without_lineinfo_samples_fall_on_instructions_even_across_a_reset():
    done = warpwatch("profile", "--format=json", "--", PROGRAM, "work=5", "reset", "stencil=5")
    (profile,) = json_lines(done.stdout)[0]["profiles"]
    kernels = sampled(profile["kernels"])
    assert {kernel["name"].split("(")[0] for kernel in kernels} == {"work", "stencil"}
    assert all("offset" in line for line in sampled(profile["lines"]))


def test_samples_stay_with_their_module_when_another_takes_its_place():
    lengths = (20, 60, 10, 40)
    done = warpwatch("profile", "--format=json", "--", PROGRAM, *(f"module={n}" for n in lengths))
    (profile,) = json_lines(done.stdout)[0]["profiles"]
    samples = {kernel["name"]: kernel["samples"] for kernel in profile["kernels"]}
    assert [kernel.get("launches") for kernel in profile["kernels"]] == [1] * len(lengths)
    each_ms = sum(samples.values()) / sum(lengths)
    assert each_ms > 10
    assert samples == pytest.approx({f"spin_{n}000_us": n * each_ms for n in lengths}, rel=0.05)


@pytest.mark.parametrize("in_graph", [0, 1])
def test_a_kernel_keeps_its_name_when_its_module_takes_anothers_place(in_graph):
    lengths = (2, 6, 1, 4, 3, 5, 7, 8)
    steps = (f"module={n},{in_graph}" for n in lengths)
    run, _ = trace(PROGRAM, *steps, options=["--graphs", "kernels"])
    times = {r["name"]: r["value"] for r in run["results"] if r["metric"] == "time"}
    times = {name: time for name, time in times.items() if name.startswith("spin")}
    assert times == pytest.approx({f"spin_{n}000_us": n / 1000 for n in lengths}, rel=0.05)


def test_a_benchmark_program_is_sampled_without_warpwatchs_own_kernels():
    words = (BUILD / "bin" / "kernel-suite", "--filter=chain", "--param=steps=100000")
    (profile,) = json_lines(warpwatch("profile", "--format=json", *words).stdout)[0]["profiles"]
    (kernel,) = profile["kernels"]
    assert kernel["name"].startswith("fma_kernel")


@pytest.mark.parametrize("graphs", ["kernels", "whole"])
def test_one_set_of_graphs_after_another_is_traced(graphs):
    steps = ("range=first", "graphs=2,10", "pop", "sleep=150", "graphs=32,5", "graphs=32,5")
    run, _ = trace(PROGRAM, *steps, options=["--graphs", graphs])
    assert value(run, "first", range="gpu") > 20 * 100e-6
    if graphs == "whole":
        assert value(run, "(graph)", "count", graph="1") == 10
        assert 100e-6 < value(run, "(graph)", graph="66") < 150e-6
    else:
        assert value(run, SPIN, "count") == 20 * (20 + 2 * 160)
