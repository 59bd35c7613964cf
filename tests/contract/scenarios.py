"""What each capability promises. A scenario leaves the agent idle, with an empty queue, for the next."""

import psutil
import pytest

from roost.model import continuing
from roost.model.approval import Answer
from roost.model.errors import Conflict
from roost.model.requests import Launch, NewMessage, SessionEdit

SCENARIOS = []


def scenario(*needs, unless=(), main=False):
    """It runs where all that it needs is declared, and then counts as proof of those capabilities.

    A `main` one also runs in a lived-in home.
    """

    def register(function):
        function.needs, function.unless, function.main = set(needs), set(unless), main
        SCENARIOS.append(function)
        return function

    return register


# A turn


@scenario("send", "replies", main=True)
def a_reply_streams_and_is_then_stored_once(run, subject):
    run.hold_turn()
    assert "Released." not in run.text("assistant")
    run.release()
    session = run.rest()
    reply = run.text("assistant")
    assert [reply.count(part) for part in ("line-00", "line-02", "Released.")] == [1, 1, 1]
    assert len(run.items("user")) == 1 and run.items()[0].kind == "user"
    assert session.native_id and session.completed_at and not session.failure and not session.limitation


@scenario("send", "replies")
def a_tool_has_its_real_name_and_its_output(run, subject):
    run.send(subject.command(f"echo {(word := run.word())}"))
    if subject.asks_for_any_command:
        run.roost.answer(run.id, "allow")
    run.rest()
    [call] = run.items("tool")
    assert (call.tool.name, call.tool.status) == (subject.tool, "completed")
    assert word in call.tool.summary
    assert any(word in item.text for item in run.items("terminal") if item.call == call.id)


@scenario("send", "thinks")
def thinking_is_apart_from_the_reply(run, subject):
    run.ask(subject.think(word := run.word()))
    assert run.text("thinking").count(word) == 1
    assert run.text("assistant") and word not in run.text("assistant")


@scenario("send", "counts_usage")
def usage_grows_with_a_turn(run, subject):
    before = run.session.usage
    run.ask(subject.say("Counted."))
    after = run.wait(lambda now: now.usage and now.usage != before).usage
    assert after.input_tokens > (before.input_tokens if before else 0)
    assert after.output_tokens > (before.output_tokens if before else 0)


@scenario("send", "replies")
def korean_multi_line_and_long_text_arrives_exactly(run, subject):
    text = f'안녕하세요 🙂 {run.word()}\n\n  "둘째" 줄 <b>&\n' + "스무 킬로바이트 of text\n" * 650 + "끝"
    run.ask(subject.carry(text))
    assert subject.received(run).count(text) == 1
    assert [item.text for item in run.items("user")] == [subject.carry(text)]


@scenario("terminal", "screen")
def the_terminal_drives_the_same_session(run, subject):
    word = run.word()
    run.roost.type(run.id, subject.say(word))
    run.roost.wait_for_screen(run.id, word)
    subject.submit(run, word)
    if subject.replies:
        run.until(lambda: word in run.text("assistant"))
        run.rest()
        run.assert_received_once(word)


# The queue


@scenario("send", unless=["replies"])
def messages_reach_the_program_once_and_in_order(run, subject):
    words = [run.word() for _ in range(3)]
    for word in words:
        run.send(subject.say(word))
    run.rest()
    run.assert_received_once(*words)


@scenario("send", "replies", main=True)
def queued_messages_go_in_order_one_a_turn(run, subject):
    run.hold_turn()
    first, cancelled, last = words = [run.word() for _ in range(3)]
    messages = [run.send(subject.say(word)) for word in words]
    run.client.cancel(run.id, messages[1].id)
    assert [message.status for message in run.client.queue(run.id)][-2:] == ["queued", "queued"]
    run.release()
    run.rest()
    run.assert_received_once(first, last)
    assert cancelled not in subject.received(run)
    said = [item for item in run.items() if item.kind in ("user", "assistant")]
    assert [item.kind for item in said[-4:]] == ["user", "assistant"] * 2


@scenario("send_now", main=True)
def send_now_overtakes_the_queue_and_aborts_nothing(run, subject):
    run.hold_turn()
    logged = len(run.roost.model.log)
    queued, urgent = run.word(), run.word()
    run.send(subject.say(queued))
    message = run.send(NewMessage(subject.say(urgent), now=True))
    run.until(lambda: all(m.status == "accepted" for m in run.client.queue(run.id) if m.id == message.id))
    assert run.session.state == "working"
    run.release()
    run.rest()
    run.assert_received_once(urgent, queued)
    assert "Released." in run.text("assistant")
    assert not any(record.get("aborted") for record in run.roost.model.log[logged:])


