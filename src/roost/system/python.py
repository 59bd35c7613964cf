"""The interpreter for what must outlive an upgrade of the package."""

import os
import sys


def base_interpreter() -> str:
    """The one behind the virtual environment, which an upgrade may delete."""
    return os.path.realpath(getattr(sys, "_base_executable", sys.executable))
