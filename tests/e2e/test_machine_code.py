"""`inspect`, `compare --static` and `ci --static`, on what nvcc compiles."""

import json
import random
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
import yaml
from harness import ROOT, execute, warpwatch
from projects import Repo
from pythons import PYTHON

pytestmark = pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")

ARCHITECTURES = ["sm_80", "sm_86", "sm_89", "sm_90a", "sm_100f", "sm_120"]
NVDISASM = next(Path(sys.prefix).glob("lib/*/site-packages/nvidia/*/bin/nvdisasm"), None)
WITH_NVDISASM = {"WARPWATCH_NVDISASM": str(NVDISASM)}
needs_nvdisasm = pytest.mark.skipif(not NVDISASM, reason="needs the wheel of nvdisasm")
BENCHMARK = """import warpwatch
@warpwatch.benchmark(host=True)
def nothing(state):
    state.measure(int)
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The folders base and head, each with k.cu, its PTX, and a cubin for sm_90."""
    top = tmp_path_factory.mktemp("built")
    for side, flag in (("base", "-UEDITED"), ("head", "-DEDITED")):
        (top / side).mkdir()
        source = shutil.copy(ROOT / "tests/programs/resources.cu", top / side / "k.cu")
        execute("nvcc", "-ptx", "-arch=sm_80", "-lineinfo", flag, source, cwd=top / side)
        execute("ptxas", "-arch=sm_90", "-lineinfo", "k.ptx", "-o", "k.cubin", cwd=top / side)
    return top


def values(*paths):
    """By kernel, architecture and metric."""
    run = json.loads(warpwatch("inspect", *paths, "--format", "json").stdout)
    assert all(result["exact"] for result in run["results"])
    return {(r["name"], r["params"]["arch"], r["metric"]): r["value"] for r in run["results"]}


def fatbin(cubin, name, *flags):
    execute("fatbinary", f"--create={name}", f"--image3=kind=elf,sm=90,file={cubin}", *flags)
    return name


def test_resources_are_those_that_ptxas_reports(built):
    report = re.compile(
        r"entry function '(\S+)'.*?(\d+) bytes stack frame, (\d+) bytes spill stores, "
        r"(\d+) bytes spill loads.*?Used (\d+) registers(?:[^\n]*?(\d+) bytes smem)?",
        re.DOTALL,
    )
    metrics = ["local_memory", "spill_stores", "spill_loads", "registers", "shared_memory"]
    expected = {}
    for arch in ARCHITECTURES:
        log = execute("ptxas", "-v", "-arch", arch, built / "head/k.ptx", "-o", f"{arch}.cubin")
        for symbol, *numbers in report.findall(log.stderr):
            name = execute("c++filt", symbol).stdout.strip()
            expected |= {
                (name, arch, m): int(n or 0) for m, n in zip(metrics, numbers, strict=True)
            }
    assert len(expected) == 5 * len(ARCHITECTURES) * len(metrics)
    assert all(expected["mix(float*, int)", arch, "spill_loads"] for arch in ARCHITECTURES)
    assert {key: n for key, n in values(".").items() if key[2] != "code_size"} == expected


def test_spills_are_unknown_and_not_zero_from_a_compiler_that_does_not_mark_them(built):
    version = re.compile(b"(\\x04\\x37\\x04\\0).\\0\\0\\0", re.DOTALL)  # EIATTR_CUDA_API_VERSION
    cubin = (built / "head/k.cubin").read_bytes()
    Path("old.cubin").write_bytes(version.sub(lambda m: m[1] + (124).to_bytes(4, "little"), cubin))
    old, new = values("old.cubin"), values(built / "head/k.cubin")
    assert old.items() < new.items()
    assert {metric for _, _, metric in new.keys() - old.keys()} == {"spill_stores", "spill_loads"}
    text = warpwatch("compare", "--static", built / "base/k.cubin", "old.cubin", status=1).stdout
    assert "local memory 0 →" in text and "spill" not in text


@needs_nvdisasm
def test_the_instruction_mix_is_what_nvdisasm_lists(built):
    kinds = {
        "fp64": r"D(ADD|MUL|FMA|SETP)|F2F.*F64",
        "tensor": r"\w+MMA",
        "local": r"LDL|STL",
        "scalar_load": r"LDG?\.E(?!.*\.(64|128))",
        "vector_load": r"LDG?\.E.*\.(64|128)",
        "shared": r"LDS|STS",
        "atomic": r"ATOM|RED[.G]",
        "barrier": "BAR",
        "special": "MUFU",
        "branch": "BR[AX]",
        "all": "(?!NOP)",
    }
    for arch in ("sm_80", "sm_120"):
        execute("ptxas", "-arch", arch, built / "head/k.ptx", "-o", f"{arch}.cubin")
    for cubin in ("sm_80.cubin", "sm_120.cubin", built / "head/k.cubin"):
        listing = execute(NVDISASM, "-c", cubin).stdout
        opcodes = re.findall(r"/\*[0-9a-f]{4}\*/\s+(?:@\S+ )?([\w.]+)", listing)
        expected = {kind: sum(bool(re.match(p, op)) for op in opcodes) for kind, p in kinds.items()}
        # Against the others alone, this architecture's kernels are listed as added.
        shutil.rmtree("head", ignore_errors=True)
        Path("head").mkdir()
        other = "sm_80.cubin" if cubin != "sm_80.cubin" else "sm_120.cubin"
        for file in (cubin, other):
            shutil.copy(file, "head")
        added = json.loads(warpwatch("compare", "--static", other, "head", "--format=json").stdout)
        mixes = [kernel["head"]["instructions"] for kernel in added["kernels"]]
        assert {kind: sum(mix.get(kind, 0) for mix in mixes) for kind in kinds} == expected
        assert all(expected.values())


