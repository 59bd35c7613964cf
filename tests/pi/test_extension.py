"""Roost's extension in real Pi, beside another one."""

import subprocess

import pytest

from roost.model.approval import Answer
from roost.model.errors import Conflict
from roost.model.requests import Launch, NewMessage, SessionEdit
from roost.providers.pi.history import PiHistory
from tests.contract.further import chat, enter, read_history, resume_found, statuses, steer
from tests.providers.bridged import assert_forks_elsewhere, assert_takes_bare_images, make_repository, refusal
from tests.usage.responses import used

pytestmark = pytest.mark.slow


def assert_holds(run, word):
    run.send(NewMessage(run.subject.say(word), now=True))
    assert run.wait(lambda now: now.hold).state == "blocked" and statuses(run) == ["queued"]


def test_history_reads_the_items_that_the_session_has(run):
    run.ask("@@think Hmm. @@say Looking. @@sh echo out ;; @@say Done.")
    session, history = run.session, PiHistory("pi")
    assert history.locate(session.native_id, run.roost.env) == session.transcript_path
    items, facts = read_history(history, session.transcript_path)
    assert [item.kind for item in run.items()] == [
        "user",
        "thinking",
        "assistant",
        "tool",
        "terminal",
        "assistant",
    ]
    assert chat(items) == chat(run.roost.items(run.id))
    assert (facts.native_id, facts.cwd, used(facts)) == (session.native_id, session.cwd, session.usage)


def test_roost_adds_no_gate_and_leaves_a_draft_alone(run):
    run.roost.type(run.id, "half a thought")
    run.roost.wait_for_screen(run.id, "half a thought")
    run.ask(run.subject.command("touch free"))
    assert run.subject.has_run(run, "free") and not run.can("approve")
    assert "half a thought" in run.client.screen(run.id) and "half a thought" not in run.subject.received(run)
    run.roost.type(run.id, "\x15")


def test_an_extensions_dialog_blocks_through_a_daemon_crash_and_no_message_answers_it(run):
    run.send(run.subject.command("touch gated"))
    run.wait(lambda now: now.label == "Allow bash?")
    assert_holds(run, word := run.word())
    run.crash_daemon()
    assert run.wait("blocked").label == "Allow bash?" and not run.subject.has_run(run, "gated")
    card = run.roost.answer(run.id, "allow")
    assert (card.kind, card.text) == ("dialog", "touch gated")
    run.rest()
    assert run.subject.has_run(run, "gated")
    run.assert_received_once(word)


def test_an_interrupt_closes_an_extensions_dialog_and_allows_nothing(run):
    run.send(run.subject.command("touch gated-too"))
    run.roost.approval(run.id)
    run.client.interrupt(run.id)
    assert not run.wait("idle").completed_at and not run.subject.has_run(run, "gated-too")
    assert not run.items("assistant")
    run.client.resume_queue(run.id)


def test_lists_and_inputs_are_answered_from_either_side_and_a_late_answer_lands_nowhere(run):
    def asked(title):
        return run.wait(lambda now: [card.title for card in now.approvals] == [title]).approvals[0]

    run.send("/quiz")
    run.client.answer(run.id, asked("Colour?").id, Answer(answers=[["blue"]]))
    name = asked("Name?")
    enter(run, "Typed")
    age = asked("Age?")
    with pytest.raises(Conflict, match="no longer open"):
        run.client.answer(run.id, name.id, Answer(answers=[["Late"]]))
    run.client.answer(run.id, age.id, Answer(answers=[["7"]]))
    run.roost.wait_for_screen(run.id, "Got blue+Typed+7")


def test_images_need_no_text_and_a_model_that_sees(run):
    assert_takes_bare_images(run)


def test_going_back_works_at_the_first_message_and_leaves_the_editor_empty(run):
    run.ask("@@say Earlier.")
    run.ask("/new")
    run.ask(run.subject.say(word := run.word()))
    [first] = run.roost.items(run.id, "user")
    run.ask(NewMessage("@@say Instead.", instead_of=first.id))
    assert [item.undone for item in run.roost.items(run.id, "user")] == [True, False]
    assert word not in run.subject.received(run)
    run.until(lambda: word not in run.client.screen(run.id))


def test_herdr_blocked_is_counted_up_and_down_with_its_label(run):
    run.ask("/lower")  # never below zero
    run.send("/raise Subagent needs you")
    run.wait(lambda now: now.label == "Subagent needs you")
    enter(run, "/raise Another too")
    run.wait(lambda now: now.label == "Another too")
    assert_holds(run, word := run.word())
    enter(run, "/lower")
    run.wait(lambda now: now.label == "Subagent needs you")
    assert statuses(run) == ["queued"]
    enter(run, "/lower")
    run.rest()
    run.assert_received_once(word)


def test_a_picker_blocks_even_during_a_turn(run):
    run.hold_turn()
    run.roost.type(run.id, "\x0c")
    run.wait("blocked")
    run.roost.type(run.id, "\x1b")
    run.wait("working")
    run.release()
    assert run.rest().completed_at


