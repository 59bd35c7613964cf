from contextlib import suppress

import psutil
import pytest

from tests.contract.subject import Subject
from tests.rig import more_agents
from tests.rig.waiting import has_ended, until

pytestmark = [pytest.mark.slow, pytest.mark.more_agents]


class TestClineAcp(Subject):
    provider = "cline-acp"
    tool = "run_commands"
    model = "mock-2"
    settings = ".cline/data/settings/providers.json"
    asks_for_any_command = True
    stalls = counts_usage = False

    def prepare(self, roost):
        more_agents.cline(roost)

    def test_stop_leaves_no_hub_running(self, run):
        run.ask(self.say("Alone."))
        below = psutil.Process(run.session.pid).children(recursive=True)
        run.client.stop(run.id)
        run.id = None
        try:
            until(lambda: all(has_ended(process.pid) for process in below))
        finally:
            for process in below:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        assert not (run.roost.user_home / ".cline/data/logs/hub-daemon.log").exists()
