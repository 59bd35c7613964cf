import pytest

from tests.rig import network
from tests.rig.roost import Roost

pytest.register_assert_rewrite(
    *(f"tests.contract.{name}" for name in ("scenarios", "features", "run", "further")),
    *("tests.providers.mutation", "tests.ide.panels", "tests.ide.vscode"),
)


def pytest_configure(config):
    if not hasattr(config, "workerinput"):  # xdist's workers inherit it
        config.stash[_NETWORK] = network.isolate()


def pytest_report_header(config):
    return f"network: {config.stash.get(_NETWORK, 'inherited')}"


_NETWORK = pytest.StashKey[str]()


@pytest.fixture
def stopped_roost(tmp_path):
    """A scratch home, a work folder and a scripted model, with no daemon yet."""
    with Roost(tmp_path) as roost:
        yield roost


@pytest.fixture
def roost(stopped_roost):
    return stopped_roost.start()


@pytest.fixture(scope="module")
def shared_roost(tmp_path_factory):
    """One daemon for a module's tests, which must not stop it or depend on what else it lists."""
    with Roost(tmp_path_factory.mktemp("shared")) as roost:
        yield roost.start()
