import pytest

from tests.contract.further import run, shared_run  # noqa: F401
from tests.contract.subject import Subject


@pytest.fixture(scope="session")
def subject():
    subject = Subject()
    subject.provider = "gemini"
    return subject
