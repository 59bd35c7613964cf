"""A person with VS Code in front of them and Roost beside it."""

import json
import re
from itertools import count, takewhile

from roost.client.transport import route
from roost.model.ide import PastChat
from tests.rig import scripted_model
from tests.rig.ide import STARTUP
from tests.rig.waiting import until

READ_ONLY_ONCE = """function () {
  const registry = Object.values(this.object ?? this).find((value) => {
    try { return typeof value.knows === "function" && typeof value.as === "function"; } catch {}
  });
  const injector = registry.as("workbench.contributions.kind").instantiationService;
  const id = [...injector._services._entries.keys()].find((each) => `${each}` === "chatWidgetService");
  const { model } = injector.invokeFunction((all) => all.get(id)).lastFocusedWidget.viewModel;
  const { isReadOnly } = model;
  isReadOnly.get = () => new Error().stack.includes("sendRequest") && delete isReadOnly.get;
}"""


def assert_chat_is_true(roost):
    """No call is left running, and a chat's live user messages are those in the model's last request."""
    sessions = [each.id for each in roost.client.sessions(history=True) if each.provider == "vscode"]
    chats = [roost.items(session) for session in sessions]
    assert not [i for chat in chats for i in chat if i.tool and i.tool.status in ("running", "unknown")]
    for request in roost.model.requests[-1:]:
        texts = [text for kind, text in scripted_model.flatten(request) if kind == "user"]
        prompts = [
            wrapped[1] if (wrapped := re.search(r"<userRequest>\n(.*)\n</userRequest>", text, re.S)) else text
            for text in texts
            if not text.startswith("<environment_info>")
        ]
        assert prompts in [[i.text for i in chat if i.kind == "user" and not i.undone] for chat in chats]


class Desk:
    def __init__(self, roost, ide):
        self.roost, self.ide, self.client = roost, ide, roost.client
        self._numbers = count(1)

    @property
    def window(self):
        return self.ide.window

    def sit_down(self):
        """The IDE is open and watched, and the model has heard nothing, whichever scenario came before."""
        if not self.ide.is_open:
            self.ide.open()
            until(lambda: self.roost.run("ide", "add", self.ide.link.address).returncode == 0)
        self.roost.model.log.clear()

    def shown(self, folder=None):
        """The session of the chat that a window shows: the only one that Roost cannot close."""
        cwd = str(folder or self.ide.work)

        def found():
            here = [s for s in self.client.sessions() if s.cwd == cwd and s.state == "idle" and s.models]
            return next((s.id for s in here if "stop" not in s.capabilities), None)

        return until(found, lambda: f"{self.client.sessions()}\n{self.roost.home.log.read_text()}", STARTUP)

    def fresh(self):
        """A new chat, made in the IDE."""
        before = self.shown()
        if self.roost.items(before):
            self.window.click('a[aria-label^="New Chat"]')
            self.roost.wait(before, "ended")
        return self.shown()

    def file(self):
        return self.ide.work / f"file-{next(self._numbers)}"

    def hold(self, session):
        """Start a turn that goes on until the file that this gives exists."""
        self.client.send(session, f"@@hold {(gate := self.file())}")
        self.roost.wait(session, lambda now: now.state == "working" and not now.queue_length)
        self.roost.until(session, lambda: "line-02" in self.streamed(session))
        return gate

    def run_command(self, session):
        """Start a command that runs until the file that this gives exists."""
        began, gate = self.file(), self.file()
        self.client.send(session, f"@@sh touch {began}; until [ -e {gate} ]; do sleep 0.2; done")
        self.roost.answer(session, "allow")
        self.roost.until(session, lambda: began.exists() and self.last_call(session) == "running")
        return gate

    def refuse_next_send(self):
        """Only a chat on a remote agent host is ever read-only, so this makes a local one seem so, once."""
        made = self.window.call("Runtime.evaluate", expression="window", objectGroup="test")["result"]
        listeners = self.window.call("DOMDebugger.getEventListeners", objectId=made["objectId"])["listeners"]
        handler = next(each["handler"] for each in listeners if each["type"] == "unhandledrejection")
        inner = self.window.call("Runtime.getProperties", objectId=handler["objectId"])["internalProperties"]
        scopes = next(each["value"] for each in inner if each["name"] == "[[Scopes]]")
        listed = self.window.call("Runtime.getProperties", objectId=scopes["objectId"])["result"]
        module = next(e["value"] for e in listed if e.get("value", {}).get("description") == "Module")
        done = self.window.call(
            "Runtime.callFunctionOn", objectId=module["objectId"], functionDeclaration=READ_ONLY_ONCE
        )
        assert "exceptionDetails" not in done, done

    def last_call(self, session):
        return self.roost.items(session, "tool")[-1].tool.status

    def streamed(self, session):
        """The live text that a client which joins now is given."""
        with self.client.socket("events") as socket:
            events = takewhile(lambda event: event["type"] != "caught_up", map(json.loads, socket))
            return "".join(e["text"] for e in events if e["type"] == "tail" and e["session"] == session)

    def drained(self, session):
        """Patient, since a window that has just started takes long to load the chat extension."""

        def done():
            now = self.client.session(session)
            return now.state == "idle" and not now.sending and not now.queue_length and now

        return until(done, lambda: self.roost.describe(session), STARTUP)

    def transcript(self, session):
        return [(i.id, i.kind, i.tool.status if i.tool else i.text) for i in self.roost.items(session)]

    def saved(self, text):
        """Wait until VS Code has written this text to disk, as it does every few seconds.

        It stores its list of chats after their files, so a new chat is safe only once it was saved twice.
        """
        files = "data/User/workspaceStorage/*/chatSessions/*.jsonl"
        until(lambda: any(text.encode() in path.read_bytes() for path in self.ide.folder.glob(files)))

    def past(self, session):
        return self.client.call(list[PastChat], "GET", route("sessions", session, "chats"))
