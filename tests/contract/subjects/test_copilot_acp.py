import pytest

from tests.contract.adapter import AlsoRead
from tests.contract.subject import Subject
from tests.rig import more_agents

pytestmark = [pytest.mark.slow, pytest.mark.more_agents]


class TestCopilotAcp(AlsoRead, Subject):
    provider = "copilot-acp"
    tool = "bash"
    mode = "https://agentclientprotocol.com/protocol/session-modes#plan"
    asks_for_any_command = True
    stalls = False
    command_file = ".github/skills/errand/SKILL.md"
    context_used = range(5_000, 50_000)  # its own estimate, which counts its instructions and tools

    def prepare(self, roost):
        more_agents.copilot(roost)
