"""Launches that are forks of one that has done a suite's slow imports."""

import json
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from harness import WARPWATCH, warpwatch
from pythons import run, write
from script_libraries import libraries, write_script
from test_run import is_gone, wait_for

SLOW = """
import time

def log(text):
    with open("log", "a") as file:
        file.write(f"{text} ")

log("slow"), time.sleep(0.26)
"""

SUITE = """
import os, sys, time, cupy, warpwatch
from slow import log
{imports}
time.sleep(0.06), log("rest")

@warpwatch.benchmark({settings})
def case(state):
    log("case")
    {body}
    state.measure(int if "host" in {settings!r} else lambda: cupy.kernel(5000))
"""


@pytest.fixture
def env():
    write("slow.py", SLOW)
    return libraries()


def suite(imports="", body="", settings="", name="bench.py"):
    return write(name, SUITE.format(imports=textwrap.dedent(imports), body=body, settings=settings))


def log():
    return Path("log").read_text().strip()


def test_a_suite_is_imported_once_and_each_launch_is_a_process_of_its_own(env):
    body = "seen.append(1); print(os.getpid(), len(seen), file=open('pids', 'a'))"
    result = run(suite("seen = []", body), launches=3, env=env)["case"]
    assert (len(result["launches"]), log()) == (3, "slow rest case case case")
    pids, counts = zip(*map(str.split, Path("pids").read_text().splitlines()), strict=True)
    assert (len(set(pids)), set(counts)) == (3, {"1"})


def test_each_side_of_a_comparison_is_imported_once(env):
    sides = suite(name="old.py"), suite(name="new.py")
    warpwatch("compare", *sides, "--pairs", "4", env=env)
    assert (log().count("slow"), log().count("rest")) == (2, 2)


@pytest.mark.parametrize(
    ("settings", "choice", "imports"), [("host=True", "", 2), ("host=True", "1", 1), ("", "0", 2)]
)
def test_a_case_on_the_host_gets_fresh_interpreters_unless_the_user_chooses(
    env, settings, choice, imports
):
    run(suite(settings=settings), launches=2, env={**env, "WARPWATCH_FORK": choice})
    assert log().count("slow") == imports


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("device = open('/dev/zero')", "/dev/zero is open"),
        ("threading.Thread(target=time.sleep, args=[99], daemon=True).start()", "the thread"),
        ("c.pthread_create(ctypes.byref(ctypes.c_ulong()), None, c.pause, None)", "native thread"),
        ("child = subprocess.Popen(['sleep', '99'])", "a child process"),
        ("folder = tempfile.TemporaryDirectory()", "TemporaryDirectory"),
        ("shared = mmap.mmap(-1, 8)", "shared memory"),
        ("atexit.register(int)", "exit handler"),
    ],
)
def test_what_a_fork_would_share_or_lack_is_made_again_by_each_launch(env, statement, reason):
    imports = f"""
        import atexit, ctypes, mmap, subprocess, tempfile, threading
        c = ctypes.CDLL(None)
        {statement}
        time.sleep(0.2)"""
    words = ("run", suite(imports), "--no-record", "--launches=2", "--verbose")
    assert reason in warpwatch(*words, env=env).stderr
    assert log() == "slow rest case rest case"


def test_a_fork_has_the_suites_own_variables_and_random_numbers(env):
    before = "import os, random, slow, time\nrandom.seed(7)\nos.environ['PYTHONPATH'] = 'own'"
    write("prepares.py", before + "\ntime.sleep(0.25)")
    write("draws.py", "import prepares, random\nfile = open('/dev/zero')\nx = random.random()")
    body = "log((draws.x, os.environ['PYTHONPATH']))"
    Path(suite(body=body)).write_text("import draws" + Path("bench.py").read_text())
    run("bench.py", launches=2, env=env)
    assert log().count("slow") == 1
    assert log().count("(0.32383276483316237, 'own')") == 2


