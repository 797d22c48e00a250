"""Compiling hot loops, and running them on every core."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, cast

import numba

from classifier.support.kernel_cache import KernelCache

CORES = min(os.cpu_count() or 1, 16)
_NEGLIGIBLE = -48.0  # A log weight that vanishes beside the rarest error that may be asked for.

# Numba's own `parallel=True` can abort when two server threads enter it, so kernels share this pool.
_pool = ThreadPoolExecutor(CORES, thread_name_prefix="kernel")


def kernel[Function: Callable[..., Any]](function: Function, fastmath: bool = False) -> Function:
    compiled: Any = numba.njit(nogil=True, error_model="numpy", fastmath=fastmath)(function)
    # This is where `cache=True` puts Numba's own.
    compiled._cache = KernelCache(function)  # type: ignore[no-untyped-call]
    return cast(Function, compiled)


def vector_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """For finite values only. Its sums may be reordered, which lets them use vector instructions."""
    return kernel(function, fastmath=True)


@kernel
def quick_exp(x: float) -> float:
    """e^x for x ≤ 0, to 1e-10 and to 0.1%. Unlike the C library's, it compiles to vector instructions."""
    y = max(x, _NEGLIGIBLE) * (1 / 64)
    y = 1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y * (1 / 120 + y * (1 / 720))))))
    for _ in range(6):
        y *= y
    return y if x > _NEGLIGIBLE else 0.0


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
