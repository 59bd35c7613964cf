import os
import time
from contextlib import suppress

import psutil

PATIENCE = int(os.environ.get("TEST_PATIENCE", "90"))  # generous, because tests must pass on a loaded machine


def until(condition, describe=None, timeout=PATIENCE):
    """The first true value of `condition`. On a timeout, `describe` says how things stand."""
    deadline = time.monotonic() + timeout
    pause = 0.02
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Timed out. {describe() if describe else ''}")
        time.sleep(pause)
        pause = min(pause * 1.3, 0.2)
    return value


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True
