"""Timing and memory, shared by the benchmarks."""

import time
from pathlib import Path

import numpy as np


def timed(work, *arguments, **options):
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result


def spread(seconds):
    median, tail = np.percentile(seconds, [50, 95]) * 1000
    return f"median {median:.2f} ms, 95th percentile {tail:.2f} ms"


def memory():
    """On Linux, the peak of resident memory and how much of the present is not mapped files."""
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    peak, own = (int(status[name].split()[0]) / 1e6 for name in ("VmHWM", "RssAnon"))
    return f"peak {peak:.2f} GB with mapped files; {own:.2f} GB beside them"
