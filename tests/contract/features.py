"""What the capabilities beyond a plain chat promise: the things for which people once needed the terminal."""

import io
import json

import pytest
from PIL import Image

from roost.model.errors import Invalid, NotFound
from roost.model.requests import Fork, NewMessage, SessionEdit
from roost.model.session import Command, Todo
from roost.providers import registry
from tests.contract.scenarios import scenario

ERRAND = Command("errand", "Runs the project's errand")
_ERRAND_TEXT = "Fetch the zebra crossing report"
_RED = (200, 0, 0)


def add_errand(roost, subject):
    if subject.project_commands and "commands" in registry.load()[subject.provider].info.capabilities:
        subject.add_command(roost, ERRAND.description, _ERRAND_TEXT)


def listed(run):
    run.until(lambda: run.can("commands"))
    rows = json.loads(run.roost.cli("commands", run.id, "--json"))
    return {row["name"]: row["description"] for row in rows}


@scenario("commands", unless=["project_commands"])
def commands_are_listed(run, subject):
    assert listed(run)[subject.built_in_command]


@scenario("commands", "send", "project_commands", main=True)
def commands_are_listed_and_the_projects_own_runs(run, subject):
    commands = listed(run)
    assert ERRAND.description in commands[ERRAND.name] and commands[subject.built_in_command]
    run.ask("/errand")
    run.until(lambda: _ERRAND_TEXT in subject.received(run))
    assert run.rest().failure is None and len(run.items("user")) == 1


@scenario("images", "send", main=True)
def an_image_reaches_the_model_as_an_image(run, subject):
    Image.new("RGB", subject.image_size, _RED).save(path := run.roost.folder / "화면 1.png")
    run.roost.cli("send", run.id, text := subject.say(run.word()), "--attach", str(path))
    run.rest()
    image = Image.open(io.BytesIO(subject.received_images(run)[-1]))
    assert image.size == subject.image_size
    assert image.convert("RGB").getpixel((9, 9)) == pytest.approx(_RED, abs=4)
    [item] = run.items("user")
    assert item.text.strip() == text and [file.media_type for file in item.attachments] == ["image/png"]
    assert not run.items("tool")


@scenario("context", "send")
def the_context_meter_has_the_last_request(run, subject):
    run.ask(subject.say("Measured."))
    context = run.wait(lambda now: now.context and now.context.limit).context
    assert context.used in subject.context_used and context.limit > max(context.used, 192)


@scenario("todos", "send")
def the_to_do_list_is_one_live_checklist(run, subject):
    run.ask(subject.todos("Read it", "Mend it", "Test it"))
    wanted = [Todo("Read it", "completed"), Todo("Mend it", "in_progress"), Todo("Test it", "pending")]
    run.wait(lambda now: now.todos == wanted)


@scenario("models", "modes", "send", "replies")
def a_mode_chosen_in_mid_turn_applies_before_the_next_message(run, subject):
    before = run.wait(lambda now: now.modes and now.mode).mode
    run.hold_turn()
    chosen = run.client.edit(run.id, SessionEdit(mode=subject.mode))
    assert subject.mode == (chosen.pending_mode or run.wait(lambda now: now.mode != before).mode)
    run.send(subject.say(run.word()))
    run.release()
    after = run.rest()
    assert (after.mode, after.pending_mode) == (subject.mode, None)
    run.client.edit(run.id, SessionEdit(mode=before))
    run.wait(lambda now: now.mode == before)


@scenario("dialogs", "send")
def a_dialog_of_the_agents_own_is_a_card(run, subject):
    session = subject.raise_dialog(run)
    card = run.roost.approval(session)
    assert card.kind == "dialog" and {"allow", "deny"} <= {choice.effect for choice in card.choices}
    run.client.send(session, subject.say(word := run.word()))
    assert run.client.session(session).approvals == [card]
    run.roost.cli("approve", session)
    run.roost.until(session, lambda: word in "".join(run.roost.texts(session, "assistant")))
    run.client.stop(session)
    run.ask(subject.say(run.word()))


def three_turns(run, subject):
    """Their words, and the user item of the second."""
    words = [run.word() for _ in range(3)]
    for word in words:
        run.ask(subject.say(word))
    return words, run.items("user")[1]


@scenario("rewind", "send", main=True)
def edit_and_retry_drops_the_message_and_all_after_it(run, subject):
    (kept, *dropped), item = three_turns(run, subject)
    with pytest.raises(NotFound, match="no item"):
        run.send(NewMessage("lost", instead_of="nothing"))
    run.ask(NewMessage(subject.say(new := run.word()), instead_of=item.id))
    assert [each.undone for each in run.items("user")] == [False, True, True, False]
    assert [subject.received(run).count(word) for word in (kept, *dropped, new)] == [1, 0, 0, 1]


@scenario("fork_at", "send")
def a_fork_at_a_message_has_only_what_came_before_it(run, subject):
    (kept, *dropped), item = three_turns(run, subject)
    parent, before = run.session, run.roost.items(run.id)
    with pytest.raises(Invalid, match="not a message of yours"):
        run.client.fork(run.id, Fork(run.roost.env, at=run.items("assistant")[0].id))
    run.id = run.client.fork(parent.id, Fork(run.roost.env, at=item.id)).id
    run.rest()
    fork = run.ask(subject.say(own := run.word()))
    assert fork.native_id != parent.native_id
    for text in (subject.received(run), "\n".join(run.roost.texts(fork.id, "user"))):
        assert [text.count(word) for word in (kept, *dropped, own)] == [1, 0, 0, 1]
    run.client.stop(fork.id)
    run.id = parent.id
    assert run.roost.items(run.id) == before
    run.ask(subject.say(run.word()))
