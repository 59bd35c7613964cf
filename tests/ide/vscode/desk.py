"""A person with VS Code in front of them and Roost beside it."""

import json
from itertools import count, takewhile

from roost.client.transport import route
from roost.model.ide import PastChat
from tests.rig.ide import STARTUP
from tests.rig.waiting import until


class Desk:
    def __init__(self, roost, ide):
        self.roost, self.ide, self.client = roost, ide, roost.client
        self._numbers = count(1)

    @property
    def window(self):
        return self.ide.window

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
        """VS Code writes its chats to disk only every few seconds."""
        files = "data/User/workspaceStorage/*/chatSessions/*.jsonl"
        until(lambda: any(text.encode() in path.read_bytes() for path in self.ide.folder.glob(files)))

    def past(self, session):
        return self.client.call(list[PastChat], "GET", route("sessions", session, "chats"))
