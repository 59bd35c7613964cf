"""Real Claude Code and Codex get past a usage limit and a server's error while nobody watches."""

import pytest

from roost.model.continuing import PROMPT
from tests.rig import claude, scripted_model

pytestmark = pytest.mark.slow

NO_RETRIES = [f"--config=model_providers.mock.{kind}_max_retries=0" for kind in ("request", "stream")]


def test_each_finishes_its_turn_once_and_then_its_queue(roost):
    roost.client.request("PATCH", "workspace", {"settings": {"auto_continue": True}})
    subscribed = claude.subscribed(roost.env) | {"CLAUDE_CODE_MAX_RETRIES": "0"}
    failures = {
        roost.new("claude", env=subscribed): "@@limit 15",
        roost.new("claude", env=subscribed): "@@error 529",
        roost.new("codex"): "@@limit 15",
        roost.new("codex", *NO_RETRIES): "@@error 500",
    }
    for session, script in failures.items():
        for text in (f"@@hold {roost.work / 'gate'}", script, f"@@say {session}"):
            roost.client.send(session, text)
    (roost.work / "gate").touch()
    for session, script in failures.items():
        failed = roost.wait(session, lambda now: now.continuation or now.tries)
        if failed.continuation and "limit" in script:
            assert failed.continuation.at > failed.failure.resets_at
    roost.kill()
    roost.start()

    for session, script in failures.items():
        roost.until(session, lambda session=session: session in roost.texts(session, "assistant"))
        request = next(each for each in reversed(roost.model.requests) if f"@@say {session}" in str(each))
        told = "\n".join(text for kind, text in scripted_model.flatten(request) if kind == "user")
        wanted = [script, PROMPT, f"@@say {session}"]
        assert roost.texts(session, "user")[1:] == sorted(wanted, key=told.index) == wanted
        assert [told.count(text) for text in wanted] == [1, 1, 1]
