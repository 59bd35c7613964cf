import pytest

from tests.terminal.support import Host


@pytest.fixture
async def host(tmp_path):
    host = Host(tmp_path)
    yield host
    await host.close()
