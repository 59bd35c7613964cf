"""Claude Code's hook: passes the event on standard input to the holder's socket, with the time as `told_at`.

Usage: hook.py SOCKET [wait]. With `wait` it prints the reply, if one comes. It is copied beside each
runtime and runs once for every line that Claude shows, so it imports next to nothing.
"""

import _socket
import sys
import time


def main() -> None:
    event = sys.stdin.buffer.read().replace(b"\n", b" ")  # in JSON a raw newline is only white space
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.connect(sys.argv[1])
        connection.sendall(b'{"told_at":%f,%b\n' % (time.time(), event.lstrip().removeprefix(b"{")))
        while "wait" in sys.argv[2:] and (reply := connection.recv(65536)):
            sys.stdout.buffer.write(reply)
    except OSError:
        pass  # Claude carries on as if there were no hook


if __name__ == "__main__":
    main()