@pytest.mark.parametrize("side", ["roost", "terminal"])
def test_an_interrupted_steer_returns_to_the_queue_and_not_to_the_editor(run, side):
    run.hold_turn()
    steer(run, run.subject.say(word := run.word()))
    run.roost.wait_for_screen(run.id, word)
    run.client.interrupt(run.id) if side == "roost" else run.roost.type(run.id, "\x1b")
    run.until(lambda: statuses(run) == ["queued"] and word not in run.client.screen(run.id))
    assert run.wait("idle").paused
    run.client.resume_queue(run.id)
    run.rest()
    run.assert_received_once(word)


def test_reload_repeats_nothing(run):
    before = run.ask(run.subject.say("Before."))
    said = chat(run.roost.items(run.id))
    run.send("/reload")
    after = run.ask(run.subject.say(word := run.word()))
    run.roost.wait_for_screen(run.id, "Reloaded")
    assert after.native_id == before.native_id and chat(run.roost.items(run.id))[:-3] == said
    assert after.usage.output_tokens == before.usage.output_tokens + 42
    run.assert_received_once(word)


def test_a_command_that_cannot_run_is_refused_and_a_path_is_text(run):
    assert "only in the terminal" in refusal(run, "/settings")
    assert "no command /nonesuch" in refusal(run, "/nonesuch now")
    run.ask("/etc/hosts is odd")
    run.ask("/tmp is full")
    assert "/etc/hosts is odd" in run.subject.received(run) and "nonesuch" not in run.subject.received(run)


def test_a_move_in_the_tree_shows_at_once_and_in_history_and_after_a_resume(run):
    def live():
        return [item.text for item in run.items("assistant") if not item.undone]

    def go_to(item, then):
        enter(run, f"/goto {item.id.partition(':')[0]}")
        run.until(lambda: live() == then)
        run.roost.type(run.id, "\x15")

    for text in ("@@say One", "@@sh echo ;; @@say Two", "@@say Three"):
        run.ask(text)
    (_, second, third), (*_, last) = run.items("user"), run.items("assistant")
    go_to(second, then=["One"])
    go_to(last, then=["One", "Two", "Three"])
    go_to(third, then=["One", "Two"])
    run.client.edit(run.id, SessionEdit(mode="high"))  # an entry with no item begins the branch
    run.ask("@@say Four")
    go_to(run.items("user")[-1], then=["One", "Two"])
    run.ask("@@say Five")
    go_to(last, then=["One", "Two", "Three"])
    run.ask("@@say Six")
    assert live() == ["One", "Two", "Three", "Six"] and "Five" not in run.subject.received(run)
    items, _ = read_history(PiHistory("pi"), run.session.transcript_path)
    stored = {item.id: item.undoes for item in run.roost.items(run.id)}
    assert {item.id: item.undoes for item in items}.items() <= stored.items()

    go_to(second, then=["One"])  # Pi forgets this one, as nothing is written after it
    assert run.send("/quit").is_command
    assert run.wait("ended").exit_code == 0 and not statuses(run)
    assert live() == ["One", "Two", "Three", "Six"]
    run.client.resume(run.id, Launch(env=run.roost.env))
    run.ask("@@say Seven")
    assert live() == ["One", "Two", "Three", "Six", "Seven"] and "Six" in run.subject.received(run)


def test_a_fork_at_a_message_works_in_another_folder(run):
    make_repository(run.roost)
    assert_forks_elsewhere(run)


def test_a_request_that_is_tried_again_is_labelled(run):
    run.send("@@error 429")
    assert run.wait(lambda now: (now.label or "").startswith("Retrying")).state == "working"
    run.client.interrupt(run.id)
    assert run.wait("idle").label is None
    run.client.resume_queue(run.id)


def test_new_resume_and_fork_are_followed(run):
    def texts():
        return run.roost.texts(run.id, "assistant")

    old = run.ask(run.subject.say("Old."))
    run.send("/new")
    run.send(run.subject.say("One."))
    first = run.ask(run.subject.say("Two."))
    assert first.native_id != old.native_id and texts() == ["One.", "Two."]
    assert "Old." not in run.subject.received(run)

    enter(run, "/fork")
    run.roost.wait_for_screen(run.id, "Message 2 of 2")
    run.roost.type(run.id, "\r")
    run.wait(lambda now: now.native_id != first.native_id)
    run.roost.wait_for_screen(run.id, "Forked to new session")
    run.roost.type(run.id, "\x15")
    run.ask(run.subject.say("Three."))
    assert texts() == ["One.", "Three."]

    enter(run, "/resume")
    run.roost.wait_for_screen(run.id, "Resume Session")
    run.wait("blocked")
    run.roost.type(run.id, '"say Two."')
    run.until(lambda: "└─" not in (screen := run.client.screen(run.id)) and "› @@say One." in screen)
    run.roost.type(run.id, "\r")
    run.wait(lambda now: now.native_id == first.native_id)
    assert run.ask(run.subject.say("Four.")).pid == old.pid and texts() == ["One.", "Two.", "Four."]


def test_a_conversation_held_outside_roost_is_found_and_resumed(shared_roost, subject):
    argv = ["pi", "-p", "Please @@say outsider"]
    subprocess.run(argv, env=shared_roost.env, cwd=shared_roost.work, input=b"", check=True)
    resume_found(shared_roost, subject, "outsider")
