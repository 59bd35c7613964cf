import pytest


@pytest.fixture
def claude(shared_roost):
    """A fresh real Claude Code on the module's daemon."""
    shared_roost.model.log.clear()
    session = shared_roost.new("claude")
    yield session
    shared_roost.client.stop(session)


@pytest.fixture
def roost(shared_roost):
    return shared_roost
