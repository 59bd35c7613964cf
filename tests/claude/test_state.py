"""Whatever real Claude Code does, the session's state and chat stay true."""

import json
import os
import signal
import struct
import zlib

import pytest

from roost.client.transport import route
from roost.model.message import Attachment
from roost.model.requests import Launch, NewMessage
from tests.rig.claude import subagent, wait_for_dialog

pytestmark = pytest.mark.slow


def test_escape_in_the_terminal_keeps_the_cut_off_text_and_pauses_the_queue(roost, claude):
    roost.client.send(claude, f"@@hold {roost.folder / 'never'}")
    roost.client.send(claude, "next")
    roost.wait_for_screen(claude, "line-01")
    roost.type(claude, "\x1b")
    session = roost.wait(claude, "idle")
    assert "interrupt" in session.paused and session.queue_length == 1 and not session.completed_at
    roost.until(claude, lambda: "Interrupted" in roost.texts(claude, "notice"))
    assert "".join(roost.texts(claude, "assistant")).count("line-00") == 1
    roost.ask(claude, "and this")
    assert roost.texts(claude, "user")[1:] == ["next", "and this"]


def test_stop_before_the_first_token_leaves_no_draft_behind(roost, claude):
    roost.client.send(claude, "@@wait 600")
    roost.until(claude, lambda: roost.model.requests and roost.texts(claude, "user"))
    roost.cli("interrupt", claude)
    assert [(item.kind, item.undone) for item in roost.items(claude)] == [("user", True), ("notice", False)]
    assert "@@wait" not in roost.client.screen(claude)
    assert roost.cli("send", claude, "@@say Again.", "--wait") == "Again."
    said = [(item.text, item.undone) for item in roost.items(claude, "user")]
    assert said == [("@@wait 600", True), ("@@say Again.", False)]


def test_stopping_a_shell_command_leaves_the_box_free(roost, claude):
    roost.client.send(claude, "!sleep 600")
    roost.wait_for_screen(claude, "Running…")
    roost.client.interrupt(claude)
    roost.ask(claude, "@@say Again.")
    assert roost.texts(claude, "assistant") == ["Again."]


def test_an_expired_login_is_told_from_other_errors(roost):
    session = roost.new("claude", env=roost.env | {"CLAUDE_CODE_MAX_RETRIES": "0"})
    assert roost.ask(session, "@@error 400").failure.kind == "other"
    assert roost.ask(session, "@@error 401").failure.kind == "login"
    assert roost.ask(session, "@@error 429").failure.kind == "usage_limit"
    assert [item.is_error for item in roost.items(session, "notice")] == [True] * 3
    roost.client.stop(session)


def test_clear_keeps_the_session_and_its_queue_and_sends_the_past_to_history(roost, claude):
    before = roost.ask(claude, "@@say Before.")
    roost.client.send(claude, "/clear")
    after = roost.ask(claude, "@@say After.")
    assert after.native_id != before.native_id and after.pid == before.pid
    assert roost.texts(claude, "assistant") == ["After."] and "Before." not in roost.model.conversation()
    [past] = [s for s in roost.client.sessions(history=True) if s.native_id == before.native_id]
    assert past.id != claude and past.archived and roost.texts(past.id, "assistant") == ["Before."]


def test_commands_each_show_once_and_leave_it_idle(roost, claude):
    before = roost.ask(claude, "@@say Before.")
    texts = ["/compact", "!echo from-the-shell", "/etc/hosts is a file", "ends in \\", "see @"]
    sent = [roost.client.send(claude, text) for text in texts]
    assert [message.is_command for message in sent] == [True] * 2 + [False] * 3
    assert roost.rest(claude).native_id == before.native_id
    assert roost.texts(claude, "user")[1:] == texts
    assert not any(item.undone for item in roost.items(claude))
    assert "Conversation compacted" in roost.texts(claude, "notice")
    assert roost.texts(claude, "terminal") == ["from-the-shell"]
    assert not any("<" in text for text in roost.texts(claude, "notice"))
    roost.client.send(claude, "/compac now")
    [unknown] = roost.until(claude, lambda: [it for it in roost.client.queue(claude) if it.problem])
    assert (unknown.status, unknown.problem) == ("failed", "Unknown command: /compac. Did you mean /compact?")


def test_identical_messages_stay_two_and_tabs_do_not_spoil_a_receipt(roost, claude):
    for _ in range(2):
        roost.client.send(claude, "again\tplease\r\nthanks  ")
    roost.rest(claude)
    assert [text.split() for text in roost.texts(claude, "user")] == [["again", "please", "thanks"]] * 2


def test_messages_that_the_box_does_not_show_as_they_are_still_arrive_once(roost, claude):
    for text in ("Mend this:" + "\n}" * 40, "Go on 👍🏽 🤷\u200d♂️", "Open \u202acafe\u0301.txt"):
        roost.ask(claude, text)
    assert len(roost.texts(claude, "user")) == 3 and "👍🏽" in roost.model.conversation()


def test_text_cannot_end_its_paste_and_press_keys(roost, claude):
    roost.ask(claude, "one\x1b[201~\r/clear\x03 two")
    assert roost.texts(claude, "user") == ["one\n/clear two"]


