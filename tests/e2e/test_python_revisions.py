"""Each revision imports its own code, however the project is installed."""

import json
import sys
import venv
from pathlib import Path

import pytest
from harness import json_lines
from projects import Repo
from pythons import write

BENCH = """
import os, subprocess, sys, warpwatch
import mylib.core

@warpwatch.benchmark(host=True)
def size(state):
    state.metric("own", mylib.core.SIZE, "B", exact=True)
    child = [sys.executable, "-c", "import mylib.core; print(mylib.core.SIZE)"]
    state.metric("child", int(subprocess.check_output(child)), "B", exact=True)
    with open(os.environ["LOG"], "a") as log:
        print(sys.prefix, os.environ["TRITON_CACHE_DIR"], file=log)
"""

# Some editable installs add a folder to sys.path, and others a finder like this.
FINDER = """
import importlib.util, sys

class Finder:
    def find_spec(name, path=None, target=None):
        if name in MAPPING:
            return importlib.util.spec_from_file_location(name, MAPPING[name])

MAPPING = {}
sys.meta_path.insert(0, Finder)
"""


def project(settings=""):
    config = f'[[suite]]\nname = "py"\nprograms = ["bench"]\n{settings}'
    files = {"warpwatch.toml": config, "bench/b.py": BENCH, ".gitignore": ".venv\nbuilt.py\n"}
    repo = Repo.create(files=files | {"src/mylib/__init__.py": "", "src/mylib/core.py": "SIZE = 1"})
    repo.commit({"src/mylib/core.py": "SIZE = 22"})
    # Neither revision has this, so it shows if the checkout is imported.
    repo.write({"src/mylib/core.py": "SIZE = 333"})
    venv.create(repo.path / ".venv", symlinks=True)
    return repo, next(repo.path.glob(".venv/lib/python*/site-packages"))


def environment(repo):
    return {"WARPWATCH_PYTHON": str(repo.path / ".venv/bin/python"), "LOG": str(Path.cwd() / "log")}


def compare(repo, status=1):
    env = environment(repo)
    return repo.json("compare", "HEAD~", "HEAD", "--pairs", "2", env=env, status=status)["cases"]


def test_suites_in_two_checkouts_each_import_their_own():
    repo, site = project()
    (site / "editable.pth").write_text(str(repo.path / "src"))
    old = Path("old").resolve()
    repo.git("worktree", "add", "--detach", old, "HEAD~")
    words = ("compare", old / "bench", "bench", "--pairs", "2")
    cases = repo.json(*words, env={**environment(repo), "TRITON_CACHE_DIR": ""}, status=1)["cases"]
    assert [(case["base"], case["head"]) for case in cases] == [(1, 333)] * 2


def sizes(repo):
    return {case["metric"]: (case["base"], case["head"]) for case in compare(repo)}


@pytest.mark.parametrize("install", ["path", "finder", "copy", "last build"])
def test_each_side_and_its_children_import_their_own_checkout(install):
    repo, packages = project()
    source = repo.path / "src" / "mylib"
    if install == "finder":
        files = {"mylib": str(source / "__init__.py"), "mylib.core": str(source / "core.py")}
        write(packages / "finder.py", FINDER.format(files))
        write(packages / "mylib.pth", "import finder")
    elif install == "copy":
        write(packages / "mylib/__init__.py", "")
        write(packages / "mylib/core.py", "SIZE = 4444")
    else:
        top = repo.path if install == "path" else repo.path / ".git/warpwatch/base/tree"
        write(packages / "mylib.pth", str(top / "src"))
    assert sizes(repo) == {"own": (1, 22), "child": (1, 22)}


def test_a_shell_line_that_sets_the_path_itself_still_imports_its_own_side():
    repo, packages = project()
    write(packages / "mylib.pth", str(repo.path / "src"))
    config = (
        '[[suite]]\nname = "py"\nprograms = ["PYTHONPATH=bench $WARPWATCH_PYTHON size.py {out}"]'
    )
    script = """import json, sys, mylib.core
json.dump([{"name": "size", "unit": "s", "value": mylib.core.SIZE}], open(sys.argv[1], "w"))
"""
    for size in (1, 22):
        repo.commit(
            {"warpwatch.toml": config, "size.py": script, "src/mylib/core.py": f"SIZE = {size}"}
        )
    assert sizes(repo) == {"time": (1, pytest.approx(22))}


@pytest.mark.parametrize("line", ['exec {} -I "$@"', 'PYTHONPATH=/opt exec {} "$@"'])
def test_a_wrapper_that_drops_the_path_still_imports_its_own_side(line):
    wrapper = Path("python").resolve()
    repo, packages = project(f'environment = {{ WARPWATCH_PYTHON = "{wrapper}" }}')
    write(packages / "mylib.pth", str(repo.path / "src"))
    write(wrapper, "#!/bin/sh\n" + line.format(repo.path / ".venv/bin/python")).chmod(0o755)
    assert sizes(repo) == {"own": (1, 22), "child": (1, 22)}


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("{} -I", "with -I"),
        ("PYTHONPATH= {}", "without the PYTHONPATH"),
        ("env -i PYTHONPATH=$PYTHONPATH {}", "without the WARPWATCH_"),
    ],
)
def test_a_script_within_a_script_that_drops_the_path_is_refused_unless_it_is_trusted(line, said):
    result = json.dumps([{"name": "size", "unit": "s", "value": 1}])
    files = {
        "warpwatch.toml": '[[suite]]\nname = "py"\nprograms = ["sh run.sh {out}"]',
        "pyproject.toml": "",
        "run.sh": "sh inner.sh >$1",
        "inner.sh": line.format(sys.executable) + " size.py --token=secret",
        "size.py": f"import time; time.sleep(0.15); print({result!r})",
    }
    repo = Repo.create(files=files)
    repo.commit({"mylib.py": ""})
    words = ("compare", "HEAD~", "HEAD", "--pairs", "2")
    error = repo.warpwatch(*words, status=3).stderr
    assert f"it runs `{sys.executable} size.py` {said}" in error and "secret" not in error
    repo.warpwatch(*words, env={"WARPWATCH_TRUST_IMPORTS": "1"})


