"""What people do in the terminal of real Codex works from the chat too, and the terminal stays in step."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image

from roost.model.approval import Answer
from roost.model.errors import Conflict, Invalid
from roost.model.requests import Fork, Launch, NewMessage, SessionEdit
from roost.model.session import PlanLimit
from tests.contract.further import enter, statuses, steer
from tests.rig import plan_limits

pytestmark = pytest.mark.slow

PLAN = "@@say <proposed_plan>\n# Plan\n1. Look\n</proposed_plan>"


def screen(run):
    return run.client.screen(run.id)


def last_turn(run):
    records = map(json.loads, Path(run.session.transcript_path).read_text().splitlines())
    return [record["payload"] for record in records if record["type"] == "turn_context"][-1]


def choose(run, card, label):
    [choice] = [choice.id for choice in card.choices if choice.label == label]
    run.client.answer(run.id, card.id, Answer(choice))


def failure_of(run, message):
    sent = run.send(message)
    run.until(lambda: statuses(run) == ["failed"])
    return run.client.cancel(run.id, sent.id).problem


def test_compact_and_review_run_as_commands(run):
    run.ask(run.subject.say("Before."))
    assert run.ask("/compact").context.used > 192  # Codex's estimate, with its own instructions
    counted = run.session.usage.output_tokens
    run.ask("/review @@say Reviewed.")
    run.wait(lambda now: now.usage.output_tokens == counted + 42)
    run.crash_daemon()
    assert run.ask("/review").completed_at and "current code changes" in run.subject.received(run)
    run.ask("/rename A better title")
    run.wait(lambda now: now.title == "A better title")
    assert run.text("user").splitlines()[1:-1] == ["/compact", "/review @@say Reviewed.", "/review"]
    assert "Context compacted" in run.text("notice") and "Reviewed." in run.text("assistant")
    assert "Code review finished" in screen(run)
    run.ask("/init")
    run.until(lambda: "AGENTS.md" in run.subject.received(run))
    assert not any(f"/{name}" in run.subject.received(run) for name in ("compact", "rename", "init"))


def test_a_review_can_be_stopped_and_a_goal_set(run):
    run.send("/review @@wait 300")
    run.until(lambda: run.subject.received(run).endswith("@@wait 300"))
    run.client.interrupt(run.id)
    assert not run.wait("idle").completed_at
    run.send("/goal @@wait 301")
    run.until(lambda: "@@wait 301" in run.subject.received(run))
    run.client.interrupt(run.id)
    run.wait("idle")
    run.ask("/goal clear")


def test_new_waits_for_a_draft_and_the_next_message_goes_to_the_new_thread(run):
    before = run.ask(run.subject.say(old := run.word()))
    run.roost.type(run.id, "half a thought")
    run.roost.wait_for_screen(run.id, "› half a thought")
    run.send("/new")
    run.send(run.subject.say(new := run.word()))
    run.wait(lambda now: now.hold and "draft" in now.hold.text)
    run.roost.type(run.id, "\x15")
    assert run.rest().native_id != before.native_id
    assert run.roost.texts(run.id, "assistant") == [new] and old not in run.subject.received(run)
    run.roost.wait_for_screen(run.id, f"• {new}")


def test_what_cannot_run_is_refused_and_never_reaches_the_model(run):
    for text, reason in (("/theme", "Only Codex's terminal"), ("/compact hard", "takes no text")):
        with pytest.raises(Invalid, match=reason):
            run.send(text)
    assert "no command or skill /nosuch" in failure_of(run, "/nosuch thing")
    for text in ("/etc/hosts is odd", "/tmp is full"):
        run.ask(text)
        assert run.subject.received(run).endswith(text)
    assert "nosuch" not in run.subject.received(run)


@pytest.mark.parametrize(("mode", "is_known"), [("readonly", False), ("read-only", True)])
def test_a_first_message_waits_if_its_mode_is_mistyped(shared_roost, mode, is_known):
    session = shared_roost.new("codex", mode=mode, prompt="@@say Done.", ready=None)
    now = shared_roost.wait(session, lambda now: now.completed_at or (now.hold and now.hold.stalled))
    assert (now.mode == mode) == bool(now.completed_at) == is_known
    shared_roost.client.stop(session)


def test_images_go_alone_and_in_mid_turn(run):
    Image.new("RGB", (8, 8)).save(path := run.roost.folder / "dot.png")
    before = len(run.subject.received_images(run)) if run.roost.model.requests else 0
    run.roost.cli("send", run.id, "", "--attach", str(path), "--attach", str(path))
    run.rest()
    run.hold_turn()
    run.roost.cli("send", run.id, "Also this", "--now", "--attach", str(path))
    run.release()
    run.rest()
    alone, _, steered = run.items("user")
    assert [(it.text, len(it.attachments)) for it in (alone, steered)] == [("", 2), ("Also this", 1)]
    assert len(run.subject.received_images(run)) == before + 3
    assert "Fork from it" in failure_of(run, NewMessage("lost", instead_of=alone.id))


def test_a_permission_level_holds_for_this_session_and_follows_the_terminal(run):
    settings = run.roost.user_home / run.subject.settings
    saved = settings.read_text()
    assert run.session.modes[0].label == "Default (Read Only)"
    run.hold_turn()
    assert run.client.edit(run.id, SessionEdit(mode="full-access")).pending_mode == "full-access"
    run.release()
    run.ask(run.subject.command(f"touch {(name := run.word())}"))
    assert run.subject.has_run(run, name) and run.session.mode == "full-access"
    for mode, sandbox, reviewer in (
        ("auto-review", "workspace-write", "auto_review"),
        ("read-only", "read-only", "user"),
        ("full-access", "danger-full-access", "user"),
        ("default", "read-only", "user"),
    ):
        run.roost.cli("set", run.id, "--mode", mode)
        assert run.ask(run.subject.say("Set.")).mode == mode
        turn = last_turn(run)
        assert (turn["sandbox_policy"]["type"], turn["approvals_reviewer"]) == (sandbox, reviewer)
    assert settings.read_text() == saved
    enter(run, "/permissions")
    choose(run, run.roost.approval(run.id), "Ask for approval")
    run.wait(lambda now: now.mode == "workspace" and now.state == "idle")
    run.client.edit(run.id, SessionEdit(mode="auto-review"))
    run.ask("/new")
    enter(run, run.subject.say(typed := run.word()))
    run.until(lambda: typed in run.roost.texts(run.id, "assistant"))
    assert run.rest().mode == "auto-review" == last_turn(run)["approvals_reviewer"].replace("_", "-")
    run.client.edit(run.id, SessionEdit(mode="default"))


@pytest.mark.parametrize("label", ["Yes, implement this plan", "Yes, clear context and implement"])
def test_a_plan_is_carried_out_before_the_message_that_waits(run, label):
    run.send(f"/plan {PLAN}")
    run.send(run.subject.say(word := run.word()))
    card = run.roost.approval(run.id)
    assert (card.title, card.kind) == ("Implement this plan?", "plan") and "1. Look" in card.text
    assert [choice.effect for choice in card.choices] == ["allow", "allow", "deny"]
    run.crash_daemon()
    assert run.wait("blocked").approvals == [card] and statuses(run) == ["queued"]
    choose(run, card, label)
    assert run.rest().mode == "default"
    carried_out, waited = run.roost.texts(run.id, "user")[-2:]
    assert "implement" in carried_out.lower() and word in waited
    assert run.roost.texts(run.id, "assistant")[-2].startswith("echo")
    with pytest.raises(Conflict, match="no longer open"):
        choose(run, card, label)


def test_going_back_leaves_the_terminal_and_the_to_do_list_true(start):
    run = start("-c", "tools.update_plan.enabled=true")
    run.ask(run.subject.todos("a", "b", "c"))
    run.client.edit(run.id, SessionEdit(mode="workspace", model=run.subject.model))
    run.hold_turn()
    steer(run, run.subject.todos("x", "y", dropped := run.word()))
    run.release()
    before = run.rest()
    first, second, steered = run.items("user")
    assert "began a turn" in failure_of(run, NewMessage("lost", instead_of=steered.id))
    after = run.ask(NewMessage(run.subject.say(new := run.word()), instead_of=second.id))
    assert [todo.text for todo in after.todos] == ["a", "b", "c"]
    assert (after.native_id, after.mode, after.model) == (before.native_id, "workspace", before.model)
    run.roost.wait_for_screen(run.id, f"• {new}")
    assert dropped not in screen(run) and run.subject.used_model(run)
    run.client.stop(run.id)
    run.client.resume(run.id, Launch(env=run.roost.env))
    run.ask(first.text)
    assert not run.ask(NewMessage(run.subject.say("Anew."), instead_of=first.id)).todos
    run.assert_chat_is_true()


@pytest.mark.parametrize("is_cut", [False, True])
def test_a_fork_works_in_its_own_folder(start, shared_roost, is_cut):
    git = ["git", "-C", shared_roost.work, "-c", "user.name=t", "-c", "user.email=t@example.com"]
    for args in (["init", "-q"], ["commit", "-q", "--allow-empty", "-m", "Begin"]):
        subprocess.run([*git, *args], check=True)
    run = start()
    run.ask(run.subject.say("Kept."))
    run.ask(run.subject.say(last := run.word()))
    parent, at = run.id, run.items("user")[1].id if is_cut else None
    run.id = run.client.fork(parent, Fork(run.roost.env, at=at, worktree=True)).id
    run.client.stop(parent)
    fork = run.ask(run.subject.command("pwd"))
    assert run.text("terminal").strip() == fork.cwd != str(run.roost.work)
    assert (last in run.subject.received(run)) != is_cut


def test_hooks_are_trusted_and_mcp_and_permission_requests_answered_on_cards(start):
    server = json.dumps([str(Path(__file__).with_name("shop_server.py"))])
    run = start(
        *("-c", f"mcp_servers.shop={{command='{sys.executable}',args={server}}}"),
        *("-c", "hooks.Stop=[{hooks=[{type='command',command='true'}]}]"),
        *("--enable", "request_permissions_tool"),
        ready="blocked",
    )
    card = run.roost.approval(run.id)
    assert (card.title, len(card.choices)) == ("Hooks need review", 3)
    run.roost.cli("approve", run.id)
    run.send(order := "@@tool mcp__shop.order {} ;; @@say Ordered.")
    card = run.wait(lambda now: now.approvals and now.approvals[0].kind == "tool").approvals[0]
    assert [it.id for it in card.choices] == ["allow", "allow_session", "allow_always", "deny", "cancel"]
    choose(run, card, "Allow for this session")
    form = run.roost.approval(run.id)
    assert (form.kind, [question.text for question in form.questions]) == ("form", ["Count", "Size"])
    with pytest.raises(Invalid, match="most is 9"):
        run.client.answer(run.id, form.id, Answer(answers=[["10"], ["large"]]))
    run.client.answer(run.id, form.id, Answer(answers=[["3"], ["large"]]))
    run.rest()
    assert json.loads(run.text("tool")) == {"action": "accept", "content": {"count": 3, "size": "large"}}
    run.send(order)
    assert run.roost.answer(run.id, "deny").kind == "form"  # the tool itself is allowed by now
    run.rest()
    run.send('@@tool request_permissions {"permissions":{"network":{"enabled":true}}} ;; @@say Got.')
    choose(run, run.roost.approval(run.id), "Allow for this session")
    run.rest()
    assert "session" in run.items("tool")[-1].text


def test_an_edit_has_the_line_numbers_of_its_file(run):
    (run.roost.work / "long.txt").write_text("".join(f"line {number}\n" for number in range(1, 60)))
    patch = "*** Begin Patch\n*** Update File: long.txt\n-line 40\n+forty\n*** End Patch"
    run.send(f"@@sh apply_patch <<'EOF'\n{patch}\nEOF\n ;; @@say Patched.")
    assert "@@ -39,3 +39,3 @@" in run.roost.answer(run.id, "allow").diff
    run.rest()
    assert "@@ -39,3 +39,3 @@" in run.items("tool")[0].tool.diff


def test_a_usage_limit_has_its_reset_time_and_the_next_message_goes_on(run):
    limits = run.ask(run.subject.say("Within.")).limits
    assert limits == [PlanLimit(300, plan_limits.USED_PERCENT, plan_limits.RESETS_AT)]
    session = run.ask("@@limit 5000")
    assert (session.failure.kind, session.limits[0].used_percent) == ("usage_limit", 100)
    assert (
        session.failure.resets_at == session.limits[0].resets_at == pytest.approx(time.time() + 5000, abs=300)
    )
    assert run.ask(run.subject.say("Again.")).failure is None


def test_a_failing_service_is_a_server_failure_and_a_resume_keeps_the_meters(start):
    retries = (f"model_providers.mock.{kind}_max_retries=0" for kind in ("request", "stream"))
    run = start(*(f"--config={it}" for it in (*retries, "tools.update_plan.enabled=true")))
    before = run.ask(run.subject.todos("a", "b", "c"))
    assert [run.ask(f"@@error {status}").failure.kind for status in (500, 502)] == ["server"] * 2
    run.client.stop(run.id)
    run.client.resume(run.id, Launch(env=run.roost.env))
    after = run.rest()
    assert (after.context, after.todos) == (before.context, before.todos)
