import pytest

from tests.contract.run import Run
from tests.contract.subjects.test_codex import TestCodex


@pytest.fixture(scope="module")
def shared_run(shared_roost):
    return Run(shared_roost, TestCodex())


@pytest.fixture
def run(shared_run, request):
    """One real Codex for a module's tests. After a failure the next gets a new one."""
    failures = request.session.testsfailed
    yield shared_run.begin()
    shared_run.finish(keep=request.session.testsfailed == failures)


@pytest.fixture
def start(shared_roost):
    """Starts a Codex for this test alone."""
    own = Run(shared_roost, TestCodex())

    def launch(*args, **fields):
        own.id = shared_roost.new("codex", *args, **fields)
        return own

    yield launch
    own.finish(keep=own.id is None)
