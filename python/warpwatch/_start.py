"""What the warpwatch program runs: _start.py KIND WORD... -- ARGUMENT...

It loads the package around it by path. Putting the folder above on sys.path would bring a whole
site-packages into an interpreter that may have another.
"""

import importlib.util
import os
import sys


def load(name: str, file: str) -> None:
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)


def keep_to_revision() -> None:
    """`python -I`, or a wrapper that sets PYTHONPATH, has shut _site/sitecustomize.py out."""
    if not (site := os.environ.get("WARPWATCH_SITE")):
        return
    if site not in (paths := os.environ.get("PYTHONPATH", "").split(os.pathsep)):
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [site, *paths]))
    if not hasattr(sys.modules.get("sitecustomize"), "OwnCode"):
        load("warpwatch_site", os.path.join(site, "sitecustomize.py"))


def load_package() -> None:
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit(f"{sys.executable} is older than Python 3.10; set WARPWATCH_PYTHON to another")
    here = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [entry for entry in sys.path if entry != here]
    keep_to_revision()
    load("warpwatch", os.path.join(here, "__init__.py"))


def main() -> None:
    load_package()
    end = sys.argv.index("--")
    kind, *words = sys.argv[1:end]
    del sys.argv[1 : end + 1]
    importlib.import_module(f"warpwatch._{kind}").main(*words)


if __name__ == "__main__":
    main()
elif __name__ == "__mp_main__":  # In a process that multiprocessing spawns for a worker.
    load_package()
    importlib.import_module("warpwatch._benchmarks").mount_suite()
