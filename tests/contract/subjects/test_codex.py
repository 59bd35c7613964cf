import json
import shutil
import subprocess

import pytest

from tests.contract.subject import LivedIn, Subject

pytestmark = pytest.mark.slow

HABITS = """
[tui]
vim_mode_default = true
[tui.keymap.chat]
interrupt_turn = "f12"
[tui.keymap.composer]
submit = "f11"
[[hooks.UserPromptSubmit]]
hooks = [{type = "command", command = "grep -q forbidden && echo 'No such words' >&2 && exit 2; exit 0"}]
"""


class TestCodex(Subject):
    provider = "codex"
    tool = "exec_command"
    allow_keys, deny_keys, dialog = "y", "\x1b", "Would you like to run"
    model, mode = "gpt-5.5", "plan"
    settings = ".codex/config.toml"
    command_file = ".agents/skills/errand/SKILL.md"

    def prepare(self, roost):
        with (roost.user_home / ".codex/config.toml").open("a") as config:
            config.write("[tools.update_plan]\nenabled = true\n")

    def raise_dialog(self, run):
        subprocess.run(["git", "init", "-q", folder := run.roost.folder / run.word()], check=True)
        return run.roost.new("codex", cwd=str(folder), ready="blocked")

    def todos(self, *texts):
        steps = zip(texts, ("completed", "in_progress", "pending"), strict=True)
        plan = [{"step": text, "status": status} for text, status in steps]
        return f"@@tool update_plan {json.dumps({'plan': plan})} ;; @@say Planned."

    def submit(self, run, word):
        """Quick keys count as a paste, and so does an Enter soon after them, unless another key ends it."""
        run.roost.type(run.id, "\x1b[F\r")


class TestCodexLivedIn(LivedIn, TestCodex):
    settings = "elsewhere/config.toml"

    def live_in(self, roost):
        home = shutil.move(roost.user_home / ".codex", roost.user_home / "elsewhere")
        with (home / "config.toml").open("a") as config:
            config.write(HABITS)
        elsewhere = {"CODEX_HOME": str(home)}
        roost.start()
        trusting = roost.new("codex", env=roost.env | elsewhere, ready="blocked")
        roost.wait_for_screen(trusting, "Trust all")
        roost.type(trusting, "2")
        roost.wait_for_screen(trusting, "› 2.")
        roost.type(trusting, "\r")
        roost.wait(trusting, "idle")
        roost.client.stop(trusting)
        roost.kill()
        return elsewhere

    def test_what_goes_through_the_terminals_keys_works_with_these_keys_too(self, run):
        before = run.ask(self.say("Old."))
        run.roost.cli("set", run.id, "--mode", "workspace")
        run.ask("/clear")
        after = run.ask(self.say("New."))
        assert after.native_id != before.native_id and after.mode == "workspace"
        run.roost.cli("set", run.id, "--mode", "default")

    def test_a_message_that_a_hook_blocks_fails_and_the_queue_goes_on(self, run):
        blocked = run.send("forbidden")
        run.send(self.say(word := run.word()))
        run.until(lambda: word in run.text("assistant"))
        [failed] = run.client.queue(run.id)
        assert (failed.id, failed.status) == (blocked.id, "failed") and "No such words" in failed.problem
        assert "forbidden" not in run.text("user") + self.received(run)
        run.client.cancel(run.id, blocked.id)