def test_every_container_gives_the_same_kernels(built):
    cubin = built / "head/k.cubin"
    files = [fatbin(cubin, "plain.fatbin", "--compress=false")]
    for mode in ("speed", "size"):
        files.append(fatbin(cubin, f"{mode}.fatbin", "--compress-all", f"--compress-mode={mode}"))
        assert Path(files[-1]).stat().st_size < cubin.stat().st_size
    Path("k.s").write_text('.section .nv_fatbin,"a"\n.incbin "size.fatbin"\n.balign 4096\n')
    execute("as", "k.s", "-o", "k.o")
    execute("ld", "-shared", "k.o", "k.o", "-o", "libk.so.1")
    execute("ar", "rc", "libk.a", "k.s", "k.o")
    with zipfile.ZipFile("k-1.0-py3-none-any.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        wheel.writestr("k/__init__.py", "")
        wheel.write("libk.so.1", "k/_C.cpython-312-x86_64-linux-gnu.so")
    for file in (*files, "k.o", "libk.so.1", "libk.a", wheel.filename):
        assert values(file) == values(cubin), file
    assert '"suite":"k/_C"' in warpwatch("inspect", wheel.filename, "--format", "json").stdout


def test_a_triton_cache_gives_the_shared_memory_of_a_launch(built):
    for folder, side, shared in (("A", "base", 8192), ("B", "head", 16384)):
        Path("cache", folder).mkdir(parents=True)
        shutil.copy(built / side / "k.cubin", f"cache/{folder}/k.cubin")
        Path(f"cache/{folder}/k.json").write_text(json.dumps({"num_warps": 4, "shared": shared}))
    rows = warpwatch("inspect", "cache", "--filter", "mix*").stdout.splitlines()[1:]
    assert len(rows) == 2 and "8192 B" in rows[0] and "mix #2" in rows[1] and "16384 B" in rows[1]


def test_damaged_files_are_named_and_the_rest_is_listed(built):
    good = built / "base/k.cubin"
    packed = Path(fatbin(good, "k.fatbin", "--compress-all")).read_bytes()
    for name, content, words in [
        ("half.cubin", good.read_bytes()[:3000], "cut short"),
        ("half.fatbin", packed[:-99], "cut short"),
        ("noise.fatbin", packed[:200] + bytes(len(packed) - 200), "compressed cubin is damaged"),
        ("half.whl", b"PK\3\4 and no more", "cut short"),
        ("empty", b"", "no program"),
    ]:
        Path(name).write_bytes(content)
        error = warpwatch("inspect", name, status=3).stderr
        assert name in error and words in error
    assert "holds no CUDA kernels" in warpwatch("inspect", sys.executable, status=3).stderr
    execute("fatbinary", "--create=ptx.fatbin", f"--image3=kind=ptx,sm=80,file={built}/base/k.ptx")
    assert "only PTX" in warpwatch("inspect", "ptx.fatbin", status=3).stderr

    Path("many").mkdir()
    shutil.copy(good, "many")
    dice = random.Random(1)
    for i in range(200):
        content = bytearray(good.read_bytes())
        for _ in range(20):
            content[dice.randrange(len(content))] = dice.randrange(256)
        Path(f"many/{i}.cubin").write_bytes(content)
    done = warpwatch("inspect", "many", status=2, errors="replace")
    assert "reverse" in done.stdout and "left out many/" in done.stderr


@needs_nvdisasm
def test_a_spill_fails_and_a_double_is_shown_on_its_line(built):
    sides = [built / "base/k.cubin", built / "head/k.cubin"]
    text = warpwatch("compare", "--static", *sides, env=WITH_NVDISASM, status=1).stdout
    assert "More local memory in 1 kernel: 3 changed, 2 the same" in text
    assert re.search(r"scale .*FP64 instructions 0 → 3", text)
    assert re.search(r"-1 +FMUL .* k\.cu:12 .*\*= SCALE(.*\n)+.*\+1 +DMUL .* k\.cu:12", text)

    broken = {"WARPWATCH_NVDISASM": "/bin/false"}
    done = warpwatch("compare", "--static", *sides[::-1], "--format", "json", env=broken)
    report = json.loads(done.stdout)
    verdicts = {(case["id"], case["metric"]): case["verdict"] for case in report["cases"]}
    assert verdicts["mix(float*, int)[arch=sm_90]", "local_memory"] == "improved"
    assert "regressed" not in verdicts.values() and "/bin/false" in report["notes"][0]


def test_revisions_and_pull_requests_are_compared_and_a_spill_can_be_accepted(built, project):
    config = f'[[suite]]\nname = "k"\nbuild = "cp {built}/$(cat side)/k.cubin ."\n'
    project.push({"warpwatch.toml": config + 'programs = ["k.cubin"]\n', "side": "base"})
    github, event = project.github, project.pull({"side": "head"})
    done = project.work.warpwatch("compare", "--static", "main", "HEAD", status=1)
    assert "local memory 0 →" in done.stdout

    project.measure(event, "--static")
    project.post(event, "--static", status=1)
    [comment] = github.said()
    assert "More local memory in 1 kernel" in comment and "FP64 instructions" in comment
    assert github.state(project.head) == "failure"
    project.post(project.comment("/benchmark ack it pays"), "--static")
    assert "accepted: it pays" in github.said()[0] and github.state(project.head) == "success"

    event = project.pull({"side": "none"})
    project.measure(event, "--static", status=3)
    project.post(event, "--static", status=3)
    assert "the build of k" in github.said()[0]
    assert "records no commit" in project.ci(project.push(), "--static").stderr


def test_a_workflow_without_a_gpu_gives_both_halves_the_option(project):
    project.work.warpwatch("init", "--ci", "github", "--no-gpu")
    text = (project.work.path / ".github/workflows/warpwatch-static.yml").read_text()
    jobs = yaml.safe_load(text)["jobs"].values()
    assert {job["runs-on"][0] for job in jobs if isinstance(job["runs-on"], list)} == {
        "ubuntu-latest"
    }
    assert {job["steps"][-1]["with"]["arguments"] for job in jobs} == {"--static"}
    assert "schedule:" not in text and "@" not in re.sub(r"uses: \S+", "", text)


def test_without_a_gpu_init_checks_what_the_projects_own_build_makes(built):
    rule = f"all:\n\tmkdir -p out && cp {built}/$$(cat side)/k.cubin out/\n"
    repo = Repo.create(files={"Makefile": rule, "side": "base"})
    assert "compare --static" in repo.warpwatch("init", "--ci", "github", "--no-gpu").stdout
    repo.commit({})
    repo.commit({"side": "head"})
    done = repo.warpwatch("compare", "--static", "HEAD~", "HEAD", status=1)
    assert "More local memory in 1 kernel: 3 changed, 2 the same" in done.stdout


def test_a_later_init_adds_a_suite_to_measure_and_keeps_the_one_that_is_only_built(built):
    rule = f"all:\n\tmkdir -p out && cp {built}/$$(cat side)/k.cubin out/\n"
    repo = Repo.create(files={"Makefile": rule, "side": "base", "bench.py": BENCHMARK})
    repo.warpwatch("init", "--ci", "github", "--no-gpu")
    assert "`warpwatch init` adds one" in repo.warpwatch("run", status=3).stderr
    assert "added to warpwatch.toml" in repo.warpwatch("init", "--ci", "github").stdout
    assert "set up already" in repo.warpwatch("init").stdout
    repo.commit({})
    repo.commit({"side": "head"})
    run = repo.json("run", "--launches", "1", env=PYTHON)
    assert [result["name"] for result in run["results"]] == ["nothing"]
    done = repo.warpwatch("compare", "--static", "HEAD~", "HEAD", status=1)
    assert "More local memory in 1 kernel: 3 changed, 2 the same" in done.stdout


@pytest.mark.parametrize("linked", [False, True])
def test_an_object_counts_once_whether_or_not_it_is_linked(built, linked):
    rule = f"all:\n\tcp {built}/$$(cat side)/k.cubin k.o\n" + "\tcp k.o libk.so\n" * linked
    repo = Repo.create(files={"Makefile": rule, "side": "base"})
    repo.warpwatch("init", "--ci", "github", "--no-gpu")
    repo.commit({})
    repo.commit({"side": "head"})
    done = repo.warpwatch("compare", "--static", "HEAD~", "HEAD", status=1)
    assert "More local memory in 1 kernel: 3 changed, 2 the same" in done.stdout


def test_a_gpu_runner_also_reports_the_architectures_that_it_lacks(built, project):
    def run_on(capability):
        result = {"name": "k", "metric": "time", "unit": "s", "value": 1}
        machine = {"name": "runner", "gpu": {"name": "Other", "capability": capability}}
        return json.dumps({"warpwatch": 1, "machine": machine, "results": [result]})

    config = f'[[suite]]\nname = "k"\nbuild = "cp {built}/$(cat side)/k.cubin k.so"\n'
    config += 'programs = ["cp run.json {out}"]\n'
    for capability in (80, 90):
        project.push({"warpwatch.toml": config, "side": "base", "run.json": run_on(capability)})
        project.jobs(project.pull({"side": "head"}))
        [comment] = project.github.said()
        assert ("not timed: More local memory in 1 kernel" in comment) == (capability == 80)
