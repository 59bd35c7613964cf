"""How real Pi starts under Roost, and what happens when the extension cannot do its work."""

import os
import shlex
import shutil
import subprocess
import time
from pathlib import Path
from subprocess import DEVNULL, PIPE

import psutil
import pytest

import roost as package
from roost.model.approval import Answer
from roost.providers import registry
from tests.contract.further import enter, statuses, wrap
from tests.contract.run import Run
from tests.rig.roost import PATH

pytestmark = pytest.mark.slow

PI = shlex.quote(shutil.which("pi", path=PATH) or "pi")


def newer(roost, word):
    """Pi as it would be if it had renamed this word of its API: the extension's copy is changed instead."""
    change = f'for f in "${{2%/*}}"/*.js; do sed s/{word}/gone/ "$f" > "$f.new"; mv "$f.new" "$f"; done'
    return wrap(roost, "pi", f'{change}\nexec {PI} "$@"')


def test_the_extension_is_this_launchs_own_and_outlives_the_package(stopped_roost, subject):
    roost, installed = stopped_roost, stopped_roost.folder / "installed"
    shutil.copytree(
        Path(package.__file__).parent, installed / "roost", ignore=shutil.ignore_patterns("static")
    )
    roost.env["PYTHONPATH"] = str(installed)
    run = Run(roost, subject).begin()
    run.ask(subject.say("Before."))
    assert not (roost.user_home / ".pi/agent/extensions").exists()
    assert "roost" not in (roost.user_home / subject.settings).read_text()
    run.crash_daemon(meanwhile=lambda: shutil.rmtree(installed))
    enter(run, "/reload")
    roost.wait_for_screen(run.id, "Reloaded")
    assert not run.ask(subject.say("After.")).limitation
    assert run.text("assistant") == "Before.\nAfter."


def test_the_trust_dialog_blocks_and_holds_the_first_prompt(shared_roost, start):
    (extensions := shared_roost.folder / "untrusted/.pi/extensions").mkdir(parents=True)
    (extensions / "own.js").write_text("export default () => {}")
    run = start(cwd=str(extensions.parents[1]), prompt="@@say First.", ready="blocked")
    run.wait(lambda now: now.label == "Trust project folder?" and now.hold)
    assert statuses(run) == ["queued"]
    card = run.roost.approval(run.id)
    assert len(card.choices) == 5 and "project extensions" in " ".join(card.text.split())
    run.crash_daemon()
    run.client.answer(run.id, card.id, Answer("trust-once"))
    run.rest()
    assert run.text("assistant") == "First." and "own.js" in run.client.screen(run.id)
    assert not (shared_roost.user_home / ".pi/agent/trust.json").exists()


def test_a_limit_tells_when_it_ends_and_a_server_error_is_one(shared_roost, start):
    (folder := shared_roost.folder / "impatient/.pi").mkdir(parents=True)
    (folder / "settings.json").write_text('{"retry": {"enabled": false}}')
    run = start("--approve", cwd=str(folder.parent))
    failure = run.ask("@@limit 9000").failure
    assert failure.kind == "usage_limit" and failure.resets_at == pytest.approx(failure.at + 9000, abs=100)
    assert [run.ask(f"@@error {status}").failure.kind for status in (503, 400)] == ["server", "other"]


def test_print_mode_is_headless_and_the_picker_that_resumes_it_blocks(shared_roost, start):
    printed = shared_roost.wait(shared_roost.new("pi", "-p", "Please @@say Printed.", ready=None), "ended")
    assert (printed.kind, printed.exit_code) == ("headless", 0)
    assert shared_roost.texts(printed.id, "assistant") == ["Printed."]
    run = start("--resume", prompt="@@say Picked.", ready="blocked")
    run.roost.wait_for_screen(run.id, "› Please")
    assert statuses(run) == ["queued"]
    run.roost.type(run.id, "\r")
    assert run.rest().native_id == printed.native_id and run.text("assistant") == "Printed.\nPicked."


def test_a_renamed_function_leaves_the_terminal_and_its_state(shared_roost, start):
    run = start(env=newer(shared_roost, "getLeafId"), ready=None)
    session = run.wait(lambda now: now.limitation and now.state == "idle")
    assert "extension is not running" in session.limitation and "send" not in session.capabilities
    enter(run, f"Now @@hold {(gate := run.roost.work / run.word())}")
    assert run.wait("working").state_source == "osc7501"
    gate.touch()
    assert run.wait("idle").completed_at


def test_a_turn_ends_without_the_event_that_says_so(shared_roost, start):
    run = start(env=newer(shared_roost, "agent_settled"))
    assert run.ask(run.subject.say("Done.")).completed_at and run.text("assistant") == "Done."


def test_selesai_is_labelled_unverified_and_hosted_as_pi_is(shared_roost, start):
    """Pi stands in for it, so this proves Roost's side only."""
    info = registry.load()["selesai"].info
    assert (info.support, info.tested_version) == ("unverified", None)
    run = start(provider="selesai", env=wrap(shared_roost, "selesai", f'exec {PI} "$@"'))
    assert run.ask(run.subject.say("Halo.")).provider == "selesai" and run.text("assistant") == "Halo."


def test_a_conversation_that_another_session_has_open_gets_no_second_writer(shared_roost, start):
    first = start()
    path = first.ask("@@say First.").transcript_path
    first.hold_turn()
    first.send("This keeps its tab.")
    first.client.stop(first.id)
    ended, second = first.id, start("--session", path)
    pid = second.session.pid
    shared_roost.cli("resume", ended)
    now = second.client.session(ended)
    assert (now.id, now.pid) == (second.id, pid)


def test_a_conversation_is_not_resumed_while_a_plain_pi_writes_to_it(shared_roost, start):
    def outside(*args):
        argv = ["pi", "--mode", "rpc", *args]
        return subprocess.Popen(argv, env=roost.env, cwd=roost.work, stdin=PIPE, stdout=DEVNULL)

    roost = shared_roost
    with outside():  # merely running in the same folder
        run = start()
        path = run.ask("@@say Mine.").transcript_path
        run.client.stop(run.id)
        roost.cli("resume", run.id)
        run.rest()
        run.client.stop(run.id)
    os.utime(path, (time.time() - 60,) * 2)  # a process's start is known only to the second
    with outside("--session", path) as writer:
        run.until(lambda: psutil.Process(writer.pid).cmdline()[:1] == ["pi"])
        assert "as far as can be told" in roost.refused("resume", run.id)
        writer.stdin.write(b'{"type": "prompt", "message": "@@say Theirs."}\n')
        writer.stdin.flush()
        run.until(lambda: run.text("assistant") == "Mine.\nTheirs.")
        assert f"`pi` (process {writer.pid}," in roost.refused("resume", run.id)
        writer.kill()
    roost.cli("resume", run.id)
