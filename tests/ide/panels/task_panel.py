"""Roo Code or Cline in the test IDE: the real one, which is recorded, or a stand-in that replays that."""

import json
import os
import threading
import uuid

from tests.ide.panels import recording
from tests.ide.panels.bench import KEY
from tests.rig.ide_extension import Panel
from tests.rig.waiting import until

LOADED = {"meanwhile": "the panel is loaded"}


def only(fields, *names):
    return {name: fields[name] for name in names if fields.get(name) is not None}


def tool(name, **arguments):
    return f"@@tool {name} {json.dumps(arguments, ensure_ascii=False)}"


def messages_of(state):
    """Without the accounts of requests, which Roost does not read."""
    names = ("ts", "type", "ask", "say", "partial", "isAnswered", "seq")
    return [
        only(each, *names, *["text"] * (each.get("say") != "api_req_started"))
        for each in state["clineMessages"]
    ]


class TaskPanel(Panel):
    """A subclass says how its extension is set up, what its messages are, and what tools it has."""

    provider: str
    counter: str
    """The field of a state that must never go down while the panel lives."""

    def __init__(self, ide):
        self._playing = threading.RLock()
        self._records, self._offset, self._tasks = [], 0, {}
        self.state = self.empty
        super().__init__(ide)
        if self.built:
            self.configure()

    def begin(self, scenario):
        """The panel is open and empty."""
        self.open()
        self._name, self._tasks = f"{self.provider}/{scenario}.jsonl", {}
        if self.built:
            until(lambda: self.state is not self.empty, self.ide.window.describe)
            self._records = [{"state": self.state | dict.fromkeys(only(self.state, "taskHistory"), ())}]
        else:
            self._placeholders = self._places() | {"<task>": uuid.uuid4().hex}
            with self._playing:
                self._records = recording.read(recording.FOLDER / self._name, self._placeholders)
                self._offset = self.state[self.counter] + 1
                self._play()

    def end(self, *, has_passed):
        if self.built:
            tasks = {f"<task>-{number}": task for number, task in enumerate(self._tasks, 1)}
            is_kept = has_passed and os.environ.get("TEST_RECORD")
            folder = recording.FOLDER if is_kept else self.ide.folder / "recordings"
            recording.write(folder / self._name, list(self._records), self._places() | tasks)
            self.click(self.clear)
            until(lambda: not self.state.get("clineMessages", True))
        else:
            with self._playing:
                self._records, self._offset = [], self.state[self.counter] + 1
                self._show(self.empty)

    def meanwhile(self, what, action):
        """Something that only the real extension would notice. The stand-in goes on as that then did."""
        if self.built:
            self._records.append({"meanwhile": what})
            action()
        else:
            until(lambda: self._take({"meanwhile": what}), lambda: f"Not next: {self._records[:1]}")

    def on_load(self):
        self.state = self.empty
        if self.built:
            self._records.append(LOADED)
        else:
            self._take(LOADED)

    def hear(self, message):
        command = self.command_in(message)
        if self.built and command:
            self._records.append({"heard": command})
        elif command:
            self._take({"heard": command})
        elif not self.built:  # Roost's greeting
            with self._playing:
                self.post(self.as_posted({"state": self.state}))

    def overhear(self, message):
        if not (record := self.trimmed(message)):
            return
        if (state := record.get("state")) is not None:
            if "currentTaskItem" in state:
                self._tasks[state["currentTaskItem"]["id"]] = None
            if "taskHistory" in state:
                state["taskHistory"] = [each for each in state["taskHistory"] if each["id"] in self._tasks]
            if "clineMessages" in state:
                self.state = state
        is_listing = "taskHistoryItem" in record.get("posted", {})  # the same after every message
        if record not in self._records[0 if is_listing else -1 :]:
            self._records.append(record)

    def _places(self):
        return {"<work>": str(self.ide.work), "<home>": self.ide.env["HOME"], "<key>": KEY}

    def _take(self, record):
        with self._playing:
            if is_next := self._records[:1] == [record]:
                self._records.pop(0)
                self._play()
            return is_next

    def _play(self):
        while self._records and self._records[0].keys() & {"state", "posted"}:
            match self._records.pop(0):
                case {"state": state}:
                    self._show(state)
                case {"posted": message}:
                    self.post(self.as_posted({"posted": self._counted(message)}))

    def _show(self, state):
        state = self._counted(state)
        if "clineMessages" in state and self.counter in state:
            self.state = state
        self.post(self.as_posted({"state": state}))

    def _counted(self, fields):
        return fields | {name: number + self._offset for name, number in only(fields, self.counter).items()}
