import sys
import threading

import pytest
import torch

from diaasq_cli.nn.lanes import in_lanes

CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def restored():
    threads = torch.get_num_threads()
    yield
    torch.set_num_threads(threads)


@pytest.mark.parametrize(
    ("threads", "tasks", "lanes"), [(1, 6, 1), (2, 6, 2), (2, 1, 1), (6, 6, 3), (8, 8, 4), (8, 2, 2)]
)
def test_lanes_run_side_by_side_divide_the_threads_and_keep_the_order(threads, tasks, lanes):
    torch.set_num_threads(threads)
    together = threading.Barrier(lanes, timeout=60)

    def work(task):
        together.wait()
        return task, torch.get_num_threads()

    assert in_lanes(work, range(tasks), CPU) == [(task, threads // lanes) for task in range(tasks)]


def test_an_error_reaches_the_caller_and_leaves_the_process_as_it_was():
    torch.set_num_threads(2)
    interval, alive = sys.getswitchinterval(), threading.active_count()
    with pytest.raises(ZeroDivisionError):
        in_lanes(lambda task: 1 / task, [1, 0, 2], CPU)
    assert (torch.get_num_threads(), threading.active_count()) == (2, alive)
    assert sys.getswitchinterval() == pytest.approx(interval, abs=2e-6)