@scenario("interrupt", main=True)
def an_interrupt_ends_the_turn_and_pauses_the_queue(run, subject):
    run.hold_turn()
    run.send(subject.say(word := run.word()))
    run.client.interrupt(run.id)
    session = run.wait("idle")
    assert session.paused and session.queue_length == 1 and not session.completed_at and not session.failure
    assert word not in subject.received(run)
    run.release()
    run.client.resume_queue(run.id)
    run.rest()
    run.assert_received_once(word)
    assert "Released." not in run.text("assistant")
    assert run.text("assistant").count("line-00") == 1 or not subject.streams


@scenario("interrupt", "stalls")
def an_interrupt_before_the_first_word_leaves_the_chat_as_the_agent_has_it(run, subject):
    run.send(subject.stall(word := run.word()))
    run.until(lambda: word in subject.received(run) and word in run.text("user"))
    run.wait("working")
    run.client.interrupt(run.id)
    run.wait("idle")
    run.until(lambda: run.items("notice"))
    run.ask(subject.say(later := run.word()))
    assert later in run.text("assistant")
    assert [item.undone for item in run.items("user")] == [word not in subject.received(run), False]


@scenario("send", "replies")
def an_api_error_pauses_the_queue_and_a_resume_finishes_the_turn_first(run, subject):
    run.hold_turn()
    run.send(subject.error())
    run.send(subject.say(word := run.word()))
    run.release()
    session = run.wait(lambda now: now.failure and now.state == "idle" and not now.sending)
    assert "mock failure" in session.failure.text
    assert session.paused and session.queue_length == 1 and not session.completed_at
    run.client.resume_queue(run.id)
    failed, again = run.until(lambda: len(sent := run.items("user")) > 2 and sent)[1:3]
    assert again.text.strip() == (subject.error() if failed.undone else continuing.PROMPT)
    if failed.undone:  # it fails once more
        run.wait(lambda now: now.unfinished and now.state == "idle" and not now.sending)
        run.client.resume_queue(run.id, skip=True)
    assert not run.rest().failure
    run.assert_received_once(word)


# Approvals


def assert_outcome(run, name, allowed):
    assert not run.rest().approvals
    assert run.subject.has_run(run, name) == allowed
    [call] = run.items("tool")
    assert call.tool.status in (["completed"] if allowed else ["denied", "failed", "interrupted"])


def assert_too_late(run, approval):
    allow = next(choice.id for choice in approval.choices if choice.effect == "allow")
    with pytest.raises(Conflict, match="no longer open"):
        run.client.answer(run.id, approval.id, Answer(allow))


@scenario("approve", main=True)
def allowing_from_roost_runs_the_command(run, subject):
    name, approval = run.open_approval()
    assert approval.kind == "tool" and f"touch {name}" in approval.text
    run.roost.answer(run.id, "allow")
    assert_outcome(run, name, allowed=True)


@scenario("approve")
def denying_from_roost_does_not(run, subject):
    name, _ = run.open_approval()
    run.roost.answer(run.id, "deny")
    assert_outcome(run, name, allowed=False)


@scenario("approve", "terminal")
def allowing_in_the_terminal_closes_the_card(run, subject):
    name, _ = run.open_approval()
    subject.wait_for_dialog(run)
    run.roost.type(run.id, subject.allow_keys)
    assert_outcome(run, name, allowed=True)


@scenario("approve", "terminal")
def denying_in_the_terminal_closes_the_card(run, subject):
    name, approval = run.open_approval()
    subject.wait_for_dialog(run)
    run.roost.type(run.id, subject.deny_keys)
    assert_outcome(run, name, allowed=False)
    assert_too_late(run, approval)


@scenario("approve")
def a_late_answer_never_lands_on_the_next_approval(run, subject):
    _, first = run.open_approval()
    run.roost.answer(run.id, "allow")
    run.rest()
    name, second = run.open_approval()
    assert_too_late(run, first)
    assert run.roost.answer(run.id, "deny").id == second.id
    run.rest()
    assert not subject.has_run(run, name)


@scenario("approve")
def a_message_during_an_approval_waits_and_answers_nothing(run, subject):
    name, approval = run.open_approval()
    message = run.send(NewMessage(subject.say(word := run.word()), now=run.can("send_now")))
    session = run.wait(lambda now: now.hold)
    assert [open_.id for open_ in session.approvals] == [approval.id] and not subject.has_run(run, name)
    assert (message.id, "queued") in [(m.id, m.status) for m in run.client.queue(run.id)]
    run.roost.answer(run.id, "allow")
    assert_outcome(run, name, allowed=True)
    run.assert_received_once(word)


