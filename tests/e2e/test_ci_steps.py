"""From a step in the history to one notice, in a replayed history."""

import json
import random
from pathlib import Path

import pytest
from actions import WATCHING
from histories import run_of, write_runs
from projects import times
from test_ci_history import copy_results

# The machine's speed is outside the repository, so it is the same for both sides of a comparison.
BUILD = """mkdir -p build
awk -v slow="$(cat "$SLOWNESS")" '{ print $1, int($2 * slow) }' times > build/times
"""


def replay(project, nights):
    """Records a commit for each night's files and slowness. Gives the exit statuses."""
    slowness = Path("slowness").resolve()
    project.push({"warpwatch.toml": WATCHING, "build.sh": BUILD})
    statuses = []
    for night, (files, slow) in enumerate(nights):
        slowness.write_text(str(slow))
        if files:
            # It is one of three commits since the last job, so history alone cannot name it.
            project.push()
            project.merge(100 + night, files)
        event = {**project.push(), "SLOWNESS": str(slowness)}
        statuses.append(project.ci(event, status=None).returncode)
    return statuses


def outcomes(project):
    steps = [file for path, file in project.data().items() if path.startswith("steps/")]
    return [step["outcome"] for step in steps if not step["recheck"]]


def told(project):
    return sorted(notice["issue"] for notice in project.github.comments.values())


def test_a_slowdown_gets_one_notice_and_a_slow_week_gets_none(project):
    nights = [(None, 1)] * 6 + [(None, 1.15)] * 7 + [(None, 1)] * 5
    nights += [({"times": times(gemm=2400)}, 1)] + [(None, 1)] * 6
    statuses = replay(project, nights)

    [notice] = project.github.comments.values()
    assert (
        notice["issue"] == 118 and project.github.pulls[118]["merge_commit_sha"] in notice["body"]
    )
    assert "kernels/gemm regressed, +20.0%" in notice["body"]
    assert outcomes(project) == ["refuted", "found"]
    assert statuses[:18] == [0] * 18 and sum(statuses) == 1


@pytest.mark.parametrize(
    ("nights", "culprit"),
    [
        ([(None, 1.2)] * 3 + [({"times": times(gemm=2400)}, 1), (None, 1), (None, 1)], 107),
        ([({"times": times(gemm=2500)}, 0.8), (None, 0.8), (None, 0.8)] + [(None, 1)] * 3, 104),
    ],
    ids=["as a slow week ends", "as a fast week begins"],
)
def test_a_slowdown_that_the_machine_hides_gets_its_notice(project, nights, culprit):
    statuses = replay(project, [(None, 1)] * 4 + nights)
    assert told(project) == [culprit] and sum(statuses) == 1


def test_two_commits_within_one_step_are_both_told(project):
    replay(project, [(None, 1)] * 4)
    project.merge(1, {"times": times(gemm=2400)})
    project.merge(2, {"times": times(gemm=2400, copy=1100)})
    replay(project, [(None, 1)] * 3)
    assert told(project) == [1, 2]


def test_a_machine_that_stays_slow_is_measured_ever_more_seldom(project):
    project.results.mkdir()
    rng = random.Random(1)
    answer, rechecks = "", []
    for night in range(15):
        event = project.push()
        cases = {f"case{i}": rng.gauss(1 if night < 4 else 1.5, 0.001) for i in range(40)}
        run = run_of(cases, commit=event["GITHUB_SHA"], branch="main", id=f"night{night}")
        write_runs(project.results / "shard-1-of-1.jsonl", [run])
        (project.results / "outcomes.json").write_text(answer)
        project.post(event)
        steps = [step for step in project.data("steps").values() if step["outcome"] == "open"]
        answer = "\n".join(json.dumps({**step, "outcome": "refuted"}) for step in steps)
        rechecks += [night for step in steps if step["recheck"]]
    assert rechecks == [5, 5, 6, 7, 9, 11, 14]


def test_a_confirmed_step_fails_a_job_only_once_measuring_has_had_its_turn(project):
    project.measure(project.push())

    def night(number, answer=""):
        event = project.push()
        gemm = (2e-6 if number < 6 else 2.4e-6) * (1 + (number * 7 % 5) / 2000)
        results = copy_results(project, event, f"night{number}", gemm)
        (results / "outcomes.json").write_text(answer)
        return project.ci(event, "post", "--results", results, status=None).returncode

    assert [night(number) for number in range(11)] == [0] * 11
    [step] = [file for path, file in project.data().items() if path.startswith("steps/")]
    assert night(11, json.dumps({**step, "outcome": "unsure"})) == 1
    assert night(12) == 0 and not project.github.comments


def test_a_commit_without_a_pull_request_is_told_and_no_other_can_be_blamed(project):
    first = project.push()
    project.jobs(first)
    [run] = project.data().values()
    slower = project.push({"times": times(gemm=2400)})
    step = {"branch": "main", "machine": run["machine"]["name"], "outcome": "open"}
    step.update(since=first["GITHUB_SHA"], last=slower["GITHUB_SHA"])
    step["cases"] = [{"suite": "kernels", "name": "gemm"}]
    data = project.origin.clone("data", "--branch=warpwatch-data")
    data.commit({"steps/1.step": "A step\n" + json.dumps(step)})
    data.git("push", "-q")

    project.measure(slower)
    answer = project.results / "outcomes.json"
    honest = answer.read_text()
    forged = json.loads(honest)
    forged["culprit"] = first["GITHUB_SHA"]
    answer.write_text(json.dumps(forged))
    assert "outside its step" in project.post(slower, status=2).stderr
    answer.write_text(honest)
    project.post(slower, status=1)
    project.post(slower)
    assert [one["issue"] for one in project.github.comments.values()] == [slower["GITHUB_SHA"]]

    data.git("pull", "-q")
    project.work.warpwatch("import", data.path)
    assert len(project.work.warpwatch("export").stdout.splitlines()) == 2
