import pytest

from tests.contract.further import run, shared_run, start  # noqa: F401
from tests.contract.subjects import test_qwen


@pytest.fixture(scope="module")
def subject(shared_roost):
    (subject := test_qwen.TestQwen()).prepare(shared_roost)
    return subject
