"""When a channel of real Codex is missing or broken, the session says why and shows no wrong state."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from roost.model.requests import Launch
from tests.contract.further import enter, statuses, wrap
from tests.rig.roost import PATH

pytestmark = pytest.mark.slow

CODEX = shutil.which("codex", path=PATH)


def assert_only_the_terminal_works(run, reason):
    session = run.wait(lambda now: now.limitation)
    assert reason in session.limitation and "terminal" in session.capabilities
    assert not {"send", "send_now", "approve", "interrupt"} & set(session.capabilities)


def newer(roost, pattern, replacement):
    script = Path(__file__).with_name("newer_codex.py")
    return wrap(
        roost, "codex", f'exec {shlex.join([sys.executable, str(script), CODEX, pattern, replacement])} "$@"'
    )


def test_the_trust_dialog_blocks_and_holds_the_first_prompt(shared_roost, start):
    subprocess.run(["git", "init", "-q", folder := shared_roost.folder / "untrusted"], check=True)
    run = start(cwd=str(folder), prompt="@@say First.", ready="blocked")
    run.wait(lambda now: now.label == "Trust this folder?" and now.hold)
    assert statuses(run) == ["queued"]
    run.roost.type(run.id, "\r")
    run.rest()
    assert run.text("assistant") == "First."


def test_the_sign_in_screen_blocks(shared_roost, start):
    (home := shared_roost.folder / "signed-out").mkdir()
    run = start(env=shared_roost.env | {"CODEX_HOME": str(home)}, ready="blocked")
    run.wait(lambda now: "Sign in" in (now.label or ""))


def test_a_dead_server_makes_the_state_unknown_and_a_resume_delivers_the_queue(start):
    run = start()
    name, _ = run.open_approval()
    run.send(run.subject.say(word := run.word()))
    for process in psutil.Process(run.session.pid).parent().children(recursive=True):
        if "app-server" in process.cmdline():
            process.kill()
    assert_only_the_terminal_works(run, "app-server has stopped")
    session = run.wait("unknown")
    assert not session.approvals and not session.completed_at and statuses(run) == ["queued"]
    run.client.stop(run.id)
    run.client.resume(run.id, Launch(env=run.roost.env))
    assert not run.rest().limitation and not run.subject.has_run(run, name)
    run.assert_received_once(word)


def test_without_an_app_server_the_tui_runs_alone_and_tells_its_state(shared_roost, start):
    script = f'[ "$1" = app-server ] && echo "unknown subcommand" && exit 2\nexec {shlex.quote(CODEX)} "$@"'
    run = start("--no-daemon", env=wrap(shared_roost, "codex", script))
    assert_only_the_terminal_works(run, "unknown subcommand")
    enter(run, run.subject.guarded(f"touch {(name := run.word())}"))
    run.roost.wait_for_screen(run.id, run.subject.dialog)
    run.wait("blocked")
    run.roost.type(run.id, run.subject.allow_keys)
    assert run.wait(lambda now: now.state == "idle").completed_at and run.subject.has_run(run, name)
    assert not [session for session in run.client.sessions() if session.external]  # it is Roost's own


@pytest.mark.parametrize(
    ("pattern", "replacement", "reason"),
    [
        ('"thread/resume"', '"thread/gone"', "does not understand"),
        ('"(turn/started|turn/completed|thread/status/changed)"', r'"v3/\1"', "does not announce its turns"),
        ('"type":"active"', '"type":"busy"', "'busy'"),
    ],
    ids=["a method", "notifications", "a status"],
)
def test_a_renamed_part_of_the_protocol_leaves_the_state_to_the_tui(
    shared_roost, start, pattern, replacement, reason
):
    run = start(env=newer(shared_roost, pattern, replacement))
    enter(run, f"@@hold {(gate := run.roost.work / run.word())}")
    assert_only_the_terminal_works(run, reason)
    assert run.wait("working").state_source == "osc7501"
    gate.touch()
    assert run.wait("idle").completed_at


def test_a_transcript_that_cannot_be_read_is_not_shown_as_an_empty_chat(shared_roost, start):
    run = start(env=newer(shared_roost, r"\.jsonl", ".other"))
    enter(run, "@@say Unseen.")
    assert_only_the_terminal_works(run, "cannot read this Codex's transcript")
    assert run.wait("idle").state_source == "osc7501"


def test_a_profile_of_model_and_permissions_is_shared(shared_roost, start):
    profile = 'model = "other"\nmodel_reasoning_effort = "low"\nsandbox_mode = "danger-full-access"\n'
    (shared_roost.user_home / ".codex/free.config.toml").write_text(profile)
    run = start("-p", "free")
    assert not run.ask(run.subject.command("touch free")).limitation and run.subject.has_run(run, "free")
    request = run.roost.model.requests[-1]
    assert (request["model"], request["reasoning"]["effort"]) == ("other", "low")
