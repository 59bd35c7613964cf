"""One agent, shared by a subject's scenarios, and the steps that they have in common."""

import secrets
from contextlib import closing

from roost.client.following import follow
from roost.model import events
from roost.system import daemon
from tests.rig.waiting import PATIENCE


class Run:
    def __init__(self, roost, subject):
        self.roost, self.subject = roost, subject
        self.id = None
        self._position = 0
        self._gates = []
        self._sent = set()
        self.first_env = {}
        """Variables that only the first launch is given, and that a resume or a fork must remember."""

    def begin(self):
        if not daemon.running(self.roost.home):
            self.roost.start()
        if self.id is None:
            env, self._sent = self.roost.env | self.first_env, set()
            self.id = self.roost.new(self.subject.provider, *self.subject.args, env=env, ready=None)
        self.ready()
        self._position = max((item.position for item in self.roost.items(self.id)), default=0)
        return self

    def finish(self, keep):
        self.release()
        if not keep and daemon.running(self.roost.home):
            self.client.stop(self.id)
        self.id = self.id if keep else None

    @property
    def client(self):
        return self.roost.client

    @property
    def session(self):
        return self.client.session(self.id)

    def can(self, capability):
        return capability in self.session.capabilities

    def word(self):
        """A word that nothing else in the conversation contains."""
        return f"w{secrets.token_hex(4)}"

    def until(self, condition):
        return self.roost.until(self.id, condition)

    def wait(self, wanted):
        return self.roost.wait(self.id, wanted)

    def ready(self):
        return self.rest() if self.can("send") else self.wait(lambda now: now.state != "starting")

    def rest(self):
        """Wait until the agent is idle and no message is left."""
        return self.wait(lambda now: now.state == "idle" and not now.sending and not now.queue_length)

    def send(self, message):
        self._sent.add(getattr(message, "text", message))
        return self.client.send(self.id, message)

    def ask(self, text):
        self.send(text)
        return self.rest()

    def items(self, kind=None):
        """Those of this scenario."""
        return [
            item for item in self.client.items(self.id, after=self._position) if kind in (None, item.kind)
        ]

    def text(self, kind):
        return "\n".join(item.text for item in self.items(kind))

    def hold_turn(self):
        """Start a turn that goes on until `release`, and return in the middle of its reply."""
        self._gates.append(gate := self.roost.work / self.word())
        with closing(follow(self.client, PATIENCE)) as stream:
            next(stream)
            self.send(self.subject.hold(gate))
            streamed = ""
            try:
                while self.subject.streams and "line-00" not in streamed:
                    if isinstance(event := next(stream), events.Tail) and event.session == self.id:
                        streamed += event.text
            except TimeoutError:
                raise AssertionError(f"No text streamed. {self.roost.describe(self.id)}") from None
        self.until(lambda: gate.name in self.subject.received(self))
        self.wait("working")

    def release(self):
        while self._gates:
            self._gates.pop().touch()

    def open_approval(self):
        """The name of a file that the agent now asks to make, and the approval."""
        name = self.word()
        self.send(self.subject.guarded(f"touch {name}"))
        approval = self.roost.approval(self.id)
        assert self.session.state == "blocked" and not self.subject.has_run(self, name)
        return name, approval

    def crash_daemon(self, meanwhile=lambda: None):
        pid = self.session.pid
        self.roost.kill()
        meanwhile()
        self.roost.start()
        assert self.session.pid == pid

    def assert_chat_is_true(self):
        """The live user messages are those that the model last got, in order, and no call is left running."""
        items = self.roost.items(self.id)
        assert not [item for item in items if item.tool and item.tool.status in ("running", "unknown")]
        said = [item for item in items if item.kind == "user" and item.parent is None]
        if not said:
            return
        live = [item.text.strip() for item in said if not item.undone and not item.text.startswith("/")]
        shown, received = "\n".join(live), self.subject.received(self)
        texts = {text.strip() for text in (*self._sent, *(item.text for item in said))}
        texts = {
            text for text in texts if not text.startswith("/")
        }  # the model gets what a command stands for
        assert {text: received.count(text) for text in texts} == {text: shown.count(text) for text in texts}
        at = 0
        for text in live:
            at = received.index(text, at) + len(text)

    def assert_received_once(self, *words):
        """The agent and the chat each have these once, in this order."""
        for text in (self.subject.received(self), self.text("user")):
            assert [text.count(word) for word in words] == [1] * len(words), text
            assert sorted(words, key=text.index) == list(words), text
