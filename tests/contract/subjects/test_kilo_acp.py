import pytest

from tests.contract.adapter import AlsoRead
from tests.contract.subject import Subject
from tests.contract.subjects import test_opencode_acp as opencode
from tests.rig import more_agents

pytestmark = [pytest.mark.slow, pytest.mark.more_agents]


class TestKiloAcp(AlsoRead, Subject):
    provider = "kilo-acp"
    tool = "bash"
    model, mode = "mock/mock-2", "plan"
    settings = ".config/kilo/kilo.json"
    stalls = False
    built_in_command, command_file = "init", ".kilo/commands/errand.md"

    def prepare(self, roost):
        more_agents.kilo(roost)
        more_agents.spare_install(roost.work / ".kilo")

    todos = opencode.TestOpenCodeAcp.todos
