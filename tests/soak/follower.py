"""A viewer that keeps its own copy of everything from the event socket alone, as a browser does."""

import json
from contextlib import suppress

from websockets.exceptions import ConnectionClosed

from roost.model.errors import Unavailable
from tests.rig.waiting import PATIENCE


class Follower:
    """It reads only when told to, so between two calls it is a stalled viewer."""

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
        for _ in range(2):  # the socket may be to a daemon that has since died
            with suppress(ConnectionClosed, Unavailable):
                return self._read_to_the_end()
            self.drop()
        raise AssertionError("The event socket does not stay open")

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
        if "seq" in event:
            assert event["type"] == "snapshot" or event["seq"] == self._seq + 1, "a gap or a repeat"
            self._seq = event["seq"]
        match event["type"]:
            case "snapshot":
                self._store = f"{event['machine']}:{event['epoch']}"
                self.sessions = {session["id"]: session for session in event["sessions"]}
                self.waiting = {message["id"]: message for message in event["messages"]}
                self.items = {session: self._fetch(session) for session in self.sessions}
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

    def _fetch(self, session):
        return {item.position: item.text for item in self._roost.items(session)}
