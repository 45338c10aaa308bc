"""The work, the gaps and the repeats of a comparison, on a real GPU."""

import json
from pathlib import Path

import pytest
from harness import BUILD, json_lines, warpwatch

pytestmark = pytest.mark.gpu

BIN = BUILD / "bin"


def times(*words, status=0):
    words = (*words, "--out", "saved.json", "--format", "json")
    done = warpwatch("compare", *words, status=status)
    cases = json.loads(done.stdout)["cases"]
    return {c["id"].split("/")[1]: c for c in cases if c["metric"] == "time"}


def test_a_slowdown_is_found_whether_or_not_the_work_shows_it():
    sides = BIN / "many-cases", BIN / "many-cases-edited"
    found = times(*sides, "--param", "hundreds=59", "--param", "hundreds=60", status=1)
    for source in ("argument", "code", "input", "constant"):
        assert found[f"{source}[hundreds=59]"]["basis"] == "work"
        slowed = found[f"{source}[hundreds=60]"]
        assert (slowed["verdict"], slowed["same_work"]) == ("regressed", source == "constant")
    assert "other arguments" in found["argument[hundreds=60]"]["note"]
    assert "other data" in found["input[hundreds=60]"]["note"]


def test_one_process_measures_many_cases_with_graphs():
    done = warpwatch("run", BIN / "gpu-graphs", "--launches", "1", "--format", "json")
    assert {result["status"] for result in json.loads(done.stdout)["results"]} == {"ok"}


def test_a_graph_with_more_kernels_than_a_buffer_of_cupti_holds_is_counted_whole():
    pytest.importorskip("torch")
    Path("suite.py").write_text("""import torch, warpwatch
@warpwatch.benchmark
def long_graph(state):
    x, graph = torch.ones(8, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(20_000):
            x.neg_()
    state.measure(graph.replay)
""")
    done = warpwatch("run", "suite.py", "--launches", "1", "--format", "json")
    time = json.loads(done.stdout)["results"][0]
    assert sum(kernel["count"] for kernel in time["kernels"]) == 20_000
    assert "records" not in [warning["kind"] for warning in time.get("warnings", [])]


def test_kernels_keep_their_names_in_a_process_that_unloads_modules():
    done = warpwatch("run", BIN / "gpu-modules", "--launches", "1", "--format", "json")
    results = [r for r in json.loads(done.stdout)["results"] if r["metric"] == "time"]
    assert len(results) == 16
    names = [[kernel["name"] for kernel in result["kernels"]] for result in results]
    assert names == [[f"spin_{result['params']['us']}_us"] for result in results]


def test_a_tuned_case_gets_a_process_for_each_launch_and_a_pool_with_holes_is_read(monkeypatch):
    pytest.importorskip("triton")
    monkeypatch.setenv("PYTORCH_CUDA_ALLOC_CONF", "expandable_segments:True")
    suite = Path(__file__).parents[2] / "benchmarks/programs/varying_suite.py"
    sizes = "--param", "n=1048576", "--param", "n=4194304"
    found = times(suite, suite, *sizes, "--pairs=1", "--repeats=2", status=None)
    assert found["graph[n=1048576]"]["same_work"]
    results = json_lines(Path("saved.json").read_text())[1]["results"]
    launches = {r["name"]: len(r["launches"]) for r in results if r["metric"] == "time"}
    assert launches == {"compiled": 2, "autotuned": 1, "graph": 2, "ungated": 2}
