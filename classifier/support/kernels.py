"""Compiling hot loops, and running them on every core."""

import math
import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, cast

import numba
import numpy as np

from classifier.support.kernel_cache import KernelCache

CORES = min(os.cpu_count() or 1, 16)
_LEAST_EXPONENT, _LOG_2 = -700.0, math.log(2)
_ROUNDER = 1.5 * 2.0**52  # Adding it leaves the nearest whole number in a float's last bits.

# Numba's own `parallel=True` can abort when two server threads enter it, so kernels share this pool.
_pool = ThreadPoolExecutor(CORES, thread_name_prefix="kernel")


def kernel[Function: Callable[..., Any]](function: Function, fastmath: bool | set[str] = False) -> Function:
    compiled: Any = numba.njit(nogil=True, error_model="numpy", fastmath=fastmath)(function)
    # This is where `cache=True` puts Numba's own.
    compiled._cache = KernelCache(function)  # type: ignore[no-untyped-call]
    return cast(Function, compiled)


def vector_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """For finite values only. Its sums may be reordered, which lets them use vector instructions."""
    return kernel(function, fastmath=True)


@partial(kernel, fastmath={"contract"})
def quick_exp(x: float) -> float:
    """e^x for x ≤ 0, to 1e-13 of itself. Unlike the C library's, it compiles to vector instructions."""
    rounded = max(x, _LEAST_EXPONENT) * (1 / _LOG_2) + _ROUNDER
    y = max(x, _LEAST_EXPONENT) - (rounded - _ROUNDER) * _LOG_2
    square = y * y
    even = 1 + square * (1 / 2 + square * (1 / 24 + square * (1 / 720 + square * (1 / 40320 + square * (1 / 3628800)))))
    odd = 1 + square * (
        1 / 6 + square * (1 / 120 + square * (1 / 5040 + square * (1 / 362880 + square * (1 / 39916800))))
    )
    power_of_two = np.int64(np.float64(rounded).view(np.int64) + 1023 << 52).view(np.float64)
    return float((even + y * odd) * power_of_two) if x > _LEAST_EXPONENT else 0.0


def in_parallel[Item, Output](work: Callable[[Item], Output], items: Iterable[Item]) -> list[Output]:
    """Results in order. Items go a few at a time, so that a long job never queues far ahead of a short one."""
    pending = list(items)
    if len(pending) == 1 or threading.current_thread().name.startswith("kernel"):
        return [*map(work, pending)]
    step = 4 * CORES
    return [done for at in range(0, len(pending), step) for done in _pool.map(work, pending[at : at + step])]


def side_by_side[Item, Output](work: Callable[[Item], Output], items: Iterable[Item]) -> list[Output]:
    """For items that each take long. They get threads of their own, so that no edit waits behind them."""
    pending = list(items)
    if len(pending) <= 1 or threading.current_thread().name.startswith("kernel"):
        return [*map(work, pending)]
    with ThreadPoolExecutor(CORES, thread_name_prefix="kernel-long") as pool:
        return [*pool.map(work, pending)]


def _replace_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(CORES, thread_name_prefix="kernel")


# A forked child inherits the pool but not its threads, and would wait on them for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_replace_pool)
