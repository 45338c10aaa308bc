"""compare with a side from the store, and ack."""

import os

import pytest
from harness import BUILD, json_lines, warpwatch
from histories import (
    changes,
    day,
    fake_hash,
    nightly,
    report,
    repository,
    run_of,
    store,
    write_runs,
)
from projects import Repo

FIRST = f"stored:{fake_hash(5)}"


def compared(base, head, *words, status=0, **fields):
    cases = head if isinstance(head, dict) else {"copy": head}
    write_runs("head.json", [run_of(cases, **fields)])
    return report("compare", base, "head.json", *words, status=status)


def refusal(base, **fields):
    write_runs("head.json", [run_of({"copy": 1}, **fields)])
    return warpwatch("compare", base, "head.json", status=3).stderr


def base_of(comparison):
    return round(comparison["cases"][0]["base"])


def test_each_series_is_judged_by_its_own_noise():
    store(nightly([{"quiet": 1}] * 30, noise=0.002) + nightly([{"loud": 1}] * 30, noise=0.08))
    cases = compared(FIRST, {"quiet": 1.03, "loud": 1.15}, status=1)["cases"]
    assert {c["id"]: c["verdict"] for c in cases} == {"quiet": "regressed", "loud": "inconclusive"}


def test_an_old_step_and_one_bad_night_are_not_noise():
    store(nightly([1] * 8 + [1.6] + [1] * 11 + [2] * 20))
    compared(fake_hash(39)[:9], 2.08, status=1)


@pytest.mark.parametrize("bad_nights", [(20, 41), (59,), (58, 59), (7, 59), range(4, 60, 5)])
def test_bad_nights_hide_no_regression_and_make_no_change(bad_nights):
    store(nightly([3 if i in bad_nights else 1 for i in range(60)], noise=0.01, branch="main"))
    [case] = compared("stored:main", 1.5, status=1)["cases"]
    assert case["change"] == pytest.approx(0.5, abs=0.04)
    warnings = compared("stored:main", 1)["warnings"]
    assert [w["kind"] for w in warnings] == ["bad-baseline"] * (59 in bad_nights)


@pytest.mark.parametrize("last", [1, 3])
def test_frequent_bad_nights_count_as_noise_only_for_a_head_that_is_like_them(last):
    store(nightly([1, 1, 3] * 19 + [1, 1, last], noise=0.01, branch="main"))
    compared("stored:main", 1.5, status=1)
    assert compared("stored:main", 3)["cases"][0]["verdict"] != "regressed"


@pytest.mark.parametrize("last", [2, 3])
def test_a_bad_night_does_not_take_back_a_recent_improvement(last):
    store(nightly([2] * 30 + [1, 1, last], branch="main"))
    assert base_of(compared("stored:main", 1.5, status=1)) == 1


def test_a_bad_last_night_is_seen_in_a_short_history_and_among_repeats():
    store(nightly([1, 1, 3], branch="main"))
    compared("stored:main", 1.5, status=1)
    store([run_of({"copy": 1}, commit=fake_hash(2), branch="main")])
    assert compared("stored:main", 1.5, status=1)["cases"][0]["base"] == 1


@pytest.mark.parametrize(("last", "head", "status"), [(3, 3, 0), (0.5, 1, 1)])
def test_a_last_night_that_head_bears_out_or_that_is_better_is_believed(last, head, status):
    store(nightly([1] * 30 + [last], branch="main"))
    base = compared("stored:main", head, status=status)["cases"][0]["base"]
    assert base == pytest.approx(last, rel=0.02)


def with_code(runs, hashes):
    for run, code in zip(runs, hashes, strict=True):
        kernel = {"name": "k", "block": [32, 1, 1], "code_hash": code, "count": 1}
        run["results"][0]["kernels"] = [kernel]
    return runs


@pytest.mark.parametrize(
    ("levels", "statuses"),
    [
        ([1.3] * 7 + [1] * 5, {1: 0, 1.15: 1, 1.3: 2, 1.5: 1}),
        ([1.3] * 7, {1: 0, 1.15: 2, 1.3: 0, 1.5: 1}),
        ([0.8] * 7 + [1] * 5, {0.8: 0, 1: 2, 1.15: 1}),
        ([1.3] * 20, {1: 0, 1.15: 0, 1.3: 0, 1.5: 1}),
    ],
    ids=["a slow week", "one that still lasts", "a fast week", "a level that has lasted"],
)
def test_a_base_from_an_odd_week_passes_no_slowdown_and_makes_none(levels, statuses):
    store(nightly([1] * 20 + levels))
    for head, status in statuses.items():
        [case] = compared(f"stored:{fake_hash(25)}", head, status=status)["cases"]
        assert case.get("gap") == ("unsure-baseline" if status == 2 else None)


@pytest.mark.parametrize(("code", "verdict"), [("a", "regressed"), ("b", "improved")])
def test_the_kernels_tell_a_slow_week_from_a_slow_commit(code, verdict):
    store(with_code(nightly([1] * 20 + [1.3] * 7, branch="main"), "a" * 20 + code * 7))
    assert compared("stored:main", 1.15, status=None)["cases"][0]["verdict"] == verdict


