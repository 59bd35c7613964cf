import threading

import pytest

from roost.herdr import Reporter
from tests.rig.herdr_server import HerdrServer


@pytest.fixture
def herdr():
    with HerdrServer() as server:
        yield server


@pytest.fixture
def options(herdr, tmp_path):
    # The long timeout keeps a loaded machine from causing retries.
    return {"source": "roost", "env": herdr.env(), "state_dir": tmp_path / "marks", "timeout": 60}


@pytest.fixture
def start(options):
    reporters = []

    def start(**changes):
        reporters.append(Reporter("roost", **options | changes))
        return reporters[-1]

    yield start
    for reporter in reporters:
        reporter.close()


@pytest.fixture
def hold(herdr):
    """Keep the next request of a method from being applied. Gives the events (arrived, let_go)."""
    arrived, let_go = threading.Event(), threading.Event()

    def hold(method):
        def intercept(request):
            if request["method"] == method and not arrived.is_set():
                arrived.set()
                let_go.wait(60)

        herdr.intercept = intercept
        return arrived, let_go

    yield hold
    let_go.set()
