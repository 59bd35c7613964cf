from pathlib import Path

import pytest

from tests.contract.further import run, shared_run, start  # noqa: F401
from tests.contract.subjects.test_pi import TestPi


@pytest.fixture(scope="session")
def subject():
    pi = TestPi()
    pi.args = ("-e", str(Path(__file__).with_name("asking_extension.js")))
    return pi
