"""Cases that could differ between processes: compiled at run time, autotuned, graphs, hot chips."""

from typing import Any

import torch
import triton
import triton.language as tl
import warpwatch


@triton.jit  # type: ignore[untyped-decorator]
def scale_kernel(x, out, n, block: tl.constexpr):  # type: ignore[no-untyped-def]
    at = tl.program_id(0) * block + tl.arange(0, block)
    tl.store(out + at, 2 * tl.load(x + at, mask=at < n), mask=at < n)


# The configurations are so close that the choice goes either way.
tuned_kernel = triton.autotune(
    [triton.Config({"block": block}) for block in (512, 1024, 2048)],
    key=["n"],
    do_bench=lambda call, quantiles: triton.testing.do_bench(call, 1, 2, quantiles=quantiles),
)(scale_kernel)


@warpwatch.benchmark(params={"n": [1 << 14, 1 << 22]})
def compiled(state: warpwatch.State, n: int) -> None:
    def scale(x: Any, out: Any) -> None:
        scale_kernel[(n // 1024,)](x, out, n, 1024)

    state.measure(scale, torch.randn(n, device="cuda"), torch.empty(n, device="cuda"))


@warpwatch.benchmark(params={"n": [1 << 18, 1 << 22]})
def autotuned(state: warpwatch.State, n: int) -> None:
    def scale(x: Any, out: Any) -> None:
        tuned_kernel[lambda config: (n // config["block"],)](x, out, n)

    state.measure(scale, torch.randn(n, device="cuda"), torch.empty(n, device="cuda"))


@warpwatch.benchmark(params={"n": [1 << 12, 1 << 20]})
def graph(state: warpwatch.State, n: int) -> None:
    x = torch.randn(n, device="cuda")
    captured = torch.cuda.CUDAGraph()
    with torch.cuda.graph(captured):
        (x.sin() * x.cos() + x).relu().sum()
    state.measure(captured.replay)


@warpwatch.benchmark(params={"n": [6144]})
def power_capped(state: warpwatch.State, n: int) -> None:
    a, b = (torch.randn(n, n, device="cuda", dtype=torch.float16) for _ in range(2))
    state.measure(lambda: a @ b)


@warpwatch.benchmark(params={"n": [1 << 20]})
def ungated(state: warpwatch.State, n: int) -> None:
    state.measure(lambda x: x * x.abs().max().item(), torch.randn(n, device="cuda"))
