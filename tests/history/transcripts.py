"""Claude Code transcripts of the tests' own making."""

import json
import time
import uuid
from datetime import UTC, datetime

from roost.client import history
from roost.model.history import Filter, Import
from tests.rig.waiting import until

DAY = 86400


class Transcript:
    """Records are a second apart, from `at` on."""

    def __init__(self, cwd="/src/app", at=None):
        self.id, self.cwd = str(uuid.uuid4()), str(cwd)
        self.at = int(time.time() - DAY if at is None else at)
        self.records = []

    def add(self, kind, **fields):
        self.at += 1
        stamp = datetime.fromtimestamp(self.at, UTC).isoformat().replace("+00:00", "Z")
        common = {"uuid": str(uuid.uuid4()), "sessionId": self.id, "cwd": self.cwd, "gitBranch": "main"}
        self.records.append({"type": kind, "timestamp": stamp, **common, **fields})
        return self

    def user(self, content, **fields):
        return self.add("user", message={"role": "user", "content": content}, **fields)

    def block(self, block, **message):
        message = {"id": f"msg_{self.at}", "model": "claude-test", "content": [block]} | message
        return self.add("assistant", message=message)

    def reply(self, text, **message):
        return self.block({"type": "text", "text": text}, stop_reason="end_turn", **message)

    def call(self, call_id, name, **arguments):
        return self.block({"type": "tool_use", "id": call_id, "name": name, "input": arguments})

    def result(self, call_id, text, *, is_error=False, **fields):
        block = {"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": is_error}
        return self.user([block], **fields)

    def chat(self, *texts):
        for index, text in enumerate(texts):
            (self.reply if index % 2 else self.user)(text)
        return self

    def lines(self):
        return [json.dumps(record, ensure_ascii=False) for record in self.records]

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".draft")
        draft.write_text("".join(f"{line}\n" for line in self.lines()))
        return draft.replace(path)

    def place(self, roost):
        """Put it where Claude Code would."""
        return self.save(roost.user_home / ".claude/projects/-some-folder" / f"{self.id}.jsonl")

    def imported(self, roost):
        return history.import_file(roost.client, Import(str(self.save(roost.folder / f"{self.id}.jsonl"))))


def sessions_of(roost, native_id):
    return [session for session in roost.client.sessions(history=True) if session.native_id == native_id]


def found(roost, transcript, condition=lambda session: True):
    """Its one session, once that meets the condition."""
    [session] = until(
        lambda: list(filter(condition, sessions_of(roost, transcript.id))), roost.home.log.read_text
    )
    return session


def scanned(roost):
    """Return once a scan has dealt with every file as it is now."""
    for _ in range(2):  # a scan reads the newest first, so only a later scan shows that it is over
        marker = Transcript("/marker", time.time()).chat("marker")
        marker.place(roost)
        found(roost, marker)


def hits(roost, text, **only):
    return [hit for page in history.search(roost.client, text, Filter(**only)) for hit in page.hits]
