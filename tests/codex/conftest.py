import pytest

from tests.contract.further import run, shared_run, start  # noqa: F401
from tests.contract.subjects.test_codex import TestCodex


@pytest.fixture(scope="session")
def subject():
    return TestCodex()
