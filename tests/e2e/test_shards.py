"""`run --shard` and `compare --shard`, and the folders of their files."""

import json
from pathlib import Path

import pytest
from harness import BUILD, json_lines, warpwatch
from projects import Repo, times, verdicts

CASES = {f"case{i}": 1000 for i in range(3)}


@pytest.fixture
def repo():
    """In its last commit, one case is slower, one is new and one has gone."""
    repo = Repo.project(files={"times": times(**CASES, gone=5)})
    repo.commit({"times": times(**{**CASES, "case1": 1100}, new=5)})
    return repo


def measure(repo, count, *words, folder="shards"):
    folder = Path(folder).resolve()
    folder.mkdir()
    for index in range(1, count + 1):
        shard = "--shard", f"{index}/{count}", "--out", folder / f"{index}.json"
        assert repo.warpwatch(*words, *shard, status=None).returncode in (0, 1)
    return folder


def test_a_comparison_s_shards_give_the_verdicts_of_the_whole(repo):
    words = "compare", "HEAD~", "HEAD", "--pairs", "4"
    folder = measure(repo, 5, *words)
    heads = [json_lines(path.read_text())[1] for path in sorted(folder.iterdir())]
    assert [len(head["results"]) for head in heads] == [1, 2, 1, 1, 0]
    merged = repo.json("compare", folder, "--out", "../whole.json", status=1)
    assert verdicts(merged) == verdicts(repo.json(*words, status=1))
    assert {case["basis"] for case in merged["cases"] if case["interval"]} == {"paired"}
    assert not merged["warnings"]
    assert repo.json("compare", "../whole.json", status=1)["cases"] == merged["cases"]

    (folder / "2.json").unlink()
    assert "shard 2/5 are missing" in repo.warpwatch("compare", folder, status=2).stdout


def test_a_change_that_a_case_alone_would_show_may_be_chance_among_all_shards(repo):
    folder = measure(repo, 4, "compare", "HEAD~", "HEAD", "--pairs", "4", "--filter", "c*")
    for path in folder.iterdir():
        runs = json_lines(path.read_text())
        # t is 4.0, where one case needs 3.2, and one of four 5.4.
        for run, values in zip(runs, ([1] * 4, [1.02, 1.035, 1.055, 1.07]), strict=True):
            run["results"][0]["launches"] = [{"rounds": [[value]]} for value in values]
            del run["results"][0]["value"]
        path.write_text("".join(json.dumps(run) + "\n" for run in runs))
    assert set(repo.verdicts(folder).values()) == {"inconclusive"}
    assert repo.verdicts(folder, "--filter", "copy", status=1) == {"kernels/copy": "regressed"}


def test_a_run_s_shards_show_as_one_and_serve_as_a_side(repo):
    head = measure(repo, 6, "run")
    run = repo.json("show", head)
    assert sorted(result["name"] for result in run["results"]) == [*CASES, "copy", "new"]
    assert "tags" not in run and "warnings" not in run
    assert "1 were measured" in repo.warpwatch("run", "--commits", "HEAD~..HEAD").stderr

    repo.git("checkout", "-q", "HEAD~")
    base = measure(repo, 2, "run", folder="base")
    assert repo.verdicts(base, head, status=1)["kernels/case1"] == "regressed"
    (head / "1.json").unlink()
    assert "shard 1/6 are missing" in repo.warpwatch("show", head, status=2).stdout


def test_rival_implementations_stay_in_one_shard():
    words = "run", BUILD / "tests/host-sweep", "--list", "--format", "json"

    def operations(*shard):
        cases = json_lines(warpwatch(*words, *shard, "--", "t10", "t20").stdout)
        return [repr([case["name"], {**case["params"], "impl": ""}]) for case in cases]

    first, second = operations("--shard", "1/2"), operations("--shard", "2/2")
    assert len(set(first)) < len(first) and second and not set(first) & set(second)
    assert sorted(first + second) == sorted(operations())


def test_what_cannot_be_dealt_out_is_refused(repo):
    repo.warpwatch("run", "--out", "../run.json")
    for words in (
        ("compare", "../run.json", "HEAD"),
        ("compare", "--trace", "true x", "true y"),
        ("run", "--commits", "HEAD~..HEAD"),
    ):
        assert "--shard" in repo.warpwatch(*words, "--shard", "1/2", status=3).stderr
    assert "expected I/N" in repo.warpwatch("run", "--shard", "3/2", status=3).stderr