def test_a_message_sent_now_between_tools_is_one_bubble(roost, claude):
    gate = roost.work / "gate"
    roost.client.send(claude, f"@@sh mkdir begun; until test -e {gate}; do sleep 0.1; done ;; @@say Done.")
    roost.answer(claude, "allow")
    roost.wait(claude, "working")
    roost.cli("send", claude, "also this", "--now")
    roost.until(claude, lambda: roost.client.queue(claude)[0].status == "accepted")
    gate.touch()
    roost.rest(claude)
    assert roost.texts(claude, "user").count("also this") == 1
    assert roost.model.conversation().count("also this") == 1 and not roost.model.aborted


def test_a_background_subagent_keeps_it_working_and_its_work_is_grouped(roost, claude):
    gate = roost.folder / "subagent-gate"
    roost.client.send(claude, subagent(f"@@sh touch by-subagent ;; @@hold {gate}") + " ;; @@say Started.")
    roost.answer(claude, "allow")
    roost.until(claude, lambda: "Started." in roost.texts(claude, "assistant"))
    roost.until(claude, (roost.work / "by-subagent").exists)
    assert roost.client.session(claude).state == "working"
    gate.touch()
    roost.rest(claude)
    call, inner = roost.items(claude, "tool")
    assert (call.tool.name, call.tool.status, inner.tool.name) == ("Agent", "completed", "Bash")
    assert inner.parent == call.id
    assert any("Released." in item.text and item.parent == call.id for item in roost.items(claude))
    assert len(roost.texts(claude, "user")) == 1


@pytest.mark.parametrize("by", ["terminal", "allow", "deny"])
def test_a_subagent_asks_in_an_open_terminal_too(roost, claude, by):
    with roost.terminal(claude):
        roost.client.send(claude, subagent(f"@@sh touch sub-{by} ;; @@say Done.") + " ;; @@say Started.")
        wait_for_dialog(roost, claude)
        assert roost.approval(claude).text == f"touch sub-{by}"
        if by == "terminal":
            roost.type(claude, "1")
        else:
            roost.answer(claude, by)
        assert not roost.rest(claude).approvals
    assert (roost.work / f"sub-{by}").exists() == (by != "deny")


@pytest.mark.parametrize("leave", ["/exit", "exit"])
def test_exit_ends_it_and_resume_does_not_repeat_the_first_prompt(roost, leave):
    session = roost.new("claude", "--permission-mode", "plan", "@@say From the command line.", ready=None)
    roost.until(session, lambda: roost.texts(session, "assistant"))
    assert roost.client.send(session, leave).is_command
    ended = roost.wait(session, "ended")
    assert (ended.end_reason, ended.archived, roost.client.queue(session)) == ("exited", True, [])
    roost.client.resume(session, Launch(env=roost.env))
    resumed = roost.ask(session, "@@say Back.")
    assert (resumed.native_id, resumed.mode) == (ended.native_id, "plan")
    assert roost.texts(session, "assistant") == ["From the command line.", "Back."]
    assert "\n".join(roost.texts(session, "user")).count("exit") == 1
    roost.client.stop(session)


def test_a_killed_agent_takes_its_card_with_it(roost, claude):
    roost.client.send(claude, "@@sh touch never")
    roost.approval(claude)
    os.kill(roost.client.session(claude).pid, signal.SIGKILL)
    ended = roost.wait(claude, "ended")
    assert not ended.approvals and "signal 9" in ended.failure.text
    assert all(item.tool.status != "running" for item in roost.items(claude, "tool"))


def test_the_users_own_settings_and_hooks_still_apply(roost):
    marker = roost.folder / "own-hook-ran"
    hooks = {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": f"touch {marker}"}]}]}
    session = roost.new("claude", "--settings", json.dumps({"hooks": hooks, "tui": "default"}))
    assert not roost.ask(session, "hello").limitation and marker.exists()
    roost.client.stop(session)


def test_without_hooks_chat_and_state_stay_true_and_it_says_what_is_missing(roost):
    session = roost.new("claude", "--settings", '{"disableAllHooks": true}')
    done = roost.ask(session, "@@say Unhooked.")
    assert roost.texts(session, "assistant") == ["Unhooked."] and done.completed_at
    roost.client.send(session, "@@sh touch unhooked")
    blocked = roost.wait(session, "blocked")
    assert "hooks are off" in blocked.limitation and "approve" not in blocked.capabilities
    roost.client.stop(session)


def png():
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(b"\0\0")) + chunk(b"IEND", b"")


def test_attachments_arrive_with_their_message_as_one_bubble(roost, claude):
    path = route("sessions", claude, "attachments")
    files = [
        roost.client.call(Attachment, "POST", path, content, name=name)
        for name, content in (("shot.png", png()), ("log.txt", b"text"))
    ]
    roost.ask(claude, NewMessage("What is this?", attachments=files))
    [said] = roost.texts(claude, "user")
    assert "What is this?" in said and files[1].path in roost.model.conversation()
    assert '"type": "image"' in json.dumps(roost.model.requests[-1]) or files[0].path in said
