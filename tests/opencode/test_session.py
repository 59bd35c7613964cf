"""The real OpenCode, in what the contract suite does not cover. The tests share one process, which has
the user's own port and password, so that they can ask it as another client."""

import json
import socket
import subprocess

import httpx
import pytest

from roost.model.approval import Answer
from roost.model.requests import NewMessage
from roost.providers.opencode.history import OpenCodeHistory
from tests.contract.run import Run
from tests.contract.subject import Subject
from tests.opencode.rig import calm
from tests.providers.bridged import assert_forks_elsewhere, assert_takes_bare_images, make_repository, refusal
from tests.usage.responses import used

pytestmark = pytest.mark.slow


class OpenCode(Subject):
    provider = "opencode"


@pytest.fixture(scope="module")
def shared_run(shared_roost):
    calm(shared_roost)
    make_repository(shared_roost)  # only there does OpenCode keep snapshots of files
    file = shared_roost.user_home / ".config/opencode/opencode.json"
    config = json.loads(file.read_text())
    config["permission"]["edit"] = "ask"
    config["command"] = {"greet": {"template": "@@say Hello $ARGUMENTS"}}
    file.write_text(json.dumps(config))
    shared_roost.env["OPENCODE_SERVER_PASSWORD"] = "mine"
    with socket.create_server(("127.0.0.1", 0)) as probe:
        (subject := OpenCode()).args = ("--port", str(probe.getsockname()[1]))
    return Run(shared_roost, subject)


def api(run):
    """As any other client of this OpenCode."""
    port, auth = run.subject.args[1], ("opencode", "mine")
    return httpx.Client(base_url=f"http://127.0.0.1:{port}", auth=auth, trust_env=False, timeout=90)


def stored_prompts(run):
    with api(run) as client:
        messages = client.get(f"/session/{run.session.native_id}/message").json()
    return [
        (each["info"]["agent"], each["parts"][0].get("text")) for each in messages if "model" in each["info"]
    ]


def tool(name, **given):
    hidden = json.dumps(given).replace("@", r"\u0040")  # a subagent's script is not its parent's
    return f"@@tool {name} {hidden} ;; @@say Went on."


def press(run, keys, then):
    run.roost.type(run.id, keys)
    run.roost.wait_for_screen(run.id, then)


def test_a_first_message_keeps_the_plan_mode_and_the_draft_of_the_terminal(run):
    press(run, "\t", then="Plan ·")
    run.wait(lambda now: now.mode == "plan")
    assert run.session.native_id is None
    run.ask("@@say One.")
    press(run, "my draft", then="my draft")
    assert run.ask("@@say Two.").mode == "plan"
    assert stored_prompts(run) == [("plan", "@@say One."), ("plan", "@@say Two.")]
    assert "my draft" in run.client.screen(run.id)
    press(run, "\x15\t", then="Build ·")
    run.wait(lambda now: now.mode == "build")


def test_an_interrupt_takes_the_approval_off_its_screen_and_its_list(run):
    name, _ = run.open_approval()
    run.roost.wait_for_screen(run.id, "Allow once")
    run.client.interrupt(run.id)
    assert not run.rest().approvals
    run.until(lambda: "Allow once" not in run.client.screen(run.id))
    with api(run) as client:
        assert client.get("/permission").json() == []
    assert not run.subject.has_run(run, name)


def test_a_steer_that_an_interrupt_overtakes_returns_to_the_queue(run):
    run.hold_turn()
    run.send(NewMessage(text := f"@@say {(word := run.word())}", now=True))
    run.until(lambda: ("build", text) in stored_prompts(run))
    run.client.interrupt(run.id)
    assert run.wait("idle").paused
    assert [message.status for message in run.client.queue(run.id)] == ["queued"]
    assert word not in run.text("user") and ("build", text) not in stored_prompts(run)
    run.client.resume_queue(run.id)
    run.rest()
    run.assert_received_once(word)


