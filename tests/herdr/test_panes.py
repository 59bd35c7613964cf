"""The agents in a Herdr server's panes, as sessions."""

import json
import tempfile
import uuid
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest

from roost.herdr.client import Pane
from roost.providers.base import Unconfirmed
from roost.providers.claude import Claude
from roost.providers.herdr.terminal import PaneTerminal
from tests.rig.herdr_server import HerdrServer
from tests.rig.roost import Roost
from tests.rig.user_terminal import UserTerminal
from tests.rig.waiting import until

RULE = "\x1b[0m\x1b[38;2;136;136;136m" + "─" * 40 + "\x1b[0m"
PICKER = "  Select model\n  ❯ 1. Default\n    2. Opus\n"
SUBMIT = ["ctrl+x", "enter"]


def box(text=""):
    return f"{RULE}\n❯\xa0{text}\x1b[0m\x1b[7m \x1b[0m\n{RULE}\n  ? for shortcuts\n"


@contextmanager
def roost_with_short_home():
    """Herdr's sockets are under HOME, and a socket's path has about 100 bytes."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, Roost(Path(folder)) as roost:
        yield roost


def start_server(roost, name=None):
    folder = roost.user_home / ".config/herdr" / (f"sessions/{name}" if name else "")
    folder.mkdir(parents=True, exist_ok=True)
    return HerdrServer(folder / "herdr.sock")


def listed(roost, native_id):
    return [session for session in roost.client.sessions(history=True) if session.native_id == native_id]


def session_of(roost, native_id):
    return until(
        lambda: [
            each
            for each in listed(roost, native_id)
            if "screen" in each.capabilities and each.state not in ("ended", "disconnected")
        ]
    )[0].id


class Agent:
    """What Claude Code shows and writes in a pane, step by step as a test wants it."""

    def __init__(self, roost, herdr, pane_id):
        self.roost, self.herdr, self.pane_id = roost, herdr, pane_id
        self.draft = ""
        self.begin(str(uuid.uuid4()))

    def begin(self, native_id):
        self.id = native_id
        self.file = self.roost.user_home / f".claude/projects/work/{native_id}.jsonl"
        session = {"source": "herdr:claude", "agent": "claude", "kind": "id", "value": native_id}
        self.herdr.on_input = self.take
        self.set(detected="claude", status="idle", screen=box(), session=session, cwd=str(self.roost.work))

    def set(self, **fields):
        self.herdr.set_pane(self.pane_id, **fields)

    def write(self, role, text, **more):
        content = text if role == "user" else [{"type": "text", "text": text}]
        record = {"type": role, "uuid": str(uuid.uuid4()), "sessionId": self.id, "parentUuid": None}
        record |= {"cwd": str(self.roost.work), "timestamp": datetime.now(UTC).isoformat()}
        record["message"] = {
            "id": record["uuid"],
            "role": role,
            "content": content,
            "stop_reason": "end_turn",
        }
        self.file.parent.mkdir(parents=True, exist_ok=True)
        with self.file.open("a") as file:
            file.write(json.dumps(record | more) + "\n")

    def take(self, pane_id, text, keys):
        self.draft += text
        if keys:
            self.write("user", self.draft)
            self.draft = ""
            self.set(status="working")
        self.set(screen=box(self.draft))

    @property
    def typed(self):
        return self.herdr.panes[self.pane_id].typed


@pytest.fixture(scope="module")
def served():
    with roost_with_short_home() as roost, start_server(roost) as herdr:
        yield roost.start(), herdr


@pytest.fixture
def agent(served):
    agent = Agent(*served, f"w1:{uuid.uuid4().hex[:8]}")
    yield agent
    agent.herdr.close_pane(agent.pane_id)


def test_a_pane_gives_state_inbox_screen_and_chat(agent):
    roost, session = agent.roost, session_of(agent.roost, agent.id)
    assert roost.wait(session, "idle").external
    agent.write("user", "Fix the build")
    agent.set(status="working")
    roost.wait(session, lambda now: now.state == "working" and now.name == "Fix the build")
    agent.set(status="blocked", screen="Allow it?\n")
    until(lambda: (session, "approval") in [(each.session, each.reason) for each in roost.client.inbox()])
    assert roost.cli("screen", session) == "Allow it?"
    assert "no terminal" in roost.refused("attach", session)
    agent.write("assistant", "Fixed.")
    agent.set(status="done")
    assert roost.wait(session, "idle").completed_at
    assert [item.text for item in roost.items(session)] == ["Fix the build", "Fixed."]

    first = agent.id
    agent.begin(str(uuid.uuid4()))  # as /clear does, with no event
    agent.write("user", "Something else")
    roost.until(session, lambda: roost.texts(session, "user") == ["Something else"])
    [past] = listed(roost, first)
    assert past.archived and roost.texts(past.id, "assistant") == ["Fixed."]
    assert [each.id for each in listed(roost, agent.id)] == [session]


def test_messages_wait_for_idle_a_draft_and_a_dialog(agent):
    roost, session = agent.roost, session_of(agent.roost, agent.id)
    agent.set(status="working", screen=box("my draft"))
    roost.wait(session, "working")
    for text in ("first", "second"):
        roost.client.send(session, text)
    agent.set(status="idle")
    roost.wait(session, lambda now: now.hold and "draft" in now.hold.text)
    agent.set(screen=PICKER)
    roost.wait(session, lambda now: now.hold and "dialog" in now.hold.text)
    assert agent.typed == []
    agent.set(screen=box())
    roost.wait(session, lambda now: now.state == "working" and now.queue_length == 1)
    agent.write("assistant", "Done.")
    agent.set(status="idle")
    roost.wait(session, lambda now: now.queue_length == 0)
    assert agent.typed == [("first", []), ("", SUBMIT), ("second", []), ("", SUBMIT)]
    assert roost.texts(session, "user") == ["first", "second"]


@pytest.mark.parametrize("last", ["[Request interrupted by user]", "API Error: 400", None])
def test_escape_or_an_error_in_the_pane_pauses_the_queue(agent, last):
    roost, session = agent.roost, session_of(agent.roost, agent.id)
    agent.write("user", "Fix the build")
    agent.set(status="working")
    roost.wait(session, "working")
    roost.client.send(session, "next")
    if last:
        is_error = last.startswith("API")
        agent.write("assistant" if is_error else "user", last, isApiErrorMessage=is_error)
    agent.set(status="idle")
    now = roost.wait(session, "idle")
    assert now.paused and not now.completed_at and agent.typed == []
    assert bool(now.failure) == (last == "API Error: 400")


def test_a_dialog_that_opens_after_the_paste_gets_no_key(agent):
    roost, session = agent.roost, session_of(agent.roost, agent.id)
    agent.herdr.on_input = lambda *_: agent.set(status="blocked", screen=PICKER)
    roost.client.send(session, "yes\nplease")
    roost.until(session, lambda: roost.client.queue(session)[0].status == "unconfirmed")
    assert agent.typed == [("yes", [])]


def test_a_command_is_not_typed(agent):
    roost, session = agent.roost, session_of(agent.roost, agent.id)
    roost.client.send(session, "\ufeff /clear")
    roost.until(session, lambda: roost.client.queue(session)[0].status == "failed")
    assert agent.typed == []


def test_a_pane_that_names_no_transcript_is_watch_only_and_leaves_nothing(served):
    roost, herdr = served
    herdr.set_pane("w2:p1", detected="amp", status="working")
    [session] = until(lambda: [each for each in roost.client.sessions() if each.provider == "herdr"])
    assert (session.state, session.name, session.capabilities) == ("working", "amp in w2:p1", ["screen"])
    assert "Watch only" in roost.refused("send", session.id, "hello")
    herdr.close_pane("w2:p1")
    until(lambda: not listed(roost, session.native_id))


def test_an_agent_that_is_detected_before_it_names_its_conversation_is_listed_once(served):
    roost, herdr = served
    before = {session.id for session in roost.client.sessions(history=True)}

    def new():
        return [each.id for each in roost.client.sessions(history=True) if each.id not in before]

    herdr.set_pane("w4:p1", detected="claude", status="idle")
    [session] = until(new)
    agent = Agent(roost, herdr, "w4:p1")
    agent.write("user", "Hello")
    agent.set(status="working")
    roost.until(session, lambda: roost.texts(session, "user") == ["Hello"])
    assert new() == [session]
    herdr.close_pane("w4:p1")


def test_a_pane_that_is_attached_to_roost_is_not_listed_twice(served):
    roost, herdr = served
    before = {session.id for session in roost.client.sessions()}
    with UserTerminal(roost, "run", "demo", env=herdr.env()):
        herdr.wait_for_pane(agent="roost", agent_status="idle")
        later = session_of(roost, Agent(roost, herdr, "w3:p1").id)
        new = [each for each in roost.client.sessions() if each.id not in {*before, later}]
        assert [session.provider for session in new] == ["demo"]
    herdr.close_pane("w3:p1")


@pytest.fixture
def roost():
    with roost_with_short_home() as roost:
        yield roost.start()


def test_servers_and_the_daemon_may_come_and_go(roost):
    with start_server(roost, "work") as herdr:
        agent = Agent(roost, herdr, "w1:p2")
        agent.write("user", "one")
        session = session_of(roost, agent.id)
        roost.wait(session, "idle")
    assert "Herdr" in roost.wait(session, "disconnected").limitation
    roost.client.send(session, "two")
    with start_server(roost, "work") as agent.herdr:
        agent.pane_id = "w1:p7"
        agent.begin(agent.id)
        roost.wait(session, lambda now: now.state == "working" and not now.queue_length)
        roost.kill()
        agent.write("assistant", "three")
        agent.set(status="idle")
        roost.start()
        assert roost.wait(session, "idle").completed_at
        assert [item.text for item in roost.items(session)] == ["one", "two", "three"]
        roost.kill()
        agent.herdr.close_pane(agent.pane_id)
        roost.start()
        assert "resume" in roost.wait(session, "ended").capabilities
    assert len(listed(roost, agent.id)) == 1


@pytest.mark.slow
@pytest.mark.parametrize("name", ["claude", "pi"])
def test_a_real_agent_in_a_pane_takes_a_message_whole_and_keeps_its_draft(served, name):
    roost, herdr = served
    native_id = str(uuid.uuid4())
    path = roost.user_home / f".pi/agent/sessions/work/now_{native_id}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    kind, value, option = (
        ("id", native_id, "--session-id") if name == "claude" else ("path", path, "--session")
    )
    keys = {"enter": "\r", "ctrl+x": "\x18"}
    message = (
        "\n".join(f"줄 {number} of a long message, /with ~marks 🙂" for number in range(60))
        + " @@say Got it."
    )

    with UserTerminal(roost, option, str(value), command=["/usr/bin/env", name]) as terminal:

        def type_in(pane_id, text, pressed):
            terminal.type((text and f"\x1b[200~{text}\x1b[201~") + "".join(keys[key] for key in pressed))

        def show(request):
            if request["method"] == "pane.read":
                herdr.panes[name].screen = terminal.styled()

        terminal.wait_for("shortcuts" if name == "claude" else "mock-1")
        terminal.type("my draft")
        terminal.wait_for("my draft")
        herdr.on_input, herdr.intercept = type_in, show
        identity = {"source": f"herdr:{name}", "agent": name, "kind": kind, "value": str(value)}
        herdr.set_pane(name, detected=name, status="idle", session=identity)
        session = session_of(roost, str(value))
        roost.client.send(session, message)
        roost.wait(session, lambda now: now.hold and "draft" in now.hold.text)
        terminal.type("\x15")
        roost.until(session, lambda: roost.texts(session, "assistant") == ["Got it."])
        assert roost.texts(session, "user") == [message] and not roost.client.queue(session)
        assert roost.client.session(session).provider == name
    herdr.intercept = None
    herdr.close_pane(name)


class Stub:
    """A client whose pane shows one screen, or else a box with all that it was given."""

    def __init__(self, screen=None):
        self.screen, self.given = screen, []
        self.now = Pane("p", "t", "idle", "claude", *[None] * 6)
        self.terminal = PaneTerminal(self, self.now, Claude.input_box)

    async def pane(self, pane_id):
        return self.now

    async def read_pane(self, pane_id, ansi):
        return self.screen or box("".join(self.given))

    async def send_input(self, pane_id, text="", keys=()):
        self.given.append(text)


@pytest.mark.parametrize(
    ("screen", "typed"),
    [
        (box(), ""),
        (box("two\n  lines"), "two\nlines"),
        (box("\x1b[7mT\x1b[0m\x1b[2mry this"), ""),
        (box("\x1b[38;2;2;2;2mcoloured"), "coloured"),
        (f"{RULE}\n! ls\n{RULE}\n", "!ls"),
        (f"─── ↑ 50 more ───\n  the end\n{RULE}\n", "\uffffthe end"),  # marked as scrolled
        (PICKER, None),
    ],
)
async def test_the_input_box_is_read_without_its_hint(screen, typed):
    terminal = Stub(screen).terminal
    await terminal.ready()
    assert terminal.composer.draft() == typed


@pytest.mark.parametrize(
    "text", ["a", "a\n\n\n\nb", "x" * 60 + "/path " * 500 + "z", "." * 999, "line\n" * 99 + "end"]
)
async def test_a_message_is_pasted_whole_in_small_pieces(text):
    client = Stub()
    await client.terminal.paste([text])
    assert "".join(client.given) == text and "\n" not in client.given[0]
    assert all(0 < len(piece) <= 500 and piece.count("\n") <= 1 for piece in client.given)
    assert not any(piece.startswith("/") for piece in client.given)


async def test_no_more_is_typed_once_the_pane_has_another_occupant():
    client = Stub()
    client.now = replace(client.now, agent=None)
    with pytest.raises(Unconfirmed, match="another conversation"):
        await client.terminal.paste(["echo one\necho two"])
    assert client.given == ["echo one"]
