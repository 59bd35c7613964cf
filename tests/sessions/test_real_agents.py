"""Real agents: frozen, kept in another folder, and told by their own arguments to resume."""

import json
import shutil
from pathlib import Path

import pytest

from roost.model.requests import Launch, NewMessage
from tests.opencode.rig import calm
from tests.rig.waiting import until
from tests.sessions.support import files_holding, real_program, upload

pytestmark = pytest.mark.slow

AGENTS = {  # how it is told to resume, the variable for its folder, and that folder's usual place
    "claude": (["--resume"], "CLAUDE_CONFIG_DIR", ".claude"),
    "codex": (["resume"], "CODEX_HOME", ".codex"),
    "pi": (["--session"], "PI_CODING_AGENT_DIR", ".pi/agent"),
    "opencode": (["--session"], None, None),
    "gemini": (["--resume"], None, None),
}


def moved_home(roost, variable, usual):
    if variable is None:
        return roost.env
    elsewhere = shutil.move(roost.user_home / usual, roost.folder / "elsewhere")
    shutil.copy(roost.user_home / ".claude.json", elsewhere)
    return roost.env | {variable: str(elsewhere)}


@pytest.mark.parametrize("provider", AGENTS)
def test_a_conversation_outlasts_a_freeze_and_every_way_of_resuming_it(stopped_roost, provider):
    roost, (resume, *home) = stopped_roost, AGENTS[provider]
    calm(roost)
    env = moved_home(roost, *home)
    roost.start()
    earlier = roost.new(provider, env=env, name="Fix the login")
    file = upload(roost, earlier)
    first = roost.ask(earlier, NewMessage("the walrus plan", attachments=[file]))

    (program := real_program(first.pid)).suspend()
    assert f"kill -CONT {program.pid}" in roost.wait(earlier, "unknown").label
    roost.client.send(earlier, "@@say Thawed.")
    assert [message.status for message in roost.client.queue(earlier)] == ["queued"]
    program.resume()
    roost.wait(earlier, lambda now: now.last_line == "Thawed." and now.state == "idle")
    roost.client.request("PATCH", f"sessions/{earlier}/marks", {"draft": "half a thought"})
    said = roost.texts(earlier, "user")
    roost.client.stop(earlier)

    tab = roost.new(provider, *resume, first.native_id, env=env)
    assert roost.wait(tab, lambda now: now.aliases).name == "Fix the login"
    assert roost.ask(earlier, "@@say Again.").id == tab
    assert roost.texts(earlier, "user") == [*said, "@@say Again."] and Path(file.path).exists()
    assert json.loads(roost.client.request("PATCH", f"sessions/{tab}/marks", {}))["draft"] == "half a thought"
    assert [session.id for session in roost.client.sessions(history=True)] == [tab]

    if env != roost.env:
        roost.client.stop(tab)
        roost.client.resume(tab, Launch(roost.env))
        assert roost.ask(tab, "@@say Back.").native_id == first.native_id
        assert "the walrus plan" in roost.model.conversation()
        fork = roost.client.fork(tab, Launch(roost.env)).id
        roost.ask(fork, "@@say Forked.")
        assert "the walrus plan" in roost.model.conversation()
        roost.client.stop(tab)
        roost.client.delete(tab)
        assert Path(file.path).exists()  # the fork has that message too


def test_claude_goes_back_to_what_clear_left_and_deleting_that_leaves_no_text(roost):
    def clear():
        before = roost.client.session(tab).native_id
        roost.client.send(tab, "/clear")
        roost.wait(tab, lambda now: now.native_id != before)
        roost.rest(tab)

    earlier = roost.new("claude", name="Fix the login")
    first = roost.ask(earlier, "the walrus plan @@say Noted, walrus.").native_id
    roost.client.stop(earlier)
    tab = roost.new("claude", "--continue")
    roost.wait(earlier, lambda now: now.id == tab)
    clear()
    assert (
        roost.client.session(earlier).id == earlier and roost.client.session(earlier).name == "Fix the login"
    )

    roost.client.send(tab, f"/resume {first}")
    roost.wait(earlier, lambda now: now.id == tab)
    roost.ask(tab, "more about the walrus")
    assert roost.texts(earlier, "assistant")[0] == "Noted, walrus."
    clear()
    roost.ask(tab, "@@say Otter.")
    roost.client.delete(earlier)

    def holding():  # the running terminal's own scrollback is not Roost's to clear
        return [name for name in files_holding(roost.home.path, "walrus") if not name.endswith("/screen")]

    until(lambda: not holding(), holding)


def test_the_key_of_a_pi_and_its_fork_is_in_no_file_but_one(roost):
    session = roost.new("pi", "--model", "mock/mock-1", "--api-key", "DUMMY123")
    roost.ask(session, "@@say Hello.")
    fork = roost.client.fork(session, Launch(roost.env)).id
    roost.ask(fork, "@@say Forked.")
    assert "DUMMY123" not in roost.cli("ls", "--json")
    assert files_holding(roost.home.path, "DUMMY123") == ["secret-arguments"]