def test_each_side_may_have_its_own_interpreter_and_has_its_own_caches():
    repo, _ = project(
        f'build = "{sys.executable} -m venv --without-pip env"\n'
        'environment = { WARPWATCH_PYTHON = "{root}/env/bin/python", PYTHONPATH = "{root}/src" }'
    )
    assert sizes(repo)["own"] == (1, 22)
    homes = [repo.path / ".git" / "warpwatch" / side for side in ("base", "head")]
    assert set(Path("log").read_text().splitlines()) == {
        f"{home}/tree/env {home}/caches/triton_cache_dir" for home in homes
    }


@pytest.mark.parametrize("where", ["checkout", "site-packages"])
def test_a_built_part_that_only_the_installed_copy_has_is_refused(where):
    repo, packages = project()
    built = (repo.path / "src/mylib" if where == "checkout" else packages / "mylib") / "built.py"
    files = {"mylib": str(repo.path / "src/mylib/__init__.py"), "mylib.built": str(built)}
    write(built, "")
    write(packages / "finder.py", FINDER.format(files))
    write(packages / "mylib.pth", "import finder")
    repo.commit({"src/mylib/__init__.py": "import mylib.built"})
    done = repo.warpwatch(
        "run",
        "--commits",
        "HEAD~..HEAD",
        env={"WARPWATCH_PYTHON": str(repo.path / ".venv/bin/python")},
        status=None,
    )
    assert done.returncode != 0
    assert f"this revision has no mylib.built, and {built} is another's" in done.stderr


def test_a_sitecustomize_of_the_users_still_runs(monkeypatch):
    repo, packages = project()
    write(packages / "mylib.pth", str(repo.path / "src"))
    write("own/sitecustomize.py", "import os; os.environ['TRITON_CACHE_DIR'] = 'its own'")
    monkeypatch.setenv("PYTHONPATH", str(Path("own").resolve()))
    assert sizes(repo)["own"] == (1, 22)
    assert Path("log").read_text().endswith("its own\n")


def test_bytecode_of_a_source_with_the_same_size_and_second_is_not_reused():
    # Two quick commits are checked out within a second only by chance, so the build dates them.
    stamp = "touch -d @1700000000.$(tr -dc 0-9 < src/mylib/core.py) src/mylib/core.py"
    repo, packages = project(f'build = "{stamp}"')
    write(packages / "mylib.pth", str(repo.path / "src"))
    repo.commit({"src/mylib/core.py": "SIZE = 55"})
    env = environment(repo) | {"PYTHONDONTWRITEBYTECODE": ""}
    words = ("run", "--commits", "HEAD~2..HEAD", "--launches", "1", "--format", "json")
    runs = json_lines(repo.warpwatch(*words, env=env).stdout)
    assert [[result["value"] for result in run["results"]] for run in runs] == [[22, 22], [55, 55]]


def with_installed_copy(module, installed, own, from_checkout):
    """As after `pip install .`, or of a release."""
    repo, packages = project()
    repo.commit({"bench/b.py": BENCH.replace("mylib.core", module), own: "SIZE = 1"})
    repo.commit({own: "SIZE = 22"})
    write(packages / installed, "SIZE = 4444")
    write(packages / "p-1.dist-info/RECORD", f"{installed},sha256=x,11\n")
    if from_checkout:
        write(packages / "p-1.dist-info/direct_url.json", json.dumps({"url": repo.path.as_uri()}))
    return repo


@pytest.mark.parametrize("from_checkout", [False, True])
@pytest.mark.parametrize("file", ["single.py", "space/inner/__init__.py", "space/plain.py"])
def test_a_lone_module_or_a_namespace_package_is_also_each_sides_own(file, from_checkout):
    module = file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    repo = with_installed_copy(module, file, file, from_checkout)
    assert sizes(repo) == {"own": (1, 22), "child": (1, 22)}


def test_a_copy_of_the_project_that_the_tree_has_elsewhere_is_refused():
    repo = with_installed_copy("other", "other/__init__.py", "lib/other/__init__.py", True)
    done = repo.warpwatch("compare", "HEAD~", "HEAD", env=environment(repo), status=None)
    assert done.returncode != 0 and "this revision has no other" in done.stdout + done.stderr


@pytest.mark.parametrize("source", ["libs/core", "dist/deep-1-py3-none-any.whl", None])
def test_a_plain_install_of_a_package_in_a_deeper_folder_is_each_sides_own(source):
    repo, packages = project()
    own = "libs/core/src/deep/__init__.py"
    files = {"libs/core/pyproject.toml": "", "bench/b.py": BENCH.replace("mylib.core", "deep")}
    repo.commit({**files, own: "SIZE = 1"})
    repo.commit({own: "SIZE = 22"})
    write(packages / "deep/__init__.py", "SIZE = 4444")
    write(packages / "deep-1.dist-info/RECORD", "deep/__init__.py,sha256=x,11\n")
    if source:
        note = json.dumps({"url": (repo.path / source).as_uri()})
        write(packages / "deep-1.dist-info/direct_url.json", note)
    assert sizes(repo) == {"own": (1, 22), "child": (1, 22)}


def test_a_script_does_not_stand_in_for_a_library_of_its_name():
    repo = with_installed_copy("triton", "triton/__init__.py", "triton.py", False)
    assert sizes(repo)["own"] == (4444, 4444)
