"""A small line-reading program, which tells its state in one of three ways: osc, herdr or screen.

It appends each line that it gets to `received`. `hold FILE` works until the file exists, `ask` opens a
dialog, `ignore` starts no turn, and `crash` exits without a word. With `trap`, it opens a dialog as soon as
text arrives.
"""

import json
import os
import select
import socket
import sys
import time
import tty

how, options = sys.argv[1], sys.argv[2:]
PROMPTS = {"idle": "ready>", "working": "busy...", "blocked": "Sure? [y/n]"}


def tell(state):
    if how == "osc":
        print(f"\x1b]7501;state={state}\x1b\\", end="")
    elif how == "herdr":
        params = {"pane_id": os.environ["HERDR_PANE_ID"], "source": "test", "agent": "test", "state": state}
        with socket.socket(socket.AF_UNIX) as pane:
            pane.connect(os.environ["HERDR_SOCKET_PATH"])
            pane.sendall(
                json.dumps({"id": "1", "method": "pane.report_agent", "params": params}).encode() + b"\n"
            )
            pane.recv(4096)
    print(f"\n{PROMPTS[state]} ", end="", flush=True)


def read_line():
    line = sys.stdin.readline().removesuffix("\n")
    while line.startswith("\x1b[200~") and "\x1b[201~" not in line:
        line += "\n" + sys.stdin.readline().removesuffix("\n")
    line = line.replace("\x1b[200~", "").replace("\x1b[201~", "")
    with open("received", "a") as file:
        print(json.dumps(line), file=file)
    return line


print("arguments:", *options, "\x1b[?2004h" if "paste" in options else "")
if "trap" in options:
    tty.setcbreak(0)
    tell("idle")
    select.select([0], [], [])
    tell("blocked")
    read_line()
tell("idle")
while (line := read_line()) != "crash":
    if line == "ignore":
        continue
    try:
        tell("working")
        while line.startswith("hold ") and not os.path.exists(line[5:]):
            time.sleep(0.02)
    except KeyboardInterrupt:
        pass
    if line == "ask":
        tell("blocked")
        read_line()
    tell("idle")
