"""Keys with a deadline, on the terminal socket."""

import json

from roost.client.transport import route
from tests.rig.waiting import PATIENCE


def control(socket, kind):
    while True:
        if isinstance(frame := socket.recv(PATIENCE), str) and (message := json.loads(frame))["type"] == kind:
            return message


def test_keys_past_their_deadline_are_not_typed(roost):
    session = roost.new("shell", "cat", ready="unknown")
    with roost.client.socket(route("sessions", session, "terminal"), clock=True) as socket:
        now = control(socket, "clock")["clock"]
        for text, until in [("timely ", now + 600), ("late ", now - 1)]:
            socket.send(json.dumps({"type": "keys", "text": text, "until": until}))
        assert control(socket, "receipt")["clock"] >= now
        control(socket, "late")
    roost.type(session, "end")
    roost.wait_for_screen(session, "timely end")
