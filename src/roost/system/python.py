"""The interpreter for what must outlive an upgrade of the package."""

import os
import sys


def base_interpreter() -> str:
    """The Python behind the virtual environment. An upgrade may delete the environment's own."""
    return os.path.realpath(getattr(sys, "_base_executable", sys.executable))
