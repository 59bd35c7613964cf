import json

import pytest

from tests.contract.subject import Subject
from tests.rig import more_agents

pytestmark = [pytest.mark.slow, pytest.mark.more_agents]


class TestVibeAcp(Subject):
    provider = "vibe-acp"
    tool = "bash"
    mode = "ask"
    settings = ".vibe/config.toml"
    command_file = "../home/.vibe/skills/errand/SKILL.md"

    def prepare(self, roost):
        more_agents.vibe(roost)

    def todos(self, *texts):
        paired = zip(texts, ("completed", "in_progress", "pending"), strict=True)
        todos = [{"id": text, "content": text, "status": status} for text, status in paired]
        return f"@@tool todo {json.dumps({'action': 'write', 'todos': todos})} ;; @@say Planned."