def test_questions_are_answered_or_dismissed(run):
    options = [{"label": "red", "description": "warm"}, {"label": "blue", "description": "cold"}]
    questions = [
        {"question": "Which colours?", "header": "Colours", "options": options, "multiple": True},
        {"question": "What name?", "header": "Name", "options": options},
    ]
    run.send(tool("question", questions=questions))
    approval = run.roost.approval(run.id)
    assert (approval.kind, run.session.label) == ("question", "Colours")
    assert [(each.text, each.multiple) for each in approval.questions] == [
        ("Which colours?", True),
        ("What name?", False),
    ]
    run.client.answer(run.id, approval.id, Answer(answers=[["red", "blue"], [word := run.word()]]))
    assert run.rest().completed_at
    assert "red, blue" in run.subject.received(run) and word in run.subject.received(run)

    run.send(tool("question", questions=questions))
    run.roost.answer(run.id, "deny")
    assert not run.rest().completed_at
    assert [item.tool.status for item in run.items("tool")] == ["completed", "denied"]


def test_an_edit_shows_its_diff_and_a_refusal_gives_its_reason(run):
    (file := run.roost.work / "notes.txt").write_text("old line\n")
    run.send("@@say Editing. " + tool("edit", filePath=str(file), oldString="old", newString="new"))
    approval = run.roost.answer(run.id, "deny", reason=(reason := run.word()))
    assert (approval.title, approval.text) == ("edit", str(file)) and "+new line" in approval.diff
    assert run.rest().completed_at and reason in run.subject.received(run)
    assert [item.kind for item in run.items()] == ["user", "assistant", "tool", "assistant"]
    assert run.items("tool")[0].id == approval.call and file.read_text() == "old line\n"


def test_a_subagent_works_under_its_call_and_its_approval_blocks(run):
    native_id, name = run.session.native_id, run.word()
    prompt = f"@@sh touch {name}"
    run.send(tool("task", description="Make it", subagent_type="general", prompt=prompt))
    assert f"touch {name}" in run.roost.approval(run.id).text
    assert [(each.kind, each.text) for each in run.session.background] == [("subagent", "Make it")]
    run.roost.answer(run.id, "allow")
    assert run.rest().native_id == native_id and run.subject.has_run(run, name)
    assert not run.session.background and [each.state for each in run.session.finished] == ["completed"]
    task, command = run.items("tool")
    assert (task.tool.name, task.tool.status, task.parent) == ("task", "completed", None)
    assert (command.tool.name, command.parent) == ("bash", task.id)
    replies = [(item.text, item.parent) for item in run.items("assistant")]
    assert replies == [("Finished.", task.id), ("Went on.", None)]


def test_history_reads_the_same_items_from_its_database_and_from_an_export(run):
    run.ask("@@think Hm. @@say Looking. @@sh echo seen; false ;; @@say Done.")
    history, session, roost = OpenCodeHistory(), run.session, run.roost

    def shape(items):
        return [(i.id, i.kind, i.text, i.parent, i.call, i.tool) for i in {i.id: i for i in items}.values()]

    [location] = [found.location for found in history.find(roost.env) if session.native_id in found.location]
    batches = list(history.read(location, None))
    assert shape(item for batch in batches for item in batch.items) == shape(roost.items(run.id))
    facts = batches[-1].facts
    assert (facts.cwd, facts.model, used(facts), facts.skipped) == (
        session.cwd,
        session.model,
        session.usage,
        0,
    )

    with (export := roost.work / "export.json").open("w") as file:
        command = ["opencode", "export", session.native_id]
        subprocess.run(command, env=roost.env, cwd=roost.work, stdout=file, check=True)
    assert history.recognises(export)
    exported = [item for batch in history.read(str(export), None) for item in batch.items]
    assert shape(exported) == shape(item for item in roost.items(run.id) if item.parent is None)


