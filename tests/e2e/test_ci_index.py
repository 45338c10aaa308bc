"""How `ci` reads a long data branch: through its index, and fetching only what it needs."""

import json
import random
from pathlib import Path

import pytest
from actions import SLOWER
from harness import json_lines
from test_ci_history import copy_results

INDEX = "refs/warpwatch/index-1"
NIGHTS = 24
RUN_BYTES = 20_000  # At least, once git has compressed it.


def night(number, commit):
    """`gemm` gets slower half way, `old` is removed early, and `copy` fails once near the end."""
    rng = random.Random(number)
    levels = {"copy": 1, "gemm": 2 if number < NIGHTS // 2 else 3, "scan": 4, "sort": 5}
    results = [
        {
            "name": name,
            "metric": "time",
            "unit": "s",
            "launches": [{"rounds": [[level * rng.gauss(1, 0.01) for _ in range(700)]]}],
            "kernels": [{"name": name, "registers": level * 16, "count": 1, "time": level}],
        }
        for name, level in (levels | ({"old": 6} if number < 3 else {})).items()
    ]
    if number >= NIGHTS - 2:
        results[0].update(status="failed", reason="crashed")
    header = {"warpwatch": 1, "id": f"night{number}", "commit": commit, "branch": "main"}
    return json.dumps({**header, "machine": {"name": "older"}, "results": results})


@pytest.fixture
def data(project):
    """A clone of a branch that has run files and no index, as the first release left it."""
    commits = [project.work.commit() for _ in range(NIGHTS)]
    project.measure(project.push())
    data = project.origin.clone("data")
    data.git("switch", "-q", "--orphan", "warpwatch-data")
    data.commit({f"runs/0/{i:02}.json": night(i, commit) for i, commit in enumerate(commits)})
    data.git("push", "-q", "-u", "origin", "HEAD")
    return data


def fetching(project, event, *words, **options):
    """Runs a job, and gives how many run files would make up the bytes that it fetched."""
    packs = Path(f"packs{len(list(Path().glob('packs*')))}").resolve()
    packs.touch()
    done = project.ci({**event, "GIT_TRACE_PACKFILE": str(packs)}, *words, **options)
    return done, packs.stat().st_size // RUN_BYTES


def record(project, *words):
    event = project.push()
    results = copy_results(project, event, event["GITHUB_SHA"])
    return fetching(project, event, "post", "--results", results, "--format", "json", *words)


def changed(done):
    return [change["id"] for change in json.loads(done.stdout)["changes"]]


@pytest.mark.parametrize("over_http", [False, True])
def test_only_the_first_recording_job_fetches_the_run_files(project, data, over_http):
    if over_http:
        project.origin.git("config", "uploadpack.allowFilter", "true")
        project.runner.git("remote", "set-url", "origin", f"{project.github.url}/origin.git")
    before = project.data()
    settings = (project.runner.path / ".git/config").read_text()
    done, files = record(project)
    assert changed(done) == ["gemm"] and files >= NIGHTS
    done, files = record(project)
    assert changed(done) == ["gemm"] and files <= 1
    assert before.items() < project.data().items()

    assert fetching(project, project.pull(SLOWER), "--pairs", "4", status=1)[1] == 0
    assert (project.runner.path / ".git/config").read_text() == settings


def test_the_history_follows_the_run_files_whatever_becomes_of_the_index(project, data):
    record(project)
    data.git("pull", "-q")
    data.git("rm", "-q", "runs/0/1[2-9].json", "runs/0/2[01].json")
    data.commit({"runs/0/22.json": "{", "runs/0/23.json": night(0, "")})
    data.git("push", "-q")
    done, _ = record(project)
    assert changed(done) == [] and "left out warpwatch-data:runs/0/22.json" in done.stderr

    data.git("revert", "--no-edit", "HEAD")
    data.git("pull", "-q", "--rebase")
    data.git("push", "-q")
    data.git("fetch", "-q", "origin", INDEX)
    data.git("checkout", "-q", "FETCH_HEAD")
    data.commit({str(path.relative_to(data.path)): "{" for path in data.path.glob("lists/*")})
    data.git("push", "-q", "origin", f"HEAD:{INDEX}")
    assert changed(record(project)[0]) == ["gemm"]

    project.origin.git("update-ref", "-d", INDEX)
    project.origin.git("config", "receive.hideRefs", INDEX)
    done, _ = record(project)
    assert changed(done) == ["gemm"] and f"cannot push to {INDEX}" in done.stderr


def pages(site):
    return {str(path).split("/data/")[1]: path.read_text() for path in site.glob("*/data/**/*.js")}


def test_the_site_is_the_one_that_a_store_of_all_the_runs_gives(project, data):
    site = Path("site").resolve()
    record(project, "--site", site)
    record(project, "--site", site)
    data.git("pull", "-q")
    project.runner.git("checkout", "-q", "origin/main")
    project.runner.warpwatch("import", data.path)
    project.runner.warpwatch("publish", Path("whole").resolve())
    assert pages(site) == pages(Path("whole"))
    assert "registers" in pages(site)["change/13.js"] and "crashed" in pages(site)["front.js"]


def test_a_run_that_github_would_find_too_large_is_compressed(project):
    event = project.push()
    project.measure(event)
    path = project.results / "shard-1-of-1.jsonl"
    run = json.loads(path.read_text())
    run["results"][0]["kernels"] = [{"name": "k" * 50_000_000}]
    path.write_text(json.dumps(run))
    assert "2 series over 1 commit" in project.post(event).stdout
    [file] = project.origin.clone("data", "--branch=warpwatch-data").path.glob("runs/*/*")
    assert file.stat().st_size < 1e6
    project.work.warpwatch("import", Path("data").resolve())
    [kept] = json_lines(project.work.warpwatch("export").stdout)
    assert len(kept["results"][0]["kernels"][0]["name"]) == 50_000_000
