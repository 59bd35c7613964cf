"""A conversation of the real Copilot CLI, between its own command and `copilot-acp`."""

import subprocess

import pytest

from roost.client import history as past
from roost.model.history import Filter
from roost.model.requests import Launch
from tests.rig import more_agents
from tests.rig.waiting import PATIENCE, until

pytestmark = [pytest.mark.slow, pytest.mark.more_agents]


def test_it_is_found_resumed_and_then_still_listed_and_counted_once(roost):
    def outside(*args):
        options = {"env": roost.env, "cwd": roost.work, "timeout": 3 * PATIENCE, "capture_output": True}
        subprocess.run(["copilot", *args], check=True, stdin=subprocess.DEVNULL, **options)

    more_agents.copilot(roost)
    outside("-p", "@@say One.")
    [session] = until(lambda: past.history(roost.client, Filter(provider="copilot-acp")).sessions)
    roost.wait(session.id, lambda now: now.last_line == "One.")
    roost.client.resume(session.id, Launch(env=roost.env))
    roost.ask(session.id, "@@say Two.")
    assert "@@say One." in roost.model.conversation()
    roost.client.stop(session.id)
    outside(f"--resume={session.native_id}", "-p", "@@say Three.")
    session = roost.wait(session.id, lambda now: now.last_line == "Three.")
    assert roost.texts(session.id, "assistant") == ["One.", "Two.", "Three."]
    assert len(roost.texts(session.id, "user")) == 3 and session.usage.output_tokens == 3 * 42
    assert [each.id for each in roost.client.sessions(history=True)] == [session.id]
