"""A bridge agent that passes on to Roost each line written to the named pipe `lines` in its folder."""

import json
import os
import socket

bridge = socket.socket(socket.AF_UNIX)
bridge.connect(os.environ["ROOST_BRIDGE_SOCKET"])


def tell(**line):
    bridge.sendall(json.dumps(line).encode() + b"\n")


tell(type="hello", version=1, pid=os.getpid(), capabilities=["send"])
tell(type="state", state="idle")
with open("lines") as lines:  # a named pipe
    for line in lines:
        tell(**json.loads(line))