def test_a_slow_week_since_the_fork_is_not_blamed_on_the_branch():
    repo, commits = repository(16)
    repo.git("checkout", "-q", "-b", "idea", commits[11])
    idea = repo.commit()
    store(nightly([1] * 13 + [1.3] * 3, commits))
    compared("stored:main", 1.3, commit=idea, status=2)
    compared("stored:main", 1.15, commit=idea, status=1)
    compared(f"stored:{commits[11]}", 1.3, commit=commits[15], status=1)


def test_a_frequent_second_mode_is_noise():
    store(nightly([1.08 if i % 3 == 0 else 1 for i in range(60)], branch="main"))
    compared("stored:main", 1.08)


def test_the_baseline_had_the_arguments_that_head_has():
    runs = nightly([1] * 8, branch="main", arguments={})
    store(runs + nightly([10] * 8, branch="main", arguments={"": "bb"})[6:])
    assert base_of(compared("stored:main", 1, arguments={})) == 1
    assert base_of(compared("stored:main", 10, arguments={"": "bb"})) == 10


def test_a_baseline_with_other_clocks_blames_nothing_and_passes_nothing():
    locked = {"tags": {"locked_clocks": "1410/1593 MHz"}}
    runs = nightly([1] * 8 + [1.3], branch="main")
    store(runs[:8])
    [case] = compared("stored:main", 1.3, status=2, **locked)["cases"]
    assert case["verdict"] == "inconclusive" and "clocks" in case["note"]
    store([{**runs[8], **locked}])
    compared("stored:main", 1.3, **locked)
    compared("stored:main", 1.3, status=1)


def test_only_a_large_change_shows_against_another_tools_history():
    store(nightly([1] * 12, branch="main"))
    assert compared("stored:main", 1.1, id="1", seconds=1)["cases"][0]["verdict"] == "inconclusive"
    compared("stored:main", 1.5, status=1, id="1", seconds=1)


def test_both_sides_may_be_stored():
    store(nightly([1] * 10 + [1.05] * 10))
    [case] = report("compare", FIRST, f"stored:{fake_hash(15)}", status=1)["cases"]
    assert case["change"] == pytest.approx(0.05, abs=0.015)


def test_a_substitute_is_named_with_its_distance():
    _, commits = repository(10)
    store(nightly([{"copy": 1, "gemm": 5}] * 5 + [{"copy": 1}] * 2, commits))
    write_runs("head.json", [run_of({"copy": 1, "gemm": 5})])
    table = warpwatch("compare", "stored:main", "head.json").stdout
    assert f"{commits[6][:10]} stands in for it, from 3 commits earlier" in table
    assert f"{commits[4][:10]} stands in for it, from 5 commits earlier" in table


def test_the_latest_release_is_the_one_before_head():
    repo, commits = repository(9)
    store(nightly([1, 1, 1, 2, 2, 2, 3, 3, 3], commits))
    assert "no earlier release" in refusal("stored:release")
    repo.git("tag", "v1", commits[1])
    repo.git("tag", "-a", "-m", "Two", "v2", commits[4])
    assert base_of(compared("stored:release", 2)) == 2
    assert base_of(compared("release", 1, commit=commits[4])) == 1


def test_without_git_a_tag_on_a_run_marks_a_release():
    runs = nightly([1, 2, 3], branch="main")
    runs[1]["tags"] = {"release": "v1"}
    store(runs)
    assert base_of(compared("stored:release", 2)) == 2
    assert base_of(compared("stored:v1", 2)) == 2
    assert base_of(compared("stored:main", 3)) == 3


def test_a_pull_request_is_set_against_its_fork_and_not_against_its_first_push():
    repo, commits = repository(12)
    repo.git("checkout", "-q", "-b", "idea", commits[7])
    first, second = repo.commit(), repo.commit()
    store([*nightly([1] * 8 + [3] * 4, commits), run_of({"copy": 2}, commit=first)])
    assert base_of(compared("stored:main", 2, commit=second, status=1)) == 1


def test_a_commit_that_was_pushed_away_is_no_baseline():
    repo, commits = repository(6)
    dropped = repo.commit(message="Slow")
    repo.git("reset", "-q", "--hard", "HEAD~1")
    repo.commit(message="Fine")
    store(nightly([1] * 6 + [2, 2], [*commits, dropped, fake_hash(0)]))
    assert base_of(compared("stored:main", 1)) == 1
    assert "force push" in refusal(f"stored:{dropped}")
    assert "force push" in refusal(f"stored:{fake_hash(0)}")


def test_a_shallow_clone_names_the_cause():
    repo, commits = repository(6, "full")
    os.chdir(repo.clone("shallow", "--depth=1").path)
    store(nightly([1] * 5, commits))
    assert "--unshallow" in refusal("stored:main")
    assert base_of(compared(f"stored:{commits[4]}", 1)) == 1


