"""Starts the demo, and carries out what the keyboard and Roost ask for."""

import asyncio
import codecs
import json
import os
import re
import signal
import socket
import sys
import termios
import tty

from . import commands
from .conversation import Conversation, Line
from .stage import MODELS, MODES, Stage
from .turns import Turns

_KEY = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1bO.|.", re.S)
_UNFINISHED_KEY = re.compile(r"\x1b\[[0-?]*\Z")
_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"


class Agent:
    """The running demo, which takes keys from its terminal and requests from the bridge."""

    def __init__(self, bridge: socket.socket, conversation: Conversation) -> None:
        self.stage = Stage(bridge, conversation)
        self.turns = Turns(self.stage)
        self._bridge = bridge
        self._received = b""
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._typed = ""
        self._pasting = False

    async def run(self) -> None:
        capabilities = ["send", "send_now", "approve", "interrupt", "models", "modes"]
        capabilities += ["commands", "images", "context", "todos", "dialogs", "rewind"]
        self.stage.tell("hello", version=1, pid=os.getpid(), capabilities=capabilities)
        loop = asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGWINCH, self.stage.display.redraw)
        self.stage.open()
        self.stage.set_working(False)
        loop.add_reader(0, self._read_keys)
        loop.add_reader(self._bridge, self._read_requests)
        await self.turns.exit.wait()

    def _read_requests(self) -> None:
        if not (data := self._bridge.recv(1 << 20)):
            asyncio.get_running_loop().remove_reader(self._bridge)
        *lines, self._received = (self._received + data).split(b"\n")
        for request in map(json.loads, lines):
            self.stage.tell("result", request=request["request"], **self._obey(request) or {})

    def _obey(self, request: Line) -> Line | None:
        """Carry out a request. Gives the fields of its result, if that has any."""
        stage = self.stage
        match request["type"]:
            case "send" if stage.approval or (stage.working and not request["now"]):
                return {"error": "The agent is busy", "retry": True}
            case "send":
                if (name := commands.named_in(request["text"])) and name not in commands.descriptions():
                    return {"error": f"The demo has no command /{name}. Type / to see its commands."}
                self.turns.submit(request["text"], request["request"], request.get("images"))
            case "commands":
                listed = commands.descriptions().items()
                return {"commands": [{"name": name, "description": text} for name, text in listed]}
            case "set_model" | "set_mode" | "rewind" if stage.working:
                return {"error": "The agent is busy", "retry": True}
            case "rewind" if request["item"] in stage.conversation.prompts():
                stage.go_back(request["item"])
            case "answer":
                if not stage.answer(request["approval"], request):
                    return {"error": "That approval is no longer open."}
            case "interrupt":
                self.turns.interrupt()
            case "set_model" if request["model"] in MODELS:
                stage.change(model=request["model"])
            case "set_mode" if request["mode"] in MODES:
                stage.change(mode=request["mode"])
            case "replay":
                stage.replay()
            case _:
                return {"error": "The demo cannot do that."}
        return None

    def _read_keys(self) -> None:
        if not (data := os.read(0, 65536)):
            self.turns.exit.set()
        text = self._typed + self._decoder.decode(data)
        end = found.start() if (found := _UNFINISHED_KEY.search(text)) else len(text)
        self._typed = text[end:]
        for key in _KEY.findall(text[:end]):
            self._press(key)
        self.stage.display.draw()

    def _press(self, key: str) -> None:
        stage = self.stage
        if key in (_PASTE_START, _PASTE_END):
            self._pasting = key == _PASTE_START
        elif self._pasting:
            stage.draft += key.replace("\r", "\n") if len(key) == 1 else ""
        elif key in ("\x1b", "\x03") and stage.working:
            self.turns.interrupt()
        elif stage.approval:
            for number, (_, answer) in enumerate(stage.offers(), 1):
                if key == str(number):
                    stage.answer(stage.approval["id"], answer)
        elif key in ("\x03", "\x04") and not stage.draft:
            self.turns.exit.set()
        elif key in ("\r", "\n") and stage.draft.strip():
            text, stage.draft = stage.draft, ""
            self.turns.submit(text)
        elif key in ("\x7f", "\b"):
            stage.draft = stage.draft[:-1]
        elif key in ("\x03", "\x15"):
            stage.draft = ""
        elif key == "\x1b[Z":
            stage.change(mode=next(mode for mode in MODES if mode != stage.mode))
        elif key >= " ":
            stage.draft += key


def main() -> None:
    bridge = socket.socket(socket.AF_UNIX)
    bridge.connect(os.environ["ROOST_BRIDGE_SOCKET"])
    conversation = Conversation(os.environ.get("ROOST_BRIDGE_RESUME"))
    if "--fork" in sys.argv:
        conversation = conversation.fork(before=sys.argv[-1])
    modes = termios.tcgetattr(0)
    tty.setraw(0, termios.TCSANOW)
    sys.stdout.write("\x1b[?2004h")
    try:
        asyncio.run(Agent(bridge, conversation).run())
    finally:
        sys.stdout.write("\x1b[?2004l\r\n")
        termios.tcsetattr(0, termios.TCSADRAIN, modes)
