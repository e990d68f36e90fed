"""What a step costs: seconds, and the peak memory of a process in gigabytes. For Linux."""

import re
import time
from collections.abc import Callable
from pathlib import Path

Costs = dict[str, tuple[float, float]]


def cost(work: Callable[[], object]) -> tuple[float, float]:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started, peak_gigabytes()


def peak_gigabytes(process: int | str = "self") -> float:
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) * 1024 / 10**9
