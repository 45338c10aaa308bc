"""The caching allocators of PyTorch and CuPy, whose blocks CUDA does not see."""

import contextlib
import dataclasses
import functools
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from . import _arrays
from ._rotation import device_bytes

POISON_BYTE = 0x7B  # As in src/sdk/worker/checker.cpp.
# A call may free and allocate a few arrays like its result before it allocates that.
LIKE_RESULTS = 3


Event = tuple[int, int]  # An address, and the bytes that were asked for, or 0 if it was freed.


@dataclasses.dataclass
class Use:
    """What one call took from them, in bytes. See warpwatch_pool_use in c_api.h."""

    allocated: int = 0
    kept: int = 0
    peak: int = 0
    is_whole: bool = True  # No event was lost.
    blocks: list[tuple[int, int, bool]] = dataclasses.field(default_factory=list)
    # Each allocates as much as one of the temporaries that were alive at the peak.
    temporaries: list[Callable[[], object]] = dataclasses.field(default_factory=list)

    def add(self, events: Sequence[Event], allocate: Callable[[int], object]) -> None:
        live: dict[int, tuple[int, int]] = {}  # By address: when it was allocated, and its size.
        freed: list[tuple[int, int, int]] = []  # From when, until when, and its size.
        now = peak = peak_time = 0
        for time, (address, size) in enumerate(events):
            if size:
                live[address] = time, size
                now += size
            elif address in live:
                start, old_size = live.pop(address)
                freed.append((start, time, old_size))
                now -= old_size
            if now > peak:
                peak, peak_time = now, time
        self.allocated += sum(size for _, size in events)
        self.kept += now
        self.peak += peak
        sizes = (size for start, end, size in sorted(freed) if start <= peak_time < end)
        self.temporaries += [functools.partial(allocate, size) for size in sizes]


def pooling_torch() -> Any:
    """Its other allocator, cudaMallocAsync, is CUDA's own."""
    torch = sys.modules.get("torch")
    pools = torch and torch.cuda.is_initialized() and torch.cuda.get_allocator_backend() == "native"
    return torch if pools else None


def _torch_blocks(torch: Any) -> Iterator[tuple[int, int, bool]]:
    """Each one's address and size, and whether it is in use. All of a graph's pool is."""
    for segment in torch.cuda.memory_snapshot():
        address = segment["address"]
        is_private = any(segment["segment_pool_id"])
        for block in segment["blocks"] if segment["device"] == torch.cuda.current_device() else ():
            yield address, block["size"], is_private or block["state"] != "inactive"
            address += block["size"]


@contextlib.contextmanager
def _torch_history(torch: Any) -> Iterator[None]:
    """Its peak statistics would do too, but are the caller's, as is a history that is on."""
    if torch._C._cuda_isHistoryEnabled():
        yield
        return
    torch.cuda.memory._record_memory_history(context=None)
    try:
        yield
    finally:
        torch.cuda.memory._record_memory_history(None)


@contextlib.contextmanager
def _watch_torch(torch: Any, use: Use) -> Iterator[None]:
    def history() -> Any:
        """Each call then adds an entry of its own. Sizes are as asked for, and not rounded."""
        return torch.cuda.memory._snapshot()["device_traces"][torch.cuda.current_device()]

    held = {address for address, _, in_use in _torch_blocks(torch) if in_use}
    with _torch_history(torch):
        start = len(history())
        yield
        entries = history()[start:]
    # A history of limited length may have dropped entries.
    use.is_whole = bool(entries) and entries[0]["action"] == "snapshot"
    events = [
        (entry["addr"], entry["size"] if entry["action"] == "alloc" else 0)
        for entry in entries
        if entry["action"] in ("alloc", "free_requested")
    ]
    use.add(events, functools.partial(torch.empty, dtype=torch.uint8, device="cuda"))
    use.blocks += [(at, size, used and at in held) for at, size, used in _torch_blocks(torch)]


@contextlib.contextmanager
def _watch_cupy(cupy: Any, use: Use) -> Iterator[None]:
    events: list[Event] = []

    def allocated(_: object, *, size: int, mem_size: int, mem_ptr: int, **__: object) -> None:
        events.append((mem_ptr, size))
        use.blocks.append((mem_ptr, mem_size, False))

    def freed(_: object, *, mem_ptr: int, **__: object) -> None:
        events.append((mem_ptr, 0))

    steps = {"name": "warpwatch", "malloc_postprocess": allocated, "free_postprocess": freed}
    with type("Hook", (cupy.cuda.MemoryHook,), steps)():
        yield
    use.add(events, cupy.cuda.alloc)


def watch(stack: contextlib.ExitStack, use: Use) -> None:
    """`use` is complete once the stack is closed."""
    if torch := pooling_torch():
        stack.enter_context(_watch_torch(torch, use))
    if cupy := sys.modules.get("cupy"):
        stack.enter_context(_watch_cupy(cupy, use))


def poison_freed(expected: object) -> None:
    """`empty` hands out memory that was just freed, which may hold another call's right result."""
    if torch := pooling_torch():
        device = torch.device("cuda", torch.cuda.current_device())
        torch.cuda.synchronize()
        for address, size, in_use in list(_torch_blocks(torch)):
            if not in_use:
                device_bytes(torch, address, size, device).fill_(POISON_BYTE)
    # Other allocators don't list their free blocks, but give the same ones for the same sizes.
    others = [x for x in _arrays.arrays_in(expected) if not (torch and getattr(x, "is_cuda", 0))]
    likes = [_arrays.library_of(x).empty_like(x) for x in others for _ in range(LIKE_RESULTS)]
    _arrays.rewrite(likes, _arrays.poison)