def test_another_machines_results_are_no_baseline_unless_asked_for():
    store(nightly([1] * 6))
    assert '"ci"' in refusal(FIRST, machine={"name": "laptop"})
    compared(FIRST, 1, "--machine", "ci", machine={"name": "laptop"})


def test_a_program_is_measured_against_the_store():
    repo, _ = repository(2)
    repo.git("tag", "v1")
    program = BUILD / "tests" / "host-cases"
    warpwatch("run", program, "--launches", "3", "--", "a=3")
    assert json_lines(warpwatch("export").stdout)[0]["tags"] == {"release": "v1"}
    warpwatch("compare", "stored:release", program, "--pairs", "3", "--", "a=3")
    warpwatch("compare", "stored:release", program, "--pairs", "3", "--", "a=4", status=1)


def test_a_store_in_a_tracked_folder_is_no_edit_and_an_edit_is(monkeypatch):
    repo = Repo.create(".", {"kernel.cu": "", ".warpwatch/notes": ""})
    head = repo.git("rev-parse", "HEAD")
    repo.git("checkout", "-q", "--detach")
    monkeypatch.setenv("GITHUB_SHA", head)
    monkeypatch.setenv("GITHUB_REF", "refs/heads/main")
    for edited in (".warpwatch/notes", "kernel.cu"):
        repo.write({edited: "edited"})
        warpwatch("run", BUILD / "tests" / "host-cases", "--launches", "2", "--", "a=3")
    runs = json_lines(warpwatch("export").stdout)
    assert [(run["commit"], run["branch"], run["dirty"]) for run in runs] == [
        (head, "main", False),
        (head, "main", True),
    ]


@pytest.mark.parametrize("in_git", [False, True])
def test_an_ack_stops_a_change_from_failing_and_a_further_one_still_does(in_git):
    commits = repository(30)[1] if in_git else [fake_hash(i) for i in range(30)]
    store(nightly([1] * 15 + [1.1] * 15, commits))
    base, head = f"stored:{commits[5]}", {"commit": commits[29], "date": day(29)}
    compared(base, 1.1, status=1, **head)
    assert "no slowdown" in warpwatch("ack", commits[3], "-m", "why", status=3).stderr
    warpwatch("ack", commits[15], status=3)
    warpwatch("ack", commits[15][:7], "--reason", "bounds checks")
    assert changes()[0]["acknowledged"] == "bounds checks"
    assert compared(base, 1.1, **head)["cases"][0]["acknowledged"] == "bounds checks"
    compared(base, 1.15, status=1, **head)
    compared(f"stored:{commits[20]}", 1.2, status=1, **head)
    compared(base, 1.1, status=1, commit=commits[10], date=day(10))
    warpwatch("ack", "--undo", commits[15])
    assert report("ack", "--list") == {"acks": []}
    compared(base, 1.1, status=1, **head)


def test_acks_add_up_and_do_not_cover_the_same_slowdown_coming_back():
    store(nightly([1] * 10 + [1.1] * 10 + [1.21] * 10 + [1] * 10))
    for commit in (10, 20):
        warpwatch("ack", fake_hash(commit), "--reason", "fine")
    compared(FIRST, 1.21, commit=fake_hash(25), date=day(25))
    compared(f"stored:{fake_hash(35)}", 1.1, status=1, commit=fake_hash(40), date=day(40))


def test_an_ack_can_name_some_cases_only():
    store(nightly([{"copy": x, "gemm": x} for x in [1] * 10 + [1.1] * 10]))
    warpwatch("ack", fake_hash(10), "--filter", "gemm", "--reason", "fine")
    compared(FIRST, {"copy": 1, "gemm": 1.1})
    compared(FIRST, {"copy": 1.1, "gemm": 1.1}, status=1)


def test_compare_accepts_what_it_finds_and_those_acks_travel():
    write_runs("base.json", [run_of({"copy": 1})])
    compared("base.json", 1.5, status=1)
    compared("base.json", 1.5, "--ack", "more precise")
    warpwatch("import", "-", "--store", "other.db", input=warpwatch("export").stdout)
    compared("base.json", 1.5, "--store", "other.db")
    compared("base.json", 2, status=1)
    compared("base.json", 2, "--ack", "more precise still")
    compared("base.json", 2)


def test_an_ack_with_no_commit_excuses_only_the_change_that_it_saw():
    write_runs("base.json", [run_of({"copy": 1})])
    compared("base.json", 2, "--ack", "wanted")
    compared("base.json", 1.2, status=1)
    write_runs("older.json", [run_of({"copy": 0.7})])
    compared("older.json", 1, status=1)


def test_a_saved_comparison_with_the_store_is_judged_again_alike():
    store(nightly([1] * 20))
    live = compared(FIRST, 1.04, "--threshold", "3%", "--out", "saved.json", status=1)
    assert report("compare", "saved.json", status=1)["cases"] == live["cases"]
