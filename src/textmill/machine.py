"""What this machine's processor offers."""

import os
import time
from functools import cache
from pathlib import Path


def usable_cores() -> int:
    """A container or a batch scheduler may allow fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def multiplies_bfloat16() -> bool:
    """Natively; elsewhere it is emulated, slowly."""
    facts = Path("/proc/cpuinfo")
    return facts.exists() and "avx512_bf16" in facts.read_text()


@cache
def core_flops() -> float:
    """One core's float32 operations a second, by the fastest of some small matrix products."""
    import numpy as np
    from threadpoolctl import threadpool_limits

    size, times = 384, []
    matrix = np.ones((size, size), np.float32)
    with threadpool_limits(1):
        for _ in range(20):
            start = time.perf_counter()
            np.matmul(matrix, matrix)
            times.append(time.perf_counter() - start)
    return 2 * size**3 / min(times)