def test_commands_run_as_they_would_in_the_terminal(run):
    assert run.send("/greet world").is_command
    run.rest()
    assert run.text("assistant") == "Hello world"
    run.ask(f"!echo {(word := run.word())}")
    assert word in run.text("terminal")
    run.ask("/compact")
    assert "compacted" in run.text("notice")
    assert run.session.context is None
    assert "only in the terminal" in refusal(run, "/models")
    assert "no command /nonesuch" in refusal(run, "/nonesuch")
    run.ask("/tmp is full")
    assert "/tmp is full" in run.subject.received(run)


def test_a_mentioned_file_reaches_the_model_only_from_its_folder(run):
    for path in (run.roost.work / "near.txt", run.roost.work / "a b.txt", run.roost.work.parent / "far.txt"):
        path.write_text(f"inside {path.stem}")
    run.ask(text := 'Compare @near.txt, @"a b.txt" and @../far.txt')
    received = run.subject.received(run)
    assert "inside near" in received and "inside a b" in received and "inside far" not in received
    assert run.text("user") == text


def test_images_need_no_text_and_a_model_that_sees(run):
    assert_takes_bare_images(run)


def test_a_fork_at_a_message_works_in_another_folder(run):
    assert_forks_elsewhere(run)


def test_going_back_changes_no_file_and_takes_the_to_dos_back(run):
    run.ask(tool("todowrite", todos=[{"content": "Mend it", "status": "pending", "priority": "low"}]))
    assert run.ask(run.subject.command("echo new > written")).todos
    run.ask(NewMessage("@@say Instead.", instead_of=run.items("user")[-2].id))
    assert (run.roost.work / "written").read_text() == "new\n" and not run.session.todos
    assert "Mend it" not in run.subject.received(run)


def test_a_picker_blocks_and_holds_messages(run):
    press(run, "\x10", then="Commands")
    run.wait("blocked")
    run.send(f"@@say {(word := run.word())}")
    run.wait(lambda now: now.hold)
    run.roost.type(run.id, "\x1b")
    run.rest()
    run.assert_received_once(word)


def test_it_follows_the_terminal_to_a_new_conversation_and_back(run):
    first = run.ask("@@say In the first.").native_id
    run.roost.type(run.id, "\x18n")
    run.wait(lambda now: now.native_id is None)
    assert run.roost.items(run.id) == []
    [past] = [each for each in run.client.sessions(history=True) if each.native_id == first]
    assert past.archived and "In the first." in run.roost.texts(past.id, "assistant")

    press(run, "@@say Typed.", then="Typed.")
    run.roost.type(run.id, "\r")
    second = run.wait(lambda now: now.completed_at and now.state == "idle").native_id
    assert second not in (None, first) and run.roost.texts(run.id, "assistant") == ["Typed."]

    with api(run) as client:
        client.post("/tui/select-session", json={"sessionID": first}).raise_for_status()
    run.wait(lambda now: now.native_id == first)
    run.ask("@@say Back.")
    assert run.roost.texts(run.id, "assistant")[-2:] == ["In the first.", "Back."]
    assert [each.id for each in run.client.sessions(history=True) if each.native_id == first] == [run.id]

    assert run.ask("/new").native_id is None
    run.ask("@@say Afresh.")
    assert run.roost.texts(run.id, "user") == ["@@say Afresh."]


def test_without_its_plugin_only_the_terminal_works_and_the_state_is_unknown(run):
    run.hold_turn()
    for search, listed, other in [("Plugins", "Commands", "Switch model"), ("roost", "toggle", "Internal")]:
        press(run, "\r" if search == "roost" else "\x10", then=listed)
        run.roost.wait_for_screen(run.id, other)
        run.roost.type(run.id, search)
        run.until(lambda other=other: other not in run.client.screen(run.id))
    run.roost.type(run.id, "\r")
    session = run.wait(lambda now: now.limitation)
    assert "switched off" in session.limitation and session.state == "unknown"
    assert "terminal" in session.capabilities and "send" not in session.capabilities
    run.release()
    run.roost.type(run.id, "\x1b")
    run.roost.wait_for_screen(run.id, "Released.")
    assert run.session.state == "unknown"
