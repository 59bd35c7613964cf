"""What the contract leaves out, on one real Gemini CLI with its default settings."""

import json
import time
from pathlib import Path

import pytest

from roost.model.approval import Answer
from roost.model.errors import Conflict
from roost.model.requests import Launch, SessionEdit
from roost.providers.gemini.history import GeminiHistory
from tests.rig.user_terminal import UserTerminal
from tests.usage.responses import used

pytestmark = pytest.mark.slow


def call(run, tool, **arguments):
    run.send(f"@@tool {tool} {json.dumps(arguments)} ;; @@say Ran.")
    return run.roost.approval(run.id)


def next_approval(run, earlier):
    return run.wait(lambda now: now.approvals and now.approvals[0].id != earlier.id).approvals[0]


def test_there_is_no_send_now_without_the_steering_setting(run):
    assert run.can("send") and not run.can("send_now") and not run.session.limitation


def test_a_draft_holds_the_queue_and_stays_apart_from_the_message(run):
    draft, word = run.word(), run.word()
    run.roost.type(run.id, draft)
    run.send(word)
    run.wait(lambda now: now.hold and "draft" in now.hold.text)
    run.roost.type(run.id, "\x05\r")
    run.rest()
    assert [item.text for item in run.items("user")] == [draft, word]


def test_text_that_looks_like_keys_or_completions_is_sent_as_it_is(run):
    (run.roost.work / "notes.txt").write_text("a file")
    texts = ["ends in \\", "read @not", "!ls", "/etc/hosts is text", "🙂 " * 200 + "one line"]
    for text in texts:
        run.ask(text)
    assert [item.text for item in run.items("user")] == texts


def test_a_picker_is_blocked_and_takes_no_message(run):
    run.send("/model")
    assert run.wait("blocked").label == "Select Model"
    run.send(word := run.word())
    run.wait(lambda now: now.hold)
    for mode, pending in (("plan", "plan"), ("default", None)):
        assert run.client.edit(run.id, SessionEdit(mode=mode)).pending_mode == pending
    run.roost.type(run.id, "\x1b")
    run.rest()
    assert [item.text for item in run.items("user")] == ["/model", word]


def test_calls_that_ask_in_a_row_each_show_their_whole_command_and_an_interrupt_ends_them_all(run):
    name = run.word()
    commands = [f"touch {name}.a", f"touch {name}.b" + "\ntrue" * 60, f"touch {name}.c"]
    run.send("".join(f"@@sudo {command} " for command in commands) + ";; @@hold never")
    first = run.roost.answer(run.id, "allow")
    second = next_approval(run, first)
    assert [first.text, second.text] == commands[:2]
    run.client.interrupt(run.id)
    assert not run.rest().completed_at
    assert not list(run.roost.work.glob(f"{name}.[bc]"))
    assert [item.tool.status for item in run.items("tool")][1:] == ["denied", "denied"]


def test_an_edit_shows_its_diff(run):
    approval = call(run, "write_file", file_path="new.txt", content="hello\n")
    assert approval.title == "write_file" and "+hello" in approval.diff
    run.roost.answer(run.id, "allow")
    run.rest()
    assert (run.roost.work / "new.txt").read_text() == "hello\n" and "+hello" in run.items("tool")[
        0
    ].tool.diff


def test_a_subagent_s_approval_shows_what_the_dialog_does(run):
    name = run.word()
    run.send(
        rf'@@tool invoke_agent {{"agent_name": "generalist", "prompt": "\u0040\u0040sudo touch {name}"}}'
    )
    approval = run.roost.answer(run.id, "allow")
    assert approval.title == "Shell" and f"touch {name}" in approval.text
    run.rest()
    assert (run.roost.work / name).exists()


def test_questions_of_every_kind_are_answered(run):
    options = [{"label": label, "description": "A colour"} for label in ("red", "green", "blue")]
    kinds = [
        {"options": options, "multiSelect": True},
        {"type": "text"},
        {"type": "yesno"},
        {"options": options},
    ]
    asked = [
        {"question": f"Which {n}?", "header": f"Q{n}", "type": "choice"} | kind
        for n, kind in enumerate(kinds)
    ]
    approval = call(run, "ask_user", questions=asked)
    assert [len(question.options) for question in approval.questions] == [3, 0, 2, 3]
    run.client.answer(run.id, approval.id, Answer(answers=[["red", "blue"], ["1 둘"], ["No"], ["2 teal"]]))
    run.rest()
    assert list(json.loads(run.items("tool")[0].text)["answers"].values()) == [
        "red, blue",
        "1 둘",
        "No",
        "2 teal",
    ]


