"""`ci` profiling regressions and recorded commits, on a program that stands in for the GPU."""

from pathlib import Path

import pytest
from test_profile import BASE, HEAD, program


@pytest.fixture
def recorded(project, monkeypatch):
    """The push of a suite that can be profiled, and whose build notes its environment."""
    monkeypatch.setenv("WARPWATCH_INJECTION", "unused.so")
    suite = f'name = "k"\nbuild = "env > {Path.cwd()}/seen"\nprograms = ["{program("k.cu")}"]\n'
    return project.push({"warpwatch.toml": "[[suite]]\n" + suite, "k.cu": BASE})


def test_a_comment_names_the_line_behind_a_regression(project, recorded):
    event = project.pull({"k.cu": HEAD.replace("far(in, i);", "far(in, i); // @all <img>")})
    project.jobs(event, status=1)
    [comment] = project.github.said()
    assert "Profile of gather" in comment and "Profile of steady" not in comment
    assert "look at k.cu:4" in comment and "float v = far(in, i);" in comment
    assert "@all" not in comment and "<img" not in comment

    project.measure(event, "--no-explain")
    project.post(event, status=1)
    assert "Profile of" not in project.github.said()[0]


def test_a_regression_that_cannot_be_profiled_is_still_one(project, recorded):
    event = project.pull({"k.cu": HEAD})
    project.jobs({**event, "CUDA_INJECTION64_PATH": "other.so"}, status=1)
    assert "another profiler" in project.github.said()[0]


def test_the_posting_job_pushes_what_the_measuring_job_profiled(project, recorded, parca):
    project.measure(recorded, "--profile")
    assert not parca.tokens
    project.post({**recorded, "PARCA_TOKEN": "s3cret"}, "--parca", parca.url, "--label", "team=a")
    [(labels, profile)] = parca.stored
    wanted = {"branch": "main", "commit": recorded["GITHUB_SHA"], "ci_run": "99", "team": "a"}
    assert labels.items() >= wanted.items() and parca.tokens == ["Bearer s3cret"]
    assert {b"gather", b"steady"} <= set(profile[6])

    project.jobs(project.pull({"k.cu": HEAD}), "--parca", parca.url, status=1)
    assert len(parca.stored) == 1


def test_as_one_job_it_keeps_the_token_from_the_measured_code(project, recorded, parca):
    done = project.ci({**recorded, "PARCA_TOKEN": "s3cret"}, "--parca", parca.url)
    assert parca.tokens == ["Bearer s3cret"] and len(parca.stored) == 1
    assert "s3cret" not in done.stdout + done.stderr + Path("seen").read_text()


def test_a_push_to_parca_that_fails_loses_no_run(project, recorded, parca):
    project.measure(recorded)
    assert "--profile" in project.post(recorded, "--parca", parca.url, status=2).stderr
    project.measure(recorded, "--profile")
    parca.refusals.append(403)
    assert "PARCA_TOKEN" in project.post(recorded, "--parca", parca.url, status=2).stderr
    assert len(project.data()) == 2 and not parca.stored
    assert "http://" in project.post(recorded, "--parca", "localhost", status=3).stderr
