"""How the modes of different agents compare, and the rules that need no running agent."""

import time
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from roost.model import directing
from roost.model.directing import Caller, Instruction, NewChild
from roost.model.errors import Forbidden, TooMany
from roost.model.session import Session, Setting
from roost.providers import registry
from roost.sessions.daemon import Daemon
from roost.sessions.directing import permissions
from roost.system.home import Home

STARTED_IN_WORKSPACE = [Setting("default", "Default (Ask for approval)")]


@pytest.fixture(scope="module")
def providers(tmp_path_factory):
    return registry.load(tmp_path_factory.mktemp("providers"))


@pytest.mark.parametrize(
    ("agent", "fields", "as_caller", "as_receiver"),
    [
        ("claude", {"mode": "default"}, "ask", "ask"),
        ("claude", {"mode": "acceptEdits"}, "edit", "edit"),
        ("claude", {"mode": "auto"}, "auto", "auto"),
        ("claude", {"mode": "bypassPermissions"}, "full", "full"),
        ("claude", {"mode": "plan"}, "ask", "full"),
        ("claude", {"mode": "one of a later version"}, "ask", "full"),
        ("claude", {}, "ask", "full"),
        ("claude", {"args": ["--permission-mode", "manual"]}, "ask", "ask"),
        ("claude", {"args": ["--permission-mode", "manual"], "mode": "auto"}, "auto", "auto"),
        ("claude", {"mode": "default", "pending_mode": "auto"}, "ask", "auto"),
        ("claude", {"mode": "auto", "pending_mode": "default"}, "ask", "auto"),
        ("claude", {"pending_mode": "auto"}, "ask", "full"),
        ("claude", {"mode": "default", "args": ["--allowedTools", "Bash"]}, "ask", "full"),
        ("claude", {"mode": "default", "program": "/bin/wrapper"}, "ask", "full"),
        ("claude", {"mode": "default", "external": True}, "ask", "full"),
        ("codex", {"mode": "read-only"}, "ask", "ask"),
        ("codex", {"mode": "default", "modes": STARTED_IN_WORKSPACE}, "sandbox", "sandbox"),
        ("codex", {"mode": "default", "modes": [Setting("default", "Default (Custom)")]}, "ask", "full"),
        ("codex", {"mode": "plan", "modes": STARTED_IN_WORKSPACE}, "ask", "full"),
        ("codex", {"mode": "profile:mine"}, "ask", "full"),
        ("gemini", {"mode": "auto_edit"}, "edit", "edit"),
        ("gemini", {"mode": "yolo"}, "full", "full"),
        ("opencode", {"mode": "plan"}, "ask", "full"),
        ("pi", {"mode": "off"}, "ask", "full"),
        ("shell", {}, "ask", "full"),
        ("removed", {"mode": "default"}, "ask", "full"),
    ],
)
def test_doubt_narrows_a_caller_and_widens_a_receiver(providers, agent, fields, as_caller, as_receiver):
    known = providers.get(agent), Session("1", agent, "m", "/", **fields)
    assert (permissions.least(*known), permissions.most(*known)) == (as_caller, as_receiver)


@pytest.mark.parametrize(
    ("agent", "modes"),
    [
        ("claude", "default acceptEdits acceptEdits auto bypassPermissions"),
        ("codex", "read-only read-only workspace auto-review full-access"),
        ("gemini", "default auto_edit auto_edit auto_edit yolo"),
        ("qwen", "default auto-edit auto-edit auto yolo"),
    ],
)
def test_a_child_gets_its_widest_mode_within_the_access_and_keeps_it_on_a_resume(providers, agent, modes):
    provider = providers[agent]
    assert [permissions.mode_within(provider, access) for access in directing.ACCESS] == modes.split()
    for args in (gate.args.split() for gate in provider.gates.values()):
        assert args and provider.flags.on_resume(args) == args and not provider.flags.may_prompt(args)


@pytest.fixture
async def daemon(tmp_path, monkeypatch):
    """The daemon's parts, with sessions that are only listed, and a start that gives back its request."""

    async def start(request, **lineage):
        return request

    def listed(provider="demo", **fields):
        session = made.roster.blank(made.providers[provider].info, str(tmp_path))
        vars(session).update(fields)
        made.hosts.hosted[session.id] = SimpleNamespace()
        made.roster.adopt(session).publish()
        return Caller("/", session.id, None)

    (home := tmp_path / "roost").mkdir()
    made = Daemon(Home(home))
    monkeypatch.setattr(made.supervisor, "start", start)
    monkeypatch.setattr(made.login, "get", AsyncMock(return_value={}))
    made.listed = listed
    yield made
    made.hosts.hosted.clear()
    await made.close()


async def test_settings_that_a_caller_could_have_written_start_no_other_agent(daemon, tmp_path):
    (tmp_path / "inner").mkdir()
    before = time.time() - 60
    writer = daemon.listed("codex", mode="workspace", created_at=before)
    its_child = daemon.listed("codex", mode="read-only", created_at=before, parent=writer.session, depth=1)
    assert await daemon.director.start(NewChild(writer, "claude"))
    (tmp_path / ".claude/hooks").mkdir(parents=True)
    (tmp_path / ".claude/settings.json").write_text("{}")
    planner = daemon.listed("codex", mode="plan", created_at=before)
    for caller in (writer, its_child, planner):
        with pytest.raises(Forbidden, match=r"\.claude/settings\.json has changed"):
            await daemon.director.start(NewChild(caller, "claude", cwd="inner"))
    later = daemon.listed("codex", mode="workspace", created_at=time.time() + 1)
    for caller in (later, daemon.listed("codex", mode="read-only", created_at=before)):
        request = await daemon.director.start(NewChild(caller, "claude"))
        assert (request.args, request.env) == (["--permission-mode", "manual"], None)


async def test_only_an_agent_that_protects_its_settings_starts_its_own_kind_on_changed_ones(daemon, tmp_path):
    before = time.time() - 60
    for name in ("inner/.codex", ".gemini", ".qwen", ".claude/hooks"):
        (tmp_path / name).mkdir(parents=True)
    for agent, mode in (("codex", "workspace"), ("gemini", "auto_edit"), ("qwen", "auto-edit")):
        caller = daemon.listed(agent, mode=mode, created_at=before)
        with pytest.raises(Forbidden, match=f"{agent} has changed"):
            await daemon.director.start(NewChild(caller, agent, cwd="inner"))
    assert await daemon.director.start(
        NewChild(daemon.listed("claude", mode="acceptEdits", created_at=before), "claude")
    )


async def test_all_agents_together_have_a_limit_and_those_outside_count_as_one(daemon, tmp_path):
    outside = Caller(str(tmp_path))
    for _ in range(directing.CHILDREN):
        daemon.listed(depth=1)
    with pytest.raises(TooMany):
        await daemon.director.start(NewChild(outside, "demo"))
    for number in range(directing.DIRECTED - directing.CHILDREN):
        assert await daemon.director.start(NewChild(daemon.listed(), "claude"))
        daemon.listed(depth=1, parent=f"parent {number}")
    with pytest.raises(TooMany):
        await daemon.director.start(NewChild(daemon.listed(), "claude"))


async def test_a_session_on_another_machine_is_not_directed(daemon):
    far = daemon.listed(machine="f" * 12, mode="ask", state="idle").session
    with pytest.raises(Forbidden, match="own machine"):
        await daemon.director.send(far, Instruction(daemon.listed(mode="auto"), "Hello."))
