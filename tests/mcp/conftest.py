import pytest

from tests.mcp.agent import Agent


@pytest.fixture
def roost(shared_roost):
    """One daemon for a module. What agents have started is stopped, since their number is limited."""
    yield shared_roost
    for session in shared_roost.client.sessions():
        if session.depth:
            shared_roost.client.stop(session.id)


@pytest.fixture
def agent(roost):
    """The agent of a demo session that asks first."""
    return Agent.hosted(roost)
