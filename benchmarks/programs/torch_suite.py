"""24 PyTorch cases of 2 µs to 1.5 ms, for warpwatch. Run by itself, it uses Triton's do_bench."""

import functools
from collections.abc import Callable
from typing import Any

import torch
import triton
import warpwatch

F = torch.nn.functional
Arguments = tuple[Any, ...]


def normal(*shape: int, dtype: Any = torch.float32) -> Any:
    return torch.randn(shape, device="cuda", dtype=dtype)


def half(*shape: int) -> Any:
    return normal(*shape, dtype=torch.bfloat16)


def mlp(x: Any, up: Any, down: Any) -> Any:
    return x + F.gelu(F.layer_norm(x, x.shape[-1:]) @ up) @ down


def rms_norm(x: Any) -> Any:
    return x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6)


# Each has a function, its sizes, and the arguments for a size.
OPERATIONS: dict[str, tuple[Callable[..., Any], list[int], Callable[[int], Arguments]]] = {
    "add": (torch.add, [1 << 12, 1 << 20, 1 << 26], lambda n: (normal(n), normal(n))),
    "gelu": (F.gelu, [1 << 16, 1 << 24], lambda n: (half(n),)),
    "sum": (torch.sum, [1 << 14, 1 << 25], lambda n: (normal(n),)),
    "softmax": (torch.softmax, [256, 4096], lambda n: (normal(n, n), -1)),
    "layer_norm": (F.layer_norm, [512, 4096], lambda n: (half(n, n), (n,))),
    "rms_norm": (rms_norm, [256, 4096], lambda n: (normal(n, n),)),
    "cumsum": (torch.cumsum, [1 << 20], lambda n: (normal(n), 0)),
    "sort": (torch.sort, [1 << 16, 1 << 22], lambda n: (normal(n),)),
    "transpose": (lambda x: x.t().contiguous(), [2048], lambda n: (normal(n, n),)),
    "product": (torch.mm, [512, 4096, 8192], lambda n: (half(n, n), half(n, n))),
    "attention": (
        F.scaled_dot_product_attention,
        [256, 2048],
        lambda n: tuple(half(4, 16, n, 64) for _ in range(3)),
    ),
    "mlp": (mlp, [256, 2048], lambda n: (half(n, n), half(n, 4 * n), half(4 * n, n))),
}


def measure(name: str, state: warpwatch.State, n: int) -> None:
    function, _, arguments = OPERATIONS[name]
    state.measure(function, *arguments(n))


for name, (function, sizes, arguments) in OPERATIONS.items():
    warpwatch.benchmark(name=name, params={"n": sizes})(functools.partial(measure, name))
    for n in sizes if __name__ == "__main__" else ():
        print(name, n, triton.testing.do_bench(functools.partial(function, *arguments(n))))