@scenario("approve", "interrupt", main=True)
def an_interrupt_closes_an_open_approval(run, subject):
    name, _ = run.open_approval()
    run.client.interrupt(run.id)
    assert_outcome(run, name, allowed=False)


# Settings


def saved_settings(run):
    return run.subject.settings and (run.roost.user_home / run.subject.settings).read_bytes()


@scenario("models", main=True)
def the_model_changes_for_this_session_only(run, subject):
    before, saved = run.wait(lambda now: now.models), saved_settings(run)
    assert subject.model in [model.id for model in before.models] and before.model != subject.model
    run.client.edit(run.id, SessionEdit(model=subject.model))
    run.ask(subject.say("Switched."))
    assert subject.used_model(run) and saved_settings(run) == saved
    run.wait(lambda now: subject.model in (now.model or ""))


@scenario("modes", main=True)
def the_mode_changes_and_outlasts_a_message(run, subject):
    before, saved = run.wait(lambda now: now.modes and now.mode), saved_settings(run)
    assert before.mode != subject.mode
    run.client.edit(run.id, SessionEdit(mode=subject.mode))
    run.wait(lambda now: now.mode == subject.mode)
    assert run.ask(subject.say("Switched.")).mode == subject.mode and saved_settings(run) == saved
    run.client.edit(run.id, SessionEdit(mode=before.mode))
    run.wait(lambda now: now.mode == before.mode)


# Crashes and new processes


@scenario("approve")
def an_open_approval_and_the_queue_survive_a_daemon_crash(run, subject):
    name, approval = run.open_approval()
    run.send(subject.say(word := run.word()))
    run.crash_daemon()
    assert [open_.id for open_ in run.wait("blocked").approvals] == [approval.id]
    run.roost.answer(run.id, "allow")
    assert_outcome(run, name, allowed=True)
    run.assert_received_once(word)


@scenario("send", "replies")
def a_turn_and_the_queue_survive_a_daemon_crash(run, subject):
    run.hold_turn()
    run.send(subject.say(word := run.word()))
    run.crash_daemon(meanwhile=run.release)
    run.rest()
    run.assert_received_once(word)
    reply = run.text("assistant")
    assert [reply.count(part) for part in ("line-00", "line-02", "Released.", word)] == [1, 1, 1, 1]


@scenario("fork", main=True)
def a_fork_has_the_past_and_goes_its_own_way(run, subject):
    shared, own = run.word(), run.word()
    parent = run.ask(subject.say(shared))
    run.id = run.client.fork(parent.id, Launch(env=run.roost.env)).id
    run.rest()
    run.until(lambda: shared in "\n".join(run.roost.texts(run.id, "user")))
    fork = run.ask(subject.say(own))
    assert fork.native_id and fork.native_id != parent.native_id
    for text in (subject.received(run), "\n".join(run.roost.texts(fork.id, "user"))):
        assert (text.count(shared), text.count(own)) == (1, 1)
    run.assert_chat_is_true()
    run.client.stop(fork.id)
    run.id = parent.id
    run.ask(subject.say(run.word()))
    assert own not in run.text("user") and run.session.native_id == parent.native_id


def stop(run):
    process = psutil.Process(run.session.pid)
    assert run.client.stop(run.id).end_reason == "stopped"
    run.until(lambda: not process.is_running())


def resume(run):
    run.client.resume(run.id, Launch(env=run.roost.env))
    return run.ready()


@scenario("stop", "resume", "send", "replies", main=True)
def a_stopped_conversation_resumes_with_nothing_lost_or_doubled(run, subject):
    first, second = run.word(), run.word()
    before = run.ask(subject.say(first))
    chat = [(item.kind, item.text) for item in run.roost.items(run.id) if item.kind != "notice"]
    stop(run)
    resume(run)
    after = run.ask(subject.say(second))
    assert after.native_id == before.native_id and after.pid != before.pid
    run.assert_received_once(first, second)
    now = [(item.kind, item.text.strip()) for item in run.roost.items(run.id) if item.kind != "notice"]
    added = [("user", subject.say(second)), ("assistant", second)]
    assert now == [*((kind, text.strip()) for kind, text in chat), *added]


@scenario("stop", "resume", unless=["replies"])
def a_stopped_program_starts_again(run, subject):
    pid = run.session.pid
    stop(run)
    assert resume(run).pid not in (None, pid)


@scenario("stop", unless=["resume"])
def stop_ends_the_process(run, subject):
    stop(run)
    run.id = None
