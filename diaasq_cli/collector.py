"""Keep Python's cycle collector out of work that makes no garbage, and give freed memory back."""

import ctypes
import gc
import platform
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def paused() -> Iterator[None]:
    """For loading only: spaCy's parser leaves large arrays in cycles, so a long run needs the collector."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # this makes the new objects old without walking them
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()


def release() -> None:
    """Return freed blocks to the system. glibc keeps those that lie between live ones until it is asked."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
