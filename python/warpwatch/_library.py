"""libwarpwatch.so, as include/warpwatch/c_api.h declares it."""

import ctypes
import functools
import os
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from ._cupti import offer_cupti

ABI = 4
INTERRUPTED, WRONG = -2, -3
CLOCK_OURS, CLOCK_REPORTED, CLOCK_FOREIGN = range(3)
OUTPUTS_POISONED, OUTPUTS_AS_DECLARED, OUTPUTS_AS_LEFT = range(3)
PROFILER_NONE, PROFILER_IDLE, PROFILER_RECORDING = range(3)


class Call(ctypes.Structure):
    _fields_ = (
        ("state", c_void_p),
        ("index", c_size_t),
        ("copy", c_size_t),
        ("times", c_size_t),
        ("seconds", c_double),
        ("variation", c_int),
        ("outputs", c_int),
        ("results", c_size_t),
        ("temporaries", c_size_t),
        ("done", c_int),
    )


Step = ctypes.CFUNCTYPE(None, POINTER(Call))


class Case(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("params", POINTER(c_char_p)),
        ("host", c_int),
        ("timer", c_char_p),
        ("cache", c_char_p),
        ("timeout", c_double),
        ("open_timeout", c_double),
        ("version", c_char_p),
        ("catalog", POINTER(c_char_p)),
        ("baseline", c_char_p),
        ("accepts", c_char_p),
    )


class Body(ctypes.Structure):
    _fields_ = (
        ("prepare", Step),
        ("body", Step),
        ("reset", Step),
        ("stage", Step),
        ("check", Step),
        ("keep", Step),
        ("begin_watch", Step),
        ("end_watch", Step),
        ("clock", c_int),
    )


class Block(ctypes.Structure):
    _fields_ = (("address", c_void_p), ("bytes", c_size_t), ("held", c_int))


# What each function returns, and then what it takes.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "error": (c_char_p,),
    "serve": (c_int, c_char_p, c_char_p, POINTER(Case), c_size_t, Step),
    "connect": (c_int, c_char_p, POINTER(c_char_p)),
    "reach": (c_int, POINTER(Case), c_size_t, Step, POINTER(c_char_p)),
    "time": (c_int, POINTER(Case), c_size_t, Step, c_int, c_int, c_int, c_int, POINTER(c_char_p)),
    "find_gpu": (c_int, c_int),
    "stop": (None, c_void_p, c_int, c_char_p),
    "wrong": (None, c_void_p, c_char_p),
    "pool_use": (c_int, c_void_p, c_size_t, c_size_t, c_double, POINTER(Block), c_size_t),
    "stream": (c_void_p, c_void_p),
    "buffer": (c_int, c_void_p, c_size_t),
    "address": (c_int, c_void_p, c_size_t, c_size_t, POINTER(c_void_p)),
    "flops": (c_int, c_void_p, c_double, c_char_p),
    "bytes": (c_int, c_void_p, c_double),
    "metric": (c_int, c_void_p, c_char_p, c_double, c_char_p, c_char_p, c_int),
    "measure": (c_int, c_void_p, POINTER(Body)),
    "sweep": (c_int, c_void_p, Step, Step),
    "impl": (c_int, c_void_p, POINTER(c_char_p)),
    "device_seconds": (c_int, c_void_p, Step, POINTER(c_double)),
    "interval": (c_int, POINTER(c_double), c_size_t, POINTER(c_double), POINTER(c_double)),
    "host_reverses": (c_int, c_double, c_double, c_double, c_double),
    "format": (c_char_p, c_double, c_char_p),
    "base_unit": (c_char_p, c_char_p),
}


@functools.cache
def library() -> ctypes.CDLL:
    path = os.environ.get("WARPWATCH_LIBRARY") or Path(__file__).with_name("libwarpwatch.so")
    offer_cupti()
    loaded = ctypes.CDLL(str(path))
    if loaded.warpwatch_abi() != ABI:
        raise ImportError(f"{path} belongs to another version of warpwatch")
    for name, (returns, *takes) in SIGNATURES.items():
        function = getattr(loaded, f"warpwatch_{name}")
        function.restype, function.argtypes = returns, takes
    return loaded


def c_text(text: str | None) -> bytes | None:
    return None if text is None else text.replace("\0", "\\0").encode(errors="backslashreplace")
