"""Viewers that stall and lose their sockets while the soak runs."""

import json
import random
from contextlib import suppress
from functools import partial

from websockets.exceptions import ConnectionClosed

from roost.client.transport import route
from roost.model.errors import Conflict, Unavailable
from tests.rig.waiting import PATIENCE, until


class Follower:
    """Keeps its own copy of everything from the event socket alone, as a browser does.

    It reads only when told to, so between two calls it is a stalled viewer.
    """

    def __init__(self, roost):
        self.sessions, self.waiting, self.items = {}, {}, {}
        self._roost = roost
        self._socket = self._store = None
        self._seq = 0

    def drop(self):
        """Without a word of goodbye."""
        if self._socket:
            self._socket.close_socket()
        self._socket = None

    def catch_up(self):
        """False if the daemon is away, or the socket was to one that has since died."""
        with suppress(ConnectionClosed, Unavailable):
            self._read_to_the_end()
            return True
        self.drop()
        return False

    def _read_to_the_end(self):
        if self._socket:
            self._socket.send("ping")
        else:
            cursor = self._store and f"{self._store}:{self._seq}"
            self._socket = self._roost.client.socket("events", cursor=cursor).__enter__()
        while (event := json.loads(self._socket.recv(PATIENCE)))["type"] != "caught_up":
            self._apply(event)
        assert event["seq"] == self._seq

    def _apply(self, event):
        """The place moves last, because a kill may cut a fetch short."""
        if "seq" in event:
            assert event["type"] == "snapshot" or event["seq"] == self._seq + 1, "a gap or a repeat"
        match event["type"]:
            case "snapshot":
                self._store = None
                self.sessions = {session["id"]: session for session in event["sessions"]}
                self.waiting = {message["id"]: message for message in event["messages"]}
                self.items = {session: self._fetch(session) for session in self.sessions}
                self._store = f"{event['machine']}:{event['epoch']}"
            case "session":
                self.sessions[event["session"]["id"]] = event["session"]
            case "message":
                self.waiting[event["message"]["id"]] = event["message"]
                if event["message"]["status"] in ("delivered", "cancelled"):
                    del self.waiting[event["message"]["id"]]
            case "item":
                self.items.setdefault(event["session"], {})[event["item"]["position"]] = event["item"]["text"]
            case "transcript":
                self.items[event["session"]] = self._fetch(event["session"])
        self._seq = event.get("seq", self._seq)

    def _fetch(self, session):
        return {item.position: item.text for item in self._roost.items(session)}


class Viewers:
    """Pages that drop their sockets and fall behind, and terminals that are never read."""

    def __init__(self, roost, sessions, seed):
        self._roost, self._sessions, self._dice = roost, sessions, random.Random(seed)
        self._followers = [Follower(roost) for _ in range(3)]
        self._terminals = []

    def disturb(self):
        roll, session = self._dice.random(), self._dice.choice(self._sessions)
        [follower] = self._dice.choices(self._followers, [20, 5, 1])
        if roll < 0.05:
            follower.drop()
        elif roll < 0.25:
            follower.catch_up()
        elif roll < 0.30:
            with suppress(Conflict, Unavailable):
                terminal = self._roost.client.socket(route("sessions", session, "terminal"))
                self._terminals.append(terminal.__enter__())
            if len(self._terminals) > 5:
                self._terminals.pop(0).close_socket()

    def check(self):
        """Once all is at rest, each page has just what the daemon has. The terminals are closed."""
        while self._terminals:
            self._terminals.pop().close_socket()
        roost = self._roost

        def has_converged(follower):
            sessions = {each["id"]: each for each in roost.client.call(list, "GET", "sessions")}
            return follower.catch_up() and follower.sessions == sessions

        chats = {each: {item.position: item.text for item in roost.items(each)} for each in self._sessions}
        for follower in self._followers:
            until(partial(has_converged, follower))
            assert follower.items == chats and not follower.waiting
