"""Real Claude Code beyond the contract: odd images and commands, limits, status lines and ways back."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from PIL import Image

from roost.model.errors import Unavailable
from roost.model.requests import NewMessage, SessionEdit
from tests.rig import plan_limits, scripted_model
from tests.rig.claude import subscribed
from tests.rig.roost import Roost
from tests.rig.waiting import until

pytestmark = pytest.mark.slow

SERVER = [sys.executable, str(Path(__file__).with_name("form_server.py"))]


def live(roost, session):
    return [item for item in roost.items(session, "user") if not item.undone]


def test_images_go_alone_with_a_file_and_in_mid_turn_and_a_typed_path_stays_text(roost, claude):
    Image.effect_noise((1500, 1500), 60).save(image := roost.folder / "noise.png")
    (notes := roost.folder / "notes.txt").write_text("Notes")
    roost.cli("send", claude, "", *["--attach", str(image)] * 2)
    roost.rest(claude)
    roost.ask(claude, typed := f"Attached file: {image}")
    assert len(scripted_model.images(roost.model.requests[-1])) == 2
    roost.client.send(claude, f"@@hold {(gate := roost.folder / 'image-gate')}")
    roost.wait_for_screen(claude, "line-01")
    roost.cli("send", claude, "And these", "--now", "--attach", str(image), "--attach", str(notes))
    roost.until(claude, lambda: [it.status for it in roost.client.queue(claude)] == ["accepted"])
    gate.touch()
    roost.rest(claude)
    alone, path, _, last = roost.items(claude, "user")
    assert (alone.text, len(alone.attachments), path.text) == ("", 2, typed)
    assert last.text == f"And these\n\nAttached file: {last.attachments[1].path}"
    assert len(scripted_model.images(roost.model.requests[-1])) == 3


def test_the_users_status_line_shows_and_a_limit_tells_when_it_ends(roost):
    (settings := roost.work / ".claude/settings.json").parent.mkdir(exist_ok=True)
    own = {"type": "command", "command": "grep -o 'display_name\":\"[A-Z]'", "padding": 7}
    settings.write_text(json.dumps({"statusLine": own}))
    session = roost.new("claude", env=subscribed(roost.env) | {"CLAUDE_CODE_MAX_RETRIES": "0"})
    roost.wait_for_screen(session, " " * 9 + 'display_name":"')
    settings.unlink()
    roost.ask(session, "Hello")
    [limit] = roost.wait(session, lambda now: now.limits).limits
    assert (limit.minutes, limit.used_percent, limit.resets_at) == (300, 42, plan_limits.RESETS_AT)
    for status, kind in ((529, "server"), (429, "server"), (400, "other")):
        assert roost.ask(session, f"@@error {status}").failure.kind == kind
    for seconds in (3600, 200_000):  # it waits for the first, and shows a menu for the second
        failure = roost.ask(session, f"@@limit {seconds}").failure
        assert failure.kind == "usage_limit"
        assert failure.resets_at == pytest.approx(time.time() + seconds, abs=300)
        assert roost.ask(session, "@@say Again.").failure is None
    roost.client.stop(session)


def test_a_model_chosen_in_mid_turn_is_applied_before_the_next_message(roost):
    session = roost.new("claude", cols=45)
    roost.client.send(session, f"@@hold {(gate := roost.folder / 'model-gate')}")
    roost.wait_for_screen(session, "line-01")
    assert roost.client.edit(session, SessionEdit(model="haiku")).pending_model == "haiku"
    roost.client.send(session, "Next")
    gate.touch()
    assert roost.rest(session).model == "haiku" and "haiku" in roost.model.requests[-1]["model"]
    roost.client.stop(session)


def test_listing_commands_runs_no_hook_or_server_and_leaves_no_conversation(roost):
    count = f"echo >> {(runs := roost.folder / 'runs')}"
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": count}]}]}
    (settings := roost.work / ".claude/settings.json").parent.mkdir(exist_ok=True)
    settings.write_text(json.dumps({"hooks": hooks, "enableAllProjectMcpServers": True}))
    server = {"command": "sh", "args": ["-c", f'{count}; exec "$@"', "sh", *SERVER]}
    (servers := roost.work / ".mcp.json").write_text(json.dumps({"mcpServers": {"own": server}}))
    session = roost.new("claude")
    roost.until(session, lambda: runs.exists() and runs.read_text() == "\n\n")

    def traces():
        return (
            runs.read_text(),
            len(roost.model.requests),
            {*roost.user_home.glob(".claude/projects/*/*.jsonl")},
        )

    before = traces()
    assert "compact" in roost.cli("commands", session) and traces() == before
    roost.client.stop(session)
    settings.unlink()
    servers.unlink()


def test_keys_typed_during_a_rewind_reach_neither_its_dialog_nor_the_old_prompt(roost, claude):
    roost.ask(claude, "Zebra")
    roost.client.send(claude, NewMessage("Anew", instead_of=live(roost, claude)[0].id))
    roost.until(claude, lambda: "Restore" in roost.client.screen(claude) or roost.texts(claude, "notice"))
    roost.type(claude, "mine")
    roost.wait_for_screen(claude, "mine")
    assert "Zebramine" not in roost.client.screen(claude)


def test_a_daemon_that_dies_in_a_rewind_leaves_no_dialog_to_hold_up_the_queue(roost, claude):
    roost.ask(claude, "Zebra")
    roost.client.send(claude, NewMessage("Anew", instead_of=live(roost, claude)[0].id))
    roost.until(claude, lambda: "Restore" in roost.client.screen(claude) or roost.texts(claude, "notice"))
    roost.kill()
    roost.start()
    roost.until(claude, lambda: "Restore" not in roost.client.screen(claude))
    assert not roost.wait(claude, "idle").approvals


DIE_BEFORE_SUBMITTING_REWIND = """
import os, sys
if "serve" in sys.orig_argv and not os.path.exists("died"):
    from roost.providers.driving.composer import Composer

    async def submit(self, message, submit=Composer._submit):
        if message.text == "/rewind":
            open("died", "w").close()
            os._exit(1)
        await submit(self, message)

    Composer._submit = submit
