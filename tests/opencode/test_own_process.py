"""The real OpenCode as Roost starts it, with no port, beside a plugin of the user's."""

import subprocess

import psutil
import pytest

from roost.providers.opencode.history import OpenCodeHistory
from tests.contract.further import chat, read_history, statuses
from tests.contract.subjects import test_opencode
from tests.opencode.rig import calm, install_censor

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def subject(shared_roost):
    calm(shared_roost)
    install_censor(shared_roost.user_home / ".config/opencode")
    return test_opencode.TestOpenCode()


def live(run):
    return [item.text for item in run.items("assistant") if not item.undone]


def test_its_commands_inherit_no_password_and_it_listens_on_no_port(run):
    run.ask("@@sh env ;; @@say Ran.")
    assert "HOME=" in run.text("terminal") and "PASSWORD" not in run.text("terminal")
    assert not [each for each in psutil.Process(run.session.pid).net_connections() if each.status == "LISTEN"]


def test_undo_and_redo_show_at_once_and_in_history(run):
    def press(key, then):
        run.roost.type(run.id, f"\x18{key}")
        run.until(lambda: live(run) == then)

    for word in ("One", "Two", "Three"):
        run.ask(f"@@say {word}")
    press("u", then=["One", "Two"])
    press("u", then=["One"])
    press("r", then=["One", "Two"])
    press("r", then=["One", "Two", "Three"])
    press("u", then=["One", "Two"])
    history = OpenCodeHistory()
    items, _ = read_history(history, history.locate(run.session.native_id, run.roost.env))
    assert chat(items) == chat(run.roost.items(run.id)) and items[-1].undoes == run.items()[-1].undoes
    run.roost.type(run.id, "\x15")
    run.ask("@@say Four")
    assert live(run) == ["One", "Two", "Four"]
    run.assert_chat_is_true()


def test_a_message_that_a_plugin_refuses_fails_and_the_queue_goes_on(run):
    message = run.send("A forbidden thing")
    run.send("@@say Next.")
    run.until(lambda: live(run) == ["Next."] and statuses(run) == ["failed"])
    assert "Not that word" in run.client.queue(run.id)[0].problem
    run.client.cancel(run.id, message.id)


def test_a_request_that_is_tried_again_is_labelled(run):
    run.send("@@error 429")
    assert run.wait(lambda now: (now.label or "").startswith("Retrying")).state == "working"
    run.client.interrupt(run.id)
    assert run.wait("idle").label is None
    run.client.resume_queue(run.id)


def test_a_conversation_left_in_mid_turn_shows_as_background_work_with_its_approvals(run):
    gate, name = run.roost.work / run.word(), run.word()
    run.send(f"@@hold {gate} @@sudo touch {name} ;; @@say Ran.")
    run.roost.wait_for_screen(run.id, "line-02")
    run.roost.type(run.id, "\x18n")
    run.wait(lambda now: now.native_id is None and now.state == "idle")
    gate.touch()
    approval = run.roost.approval(run.id)
    assert name in approval.text and "another conversation" in approval.description
    [left] = run.session.background
    [past] = [each for each in run.client.sessions(history=True) if each.native_id == left.id]
    assert f"{run.id} has this conversation open" in run.roost.refused("resume", past.id)
    run.roost.answer(run.id, "allow")
    run.wait(lambda now: now.state == "idle" and not now.background)
    assert run.subject.has_run(run, name)


def test_exit_is_confirmed_and_what_then_runs_elsewhere_is_not_resumed(run):
    roost, native_id = run.roost, run.ask("@@say Mine.").native_id
    assert run.send("/exit").is_command
    assert run.wait("ended").exit_code == 0 and not statuses(run)
    argv = ["opencode", "run", "--session", native_id, "Go on @@wait 300"]
    with subprocess.Popen(argv, env=roost.env, cwd=roost.work, stdin=subprocess.PIPE) as outside:
        try:
            assert f"`opencode` (process {outside.pid}," in roost.refused("resume", run.id)
        finally:
            outside.kill()
    assert not OpenCodeHistory().opened_by(native_id, roost.env, {})
