"""Claude Code's hook: passes the event on standard input to the holder's socket, with the time as `told_at`.

Usage: hook.py SOCKET [wait | status SETTINGS...]. With `wait` it prints the reply, if one comes. With
`status` it is Claude's status line command, and goes on as the user's own, from the first of these files that
has one. It is copied beside each runtime and runs for every line that Claude shows, so it imports little.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import os
import sys
import time


def main() -> None:
    event, role = sys.stdin.buffer.read(), sys.argv[2:3]
    fields = (
        event.replace(b"\n", b" ").lstrip().removeprefix(b"{")
    )  # in JSON a raw newline is only white space
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.connect(sys.argv[1])
        connection.sendall(b'{"told_at":%f,%b\n' % (time.time(), fields))
        while role == ["wait"] and (reply := connection.recv(65536)):
            sys.stdout.buffer.write(reply)
    except OSError:
        pass  # Claude carries on as if there were no hook
    if role == ["status"] and (command := next(filter(None, map(_status_command, sys.argv[3:])), None)):
        reading, writing = os.pipe()
        os.write(writing, event)  # a few kilobytes, which a pipe holds
        os.dup2(reading, 0)
        _signal.signal(_signal.SIGPIPE, _signal.SIG_DFL)  # Python ignores it, and a pipeline needs it to end
        os.execv("/bin/sh", ["sh", "-c", command])
    elif role == ["status"]:
        print("? for shortcuts")  # Claude drops this hint wherever there is a status line


def _status_command(settings: str) -> str | None:
    import json

    try:
        with open(settings, "rb") as file:
            return str(json.load(file)["statusLine"]["command"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


if __name__ == "__main__":
    main()
