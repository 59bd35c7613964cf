import json

import pytest

from tests.contract.subject import Subject
from tests.rig import more_agents

pytestmark = [pytest.mark.slow, pytest.mark.more_agents]


class TestOmpAcp(Subject):
    provider = "omp-acp"
    tool = "bash"
    model, mode = "mock/mock-2", "plan"
    settings = ".omp/agent/config.yml"
    asks_for_any_command = True
    image_size = (320, 240)  # it enlarges a smaller one
    stalls = False
    command_file = ".omp/commands/errand.md"

    def prepare(self, roost):
        more_agents.omp(roost)

    def todos(self, done, doing, waiting):
        steps = [{"op": "init", "list": [{"phase": "Work", "items": [done, doing, waiting]}]}]
        steps.append({"op": "done", "task": done})
        return "".join(f"@@tool todo {json.dumps(step)} ;; " for step in steps) + "@@say Planned."