def test_a_plan_is_shown_whole_and_its_approval_leaves_plan_mode(run):
    run.client.edit(run.id, SessionEdit(mode="plan"))
    plan = "# The plan\n" + "".join(f"{n}. Step\n" for n in range(1, 80))
    plans = Path(run.session.transcript_path).parents[1] / run.session.native_id / "plans"
    plans.mkdir(parents=True, exist_ok=True)
    (plans / "plan.md").write_text(plan)
    approval = call(run, "exit_plan_mode", plan_filename="plan.md")
    assert (approval.kind, approval.text) == ("plan", plan)
    run.roost.answer(run.id, "allow")
    run.rest()
    run.wait(lambda now: now.mode == "default")


def test_a_rewind_undoes_the_turn_and_leaves_its_prompt_as_a_draft(run):
    for word in (run.word(), run.word()):
        run.ask(f"@@say {word}")
    run.send("/rewind")
    run.wait("blocked")
    for keys, shown in (("\x1b[A", f"● @@say {word}"), ("\r", "Confirm Rewind"), ("1", f" > @@say {word}")):
        run.roost.type(run.id, keys)
        run.roost.wait_for_screen(run.id, shown)
    run.until(lambda: [item.undone for item in run.items("assistant")] == [False, True])
    run.wait("idle")
    run.roost.type(run.id, "\x03")
    run.ask(run.word())
    assert word not in run.subject.received(run)


def test_a_request_that_is_retried_says_so(run):
    run.send("@@error 429")
    assert run.wait(lambda now: (now.label or "").startswith("Retrying")).state == "working"
    run.client.interrupt(run.id)
    run.rest()
    run.until(lambda: run.items("user")[0].undone)


def test_a_background_command_is_shown_while_it_runs_and_the_session_is_idle(run):
    gate = run.roost.work / run.word()
    call(run, "run_shell_command", command=f"until [ -e {gate} ]; do sleep 0.1; done", is_background=True)
    run.roost.answer(run.id, "allow")
    [task] = run.rest().background
    assert task.text.startswith("until") and task.call == run.items("tool")[0].id
    gate.touch()
    run.wait(lambda now: not now.background)


def test_history_reads_the_same_items_as_the_hosted_session(run):
    run.ask("@@think Hmm @@sh echo hi ;; @@say Done.")
    history, session = GeminiHistory(), run.session
    batches = list(history.read(history.locate(session.native_id, run.roost.env), None))
    read = {item.id: (item.text, item.tool) for batch in batches for item in batch.items}
    hosted = {item.id: (item.text, item.tool) for item in run.roost.items(run.id) if item.id[:5] != "sent-"}
    facts = batches[-1].facts
    assert read == hosted and (facts.cwd, used(facts), facts.skipped) == (session.cwd, session.usage, 0)


def test_clear_and_resume_are_followed_and_another_process_s_conversation_is_not(run):
    before = run.ask(old := run.word())
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    foreign = [
        {"sessionId": "f" * 36, "projectHash": "x", "startTime": now},
        {"id": "1", "timestamp": now, "type": "user", "content": "from elsewhere"},
    ]
    Path(before.transcript_path).with_name("session-1-ffffffff.jsonl").write_text(
        "".join(f"{json.dumps(record)}\n" for record in foreign)
    )
    assert run.ask(run.word()).native_id == before.native_id
    run.send("/clear")
    run.wait(lambda now: now.native_id != before.native_id)
    run.ask(new := run.word())
    assert [text for text in run.roost.texts(run.id, "user") if text != "/clear"] == [new]

    Path(before.transcript_path).with_name("session-1-ffffffff.jsonl").unlink()
    run.send("/resume")
    assert run.wait("blocked").label == "Chat Sessions"
    run.roost.type(run.id, "\x1b[B")
    run.roost.wait_for_screen(run.id, "❯ #2")
    run.roost.type(run.id, "\r")
    run.roost.wait_for_screen(run.id, old)
    run.wait("idle")
    assert run.ask(last := run.word()).native_id == before.native_id
    texts = run.roost.texts(run.id, "user")
    assert (texts.count(old), texts.count(new), texts[-1]) == (1, 0, last)


def test_quit_is_confirmed_and_a_conversation_that_is_then_open_elsewhere_is_not_resumed(run):
    before = run.ask(word := run.word())
    assert run.send("/quit").is_command
    assert not run.wait("ended").queue_length and run.items("user")[-1].text == "/quit"
    with UserTerminal(run.roost, "--resume", "latest", command=["/usr/bin/env", "gemini"]) as outside:
        outside.wait_for(word)
        with pytest.raises(Conflict, match=r"open outside Roost.*gemini"):
            run.client.resume(before.id, Launch(env=run.roost.env))
    run.id = None