@pytest.mark.parametrize(("choice", "imports"), [("", 2), ("1", 1)])
def test_an_asv_suite_is_forked_only_if_the_user_chooses(env, choice, imports):
    write("asv.conf.json", "{}")
    write("benchmarks/__init__.py", SLOW + "def time_it(): pass")
    results = run(".", launches=2, env={**env, "WARPWATCH_FORK": choice})
    assert (len(results["time_it"]["launches"]), log().count("slow")) == (2, imports)


def test_explaining_regressions_imports_nothing_again(env):
    for name, ns in (("old.py", "5000"), ("new.py", "9000")):
        text = Path(suite(settings="params={'n': [1, 2]}", name=name)).read_text()
        write(name, text.replace("(state)", "(state, n)").replace("5000", ns))
    warpwatch("compare", "old.py", "new.py", "--pairs=2", "--explain", env=env, status=1)
    # Each case is timed four times. Base's profile finds no real GPU, so head's is not tried.
    assert (log().count("slow"), log().count("case")) == (2, 10)


def library(env, name="heavy", text=""):
    start = f"import os, time\nos.system('printf \"{name} \" >>log')\ntime.sleep(0.26)"
    write(f"site-packages/{name}.py", start + text)
    return {**env, "PYTHONPATH": f"{env['PYTHONPATH']}:{Path('site-packages').resolve()}"}


@pytest.mark.parametrize(
    ("imports", "body"), [("device = open('/dev/zero')\nimport heavy", ""), ("", "import heavy")]
)
def test_a_library_that_is_imported_after_the_fork_is_then_imported_before_it(env, imports, body):
    run(suite(imports, body), launches=4, env=library(env))
    assert [log().count(word) for word in ("slow", "heavy", "case")] == [1, 2, 4]


@pytest.mark.parametrize(
    ("before", "within"), [("os.environ['MODE'] = 'x'", ""), ("pass", "\nimport own")]
)
def test_a_library_keeps_its_place_if_that_may_matter_to_it(env, before, within):
    write("own.py", "")
    run(suite(body=f"{before}; import heavy"), launches=3, env=library(env, text=within))
    assert log() == "slow rest" + " case heavy" * 3


def test_a_script_that_imports_within_a_function_is_forked_from_its_second_process(env):
    text = "def main():\n    import heavy\n    do_bench(lambda: kernel(5000))\nmain()"
    run(write_script("bench.py", text), launches=3, env=library(env))
    assert log() == "heavy heavy"


def test_pytorch_counts_the_gpus_without_starting_cuda_in_the_parent(env):
    text = """
import sys, types
def count():
    sys.device = open("/dev/zero")
    return 2
_C = types.SimpleNamespace(_cuda_getDeviceCount=count)
cuda = None
"""
    path = suite(
        "import torch\nlog(torch._C._cuda_getDeviceCount())\ndel sys.modules['torch']",
        "log(torch._C._cuda_getDeviceCount.__name__)",
    )
    run(path, launches=2, env=library(env, "torch", text))
    assert log() == "slow torch 2 rest case count case count"


def test_exit_handlers_run_and_buffers_are_written_in_every_launch(env):
    body = "import atexit; atexit.register(log, 'exit'); print('unended', end='')"
    words = ("run", suite(body=body), "--no-record", "--launches=2", "--verbose")
    assert warpwatch(*words, env=env).stderr.count("unended") == 2
    assert log() == "slow rest case exit case exit"
    run(suite(body="sys.kept = open('kept', 'a'); sys.kept.write('x')"), launches=2, env=env)
    assert Path("kept").read_text() == "xx"


def test_a_fork_that_crashes_or_hangs_costs_its_case_and_shows_its_own_stack(env):
    body = "[int, os.abort, lambda: time.sleep(99), lambda: os._exit(9), int][n](); print('x')"
    text = Path(suite(body=body, settings="params={'n': range(5)}")).read_text()
    write("bench.py", text.replace("(state)", "(state, n)"))
    results = run("bench.py", "--timeout=0.3", env=env, status=2)
    reasons = [results[f"case[n={n}]"].get("reason") for n in range(5)]
    assert (reasons[0], reasons[4], log().count("slow")) == (None, None, 1)
    assert "signal 6" in reasons[1] and "in case" in reasons[1]
    assert "time limit" in reasons[2] and reasons[2].count("most recent call first") == 1
    assert reasons[3] == "the program exited with status 9"


