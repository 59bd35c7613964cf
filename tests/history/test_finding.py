"""Conversations are found in the agent's folder, with a real daemon on files of the tests' making."""

import os
import sqlite3
import time
from contextlib import closing

import pytest

from roost.client import history
from roost.client.following import follow
from roost.model import events
from roost.model.errors import Conflict
from roost.model.history import Filter
from roost.model.requests import SessionEdit, WorkspaceEdit
from roost.model.workspace import Settings
from tests.history.transcripts import DAY, Transcript, found, hits, scanned, sessions_of
from tests.rig.waiting import PATIENCE, until


def test_a_conversation_is_found_and_followed_as_it_grows(shared_roost):
    roost, transcript = shared_roost, Transcript("/src/my.app_한글").chat("Fix the parser", "Fixed.")
    transcript.place(roost)
    session = found(roost, transcript)
    assert (session.name, session.cwd, session.branch) == ("Fix the parser", "/src/my.app_한글", "main")
    assert (session.state, session.archived, session.active_at) == ("ended", True, transcript.at)
    assert {"resume", "fork"} <= set(session.capabilities)
    assert session not in roost.client.sessions()

    roost.client.edit(session.id, SessionEdit(name="Mine"))
    transcript.chat("And the lexer", "That too.").place(roost)
    later = found(roost, transcript, lambda now: now.last_line == "That too.")
    assert (later.id, later.name) == (session.id, "Mine")
    assert [item.text for item in roost.items(session.id)] == [
        "Fix the parser",
        "Fixed.",
        "And the lexer",
        "That too.",
    ]
    assert roost.client.inbox() == []


def test_a_file_with_only_commands_is_listed_once_something_is_said(shared_roost):
    transcript = Transcript().user("<command-name>/clear</command-name>")
    transcript.place(shared_roost)
    scanned(shared_roost)
    assert sessions_of(shared_roost, transcript.id) == []
    transcript.chat("Now for real").place(shared_roost)
    assert shared_roost.texts(found(shared_roost, transcript).id, "user") == ["/clear", "Now for real"]


def test_a_transcript_that_the_agent_deleted_stays_readable_but_not_resumable(shared_roost):
    roost, transcript = shared_roost, Transcript().chat("Soon gone", "Yes.")
    path = transcript.place(roost)
    found(roost, transcript)
    path.unlink()
    session = found(roost, transcript, lambda now: "resume" not in now.capabilities)
    assert "does not have this conversation's transcript" in roost.refused("resume", session.id)
    transcript.place(roost)
    found(roost, transcript, lambda now: "resume" in now.capabilities)
    assert roost.texts(session.id, "assistant") == ["Yes."]


def test_a_conversation_without_a_folder_says_why_it_cannot_be_resumed(shared_roost):
    transcript = Transcript(cwd="").chat("Nowhere")
    transcript.place(shared_roost)
    with pytest.raises(Conflict, match="in which folder it ran"):
        shared_roost.client.resume(found(shared_roost, transcript).id)


def test_a_deleted_conversation_returns_only_if_it_is_continued(roost):
    transcript = Transcript().chat("A secret plan", "Noted.")
    path = transcript.place(roost)
    roost.cli("delete", found(roost, transcript).id)
    assert path.exists()
    roost.kill()
    transcript.add("last-prompt").place(roost)
    roost.start()
    scanned(roost)
    assert sessions_of(roost, transcript.id) == hits(roost, "secret plan") == []

    transcript.at = time.time()
    transcript.chat("Go on after all").place(roost)
    assert roost.texts(found(roost, transcript).id, "user") == ["A secret plan", "Go on after all"]


def test_a_first_scan_shows_progress_and_logs_two_events_a_conversation(roost):
    count, staging = 60, roost.folder / "staging"
    for number in range(count):
        transcript = Transcript().chat(*(f"message {number}-{index}" for index in range(10)))
        transcript.save(staging / "project" / f"{transcript.id}.jsonl")
    logged, progress = [], []
    with closing(follow(roost.client, PATIENCE)) as stream:
        next(stream)
        staging.rename(roost.user_home / ".claude/projects")
        while not (progress and progress[-1].done == progress[-1].total):
            event = next(stream)
            if isinstance(event, events.Progress):
                progress.append(event)
            elif isinstance(event, events.Logged):
                logged.append(event)
    assert (progress[0].label, progress[-1].done) == (f"Reading past conversations: 0 of {count}", count)
    assert [event.type for event in logged] == ["session", "transcript"] * count
    # That is all that a replica needs: the session, and the word to fetch its items.
    assert [len(roost.items(event.session)) for event in logged[1::2]] == [10] * count
    assert [event.session for event in logged[-2::-2]] == [
        roost.client.session(e.session) for e in logged[::-2]
    ]


def test_a_crash_in_a_long_reading_loses_and_doubles_nothing(stopped_roost):
    texts = [f"message {number} {'x' * 200}" for number in range(3000)]
    roost, transcript = stopped_roost, Transcript().chat(*texts)
    transcript.place(roost)
    roost.start()
    session = found(roost, transcript)
    roost.kill()
    roost.start()
    found(roost, transcript, lambda now: now.active_at == transcript.at)
    assert [item.text for item in roost.items(session.id)] == texts

    roost.client.delete(session.id)
    assert hits(roost, "message") == []
    with closing(sqlite3.connect(roost.home.database)) as db:
        until(lambda: db.execute("SELECT count(*) FROM items").fetchone() == (0,))
    until(lambda: not list(roost.home.path.glob("roost.index/*")))


def test_retention_deletes_only_roosts_copy_of_old_conversations(roost):
    def keep(days):
        roost.client.request("PATCH", "workspace", WorkspaceEdit(settings=Settings(retention_days=days)))

    old, recent = Transcript(at=time.time() - 40 * DAY).chat("Old"), Transcript().chat("Recent")
    straddling = Transcript(at=time.time() - 40 * DAY).chat(*["Long ago"] * 400)
    straddling.at = int(time.time())
    path = old.place(roost)
    os.utime(path, (old.at, old.at))
    before = (path.read_bytes(), path.stat().st_mtime_ns)
    recent.place(roost)
    found(roost, old), found(roost, recent)

    keep(30)
    until(lambda: not sessions_of(roost, old.id))
    straddling.chat("Still at it").place(roost)
    scanned(roost)
    names = {session.name for session in history.history(roost.client, Filter(folder="/src")).sessions}
    assert names == {"Recent", "Long ago"}
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before
    assert "older than history is kept" in roost.refused("import", str(path))

    keep(0)
    assert roost.texts(found(roost, old).id, "user") == ["Old"]
