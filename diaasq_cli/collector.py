"""Keep Python's cycle collector out of work that makes many objects and no garbage."""

import gc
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
