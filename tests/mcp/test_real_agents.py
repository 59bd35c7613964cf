"""Real Claude Code directs real Codex, which directs a third agent. Only the model is scripted."""

import json

import pytest

from tests.mcp.agent import set_mode

pytestmark = pytest.mark.slow


def call(tool, **arguments):
    """A step of a script. The scripts inside it are for another agent, and are hidden from this one."""
    return f"@@tool {tool} " + json.dumps(arguments).replace("@", r"\u0040").replace(";", r"\u003b")


def test_claude_directs_codex(roost):
    settings = roost.user_home / ".codex/config.toml"
    unguarded = settings.read_text().replace("read-only", "danger-full-access").replace("on-request", "never")
    settings.write_text(
        f'{unguarded}[mcp_servers.roost]\ncommand = "roost"\nargs = ["mcp"]\nstartup_timeout_sec = 90\n'
    )
    servers = {"mcpServers": {"roost": {"command": "roost", "args": ["mcp"]}}}
    env = roost.env | {"MCP_TIMEOUT": "90000"}
    claude = roost.new("claude", "--mcp-config", json.dumps(servers), "--allowedTools", "mcp__roost", env=env)

    def has_tools(session):
        return roost.ask(session, "Hello.") and "start_session" in json.dumps(roost.model.requests[-1])

    def use(tool, **arguments):
        roost.ask(claude, f"{call(f'mcp__roost__{tool}', **arguments)} ;; @@say Called.")
        return roost.items(claude, "tool")[-1].text

    def finish():
        while (reply := json.loads(use("wait_for_session", session=codex)))["outcome"] == "timed_out":
            pass
        return reply

    roost.until(claude, lambda: has_tools(claude))
    assert "has only `ask`" in use("start_session", agent="codex", access="sandbox")
    set_mode(roost, claude, "acceptEdits")
    task = "@@sudo touch made ;; @@say Made it."
    codex = json.loads(use("start_session", agent="codex", prompt=task, access="edit"))["id"]

    # Its own settings would have let it do anything.
    assert "touch made" in finish()["needs_person"]
    child = roost.client.session(codex)
    assert (child.parent, child.modes[0].label) == (claude, "Default (Read Only)")
    assert not (roost.work / "made").exists()
    roost.answer(codex, "allow")
    assert finish()["reply"] == "Made it." and (roost.work / "made").exists()

    # Codex gives its servers neither ROOST_SESSION nor ROOST_HOME.
    roost.until(codex, lambda: has_tools(codex))
    use(
        "send_message", session=codex, text=f"{call('mcp__roost.start_session', agent='demo')} ;; @@say Done."
    )
    roost.answer(codex, "allow")
    assert finish()["reply"] == "Done."
    assert [each.depth for each in roost.client.sessions() if each.parent == codex] == [2]
    set_mode(roost, codex, "workspace")
    assert "access `sandbox`" in use("send_message", session=codex, text="Hello.")
    roost.ask(codex, f"{call('mcp__roost.list_sessions')} ;; @@say Listed.")
    assert '"access":"sandbox"' in roost.items(codex, "tool")[-1].text
