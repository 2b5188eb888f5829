"""Share a CPU among several batches at once, so that one's Python overlaps another's matrix products."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

MOST_LANES = 4
"""More would only wait for the interpreter's lock."""
_SWITCH_SECONDS = 1e-4
"""A lane needs that lock between every two kernels. Python's own interval is longer than most of them."""

Task = TypeVar("Task")
Result = TypeVar("Result")


def _take_threads(count: int) -> None:
    torch.get_num_threads()  # a thread's first call adopts the process's count, and would undo the next line
    torch.set_num_threads(count)


def in_lanes(work: Callable[[Task], Result], tasks: Sequence[Task], device: torch.device) -> list[Result]:
    """`work` on each task, in order. On a CPU the tasks run side by side, and divide torch's threads."""
    threads, interval = torch.get_num_threads(), sys.getswitchinterval()
    lanes = min(threads, len(tasks), MOST_LANES) if device.type == "cpu" else 1
    if lanes <= 1:
        return [work(task) for task in tasks]
    lanes = max(range(2, lanes + 1), key=lambda count: (threads // count * count, count))  # fewest idle
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        with ThreadPoolExecutor(lanes, initializer=_take_threads, initargs=(threads // lanes,)) as pool:
            return list(pool.map(work, tasks))
    finally:
        sys.setswitchinterval(interval)
        torch.set_num_threads(threads)