@pytest.mark.parametrize(
    ("statement", "message"),
    [("os.abort()", "signal 6"), ("sys.exit(5)", "status 5"), ("1 / 0", "ZeroDivisionError")],
)
def test_a_failure_after_a_slow_import_is_reported_as_it_happened(env, statement, message):
    assert message in warpwatch("run", suite(statement), env=env, status=3).stderr


def test_a_parent_that_is_killed_is_replaced(env):
    # That ends the launch, at whichever case is open by the time that it is noticed.
    body = "n == 1 and (os.kill(os.getppid(), 9), time.sleep(99))"
    text = Path(suite(body=body, settings="params={'n': range(3)}")).read_text()
    write("bench.py", text.replace("(state)", "(state, n)"))
    results = run("bench.py", launches=2, env=env, status=None)
    assert [len(results[f"case[n={n}]"]["launches"]) for n in (0, 2)] == [2, 2]
    assert log().count("slow") == 2


def test_a_wrapper_lasts_as_long_as_the_launches_within_it(env):
    wrapper = Path(write("python", f'#!/bin/sh\n{sys.executable} "$@"\necho after >>log\n'))
    wrapper.chmod(0o755)
    run(suite(), launches=2, env={**env, "WARPWATCH_PYTHON": str(wrapper.resolve())})
    assert log() == "slow rest case case after"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_no_parent_fork_or_daemon_outlives_the_run(env, how):
    imports = """
        import subprocess
        def hang():
            daemon = subprocess.Popen(["sleep", "99"], start_new_session=True)
            print(os.getpid(), os.getppid(), daemon.pid, file=open("pids", "w"), flush=True)
            time.sleep(99)"""
    path = suite(imports, "open('log').read().count('case') == 2 and hang()")
    words = [WARPWATCH, "run", path, "--no-record"]
    with subprocess.Popen(words, env=env, stdout=subprocess.DEVNULL) as process:
        wait_for(lambda: Path("pids").exists() and Path("pids").read_text())
        process.send_signal(how)
    wait_for(lambda: all(map(is_gone, Path("pids").read_text().split())))


def test_a_script_is_listed_and_launched_from_one_import_and_keeps_its_report(env):
    write("slow.py", "import os, time\nos.system('echo slow >>log')\ntime.sleep(0.26)")
    script = "import slow\nprint('took', do_bench(lambda: kernel(5000)), file=open('out', 'a'))"
    path = write_script("bench.py", "")
    Path(path).write_text("import slow\n" + Path(path).read_text() + script)
    done = warpwatch("run", path, "--no-record", "--launches=3", "--format=json", env=env)
    assert len(json.loads(done.stdout)["results"][0]["launches"]) == 3
    assert (log(), Path("out").read_text()) == ("slow", "took 0.005\n")


def test_a_scripts_imports_are_done_once_though_it_prepares_for_them(env):
    write("lib/late.py", "import os, time\nos.system('echo slow >>log')\ntime.sleep(0.26)")
    text = """
        import os, sys
        sys.path.insert(0, os.path.join(os.path.dirname(__file__), "lib"))
        os.environ["CUDA_VISIBLE_DEVICES"] = "7"
        try:
            import late
        except ImportError:
            late = None
        print("heading", os.getenv("CUDA_VISIBLE_DEVICES"))
        import json
        do_bench(lambda: kernel(5000))
        """
    words = ("run", write_script("bench.py", text), "--no-record", "--launches=2")
    assert "heading 0" in warpwatch(*words, env={**env, "CUDA_VISIBLE_DEVICES": "0"}).stderr
    assert log() == "slow"


def test_a_folder_that_a_scripts_imports_make_is_there_in_every_launch(env):
    write("slow.py", "import os, time\nos.makedirs('results', exist_ok=True)\ntime.sleep(0.26)")
    path = write_script("bench.py", "open('results/a', 'w')\ndo_bench(lambda: kernel(5000))")
    Path(path).write_text("import slow\n" + Path(path).read_text())
    assert len(run(path, launches=2, env=env)["kernel"]["launches"]) == 2