"""


def test_a_rewind_that_was_only_typed_when_the_daemon_died_goes_on(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(DIE_BEFORE_SUBMITTING_REWIND)
    with Roost(tmp_path) as roost:
        roost.env["PYTHONPATH"] = str(tmp_path)
        roost.ask(claude := roost.start().new("claude"), "Zebra")
        with suppress(Unavailable):
            roost.client.send(claude, NewMessage("Anew", instead_of=live(roost, claude)[0].id))
        until((tmp_path / "died").exists)
        roost.kill()
        roost.start()
        roost.until(claude, lambda: "Anew" in roost.model.conversation())
        assert "Zebra" not in roost.model.conversation()


def test_going_back_tells_equal_prompts_apart_changes_no_file_and_forks_elsewhere(roost):
    session = roost.new("claude", "--permission-mode", "acceptEdits", cols=45, rows=20)  # its list scrolls
    write = json.dumps({"file_path": str(made := roost.work / "made.txt"), "content": "Kept"})
    for text in ("Zebra", "Same", f"@@tool Write {write} ;; @@say {'Long ' * 30}\nDone.", "Same"):
        roost.ask(session, text)
    roost.ask(session, NewMessage("Second", instead_of=live(roost, session)[1].id))
    assert [item.text for item in live(roost, session)] == ["Zebra", "Second"]
    assert "Same" not in roost.model.conversation() and made.read_text() == "Kept"

    for command in ("init -q", "-c user.name=A -c user.email=a@example.com commit -q --allow-empty -m Begin"):
        subprocess.run(["git", *command.split()], cwd=roost.work, env=roost.env, check=True)
    fork = roost.cli("fork", session, "--at", live(roost, session)[1].id, "--worktree")
    roost.wait(fork, lambda now: now.approvals or now.state == "idle")
    if roost.client.session(fork).approvals:
        roost.answer(fork, "allow")
    roost.until(fork, lambda: live(roost, fork))
    roost.client.stop(fork)  # before Claude has saved it
    roost.cli("resume", fork)
    roost.ask(fork, "@@sh pwd ;; @@say There.")
    assert roost.texts(fork, "terminal") == [roost.client.session(fork).cwd] != [str(roost.work)]
    assert [item.text for item in live(roost, fork)] == ["Zebra", "@@sh pwd ;; @@say There."]
    assert [word in roost.model.conversation() for word in ("Zebra", "Same", "Second")] == [
        True,
        False,
        False,
    ]
    assert Path(roost.client.session(fork).transcript_path).is_relative_to(roost.user_home / ".claude")
    roost.client.stop(fork)
    roost.until(fork, lambda: not list(roost.home.runtimes.glob("*/*.jsonl")))  # the copy that it began from

    roost.ask(session, NewMessage("Anew", instead_of=live(roost, session)[0].id))
    assert [item.text for item in live(roost, session)] == ["Anew"]
    assert "Zebra" not in roost.model.conversation()
    roost.client.stop(session)
