import os
import signal

import pytest
from harness import has_gpu

pytest_plugins = ["actions", "parca_stand_in"]


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would the programs that the tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not has_gpu():
        pytest.skip("needs a GPU")


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The CI system that runs these tests must not make their runs a pull request's.
    systems = ("GITHUB_", "CI_", "BUILDKITE_", "CIRCLE_", "SYSTEM_PULL", "BUILD_SOURCE")
    names = ("WARPWATCH_STORE", "WARPWATCH_MACHINE", "CHANGE_ID", "BRANCH_NAME", "GIT_COMMIT")
    for name in list(os.environ):
        if name.startswith(systems) or name in names:
            monkeypatch.delenv(name)
