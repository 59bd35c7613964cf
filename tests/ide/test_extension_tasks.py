"""What the messages of Roo Code and Cline mean."""

import json

import pytest

from roost.model import wire
from roost.model.item import Item, Tool
from roost.providers.ide.chat import Entry
from roost.providers.ide.extensions import calls
from roost.providers.ide.extensions.task import Said, Task, standing_of
from roost.providers.ide.extensions.transcript import Transcript
from roost.providers.ide.redrawn import Redrawn
from tests.providers.mutation import JUNK


def task(*kinds, **facts):
    """A kind that ends in `?` is an ask. Each message's `ts` is its place."""
    said = [Said(n, kind.rstrip("?"), "x", kind.endswith("?")) for n, kind in enumerate(["text", *kinds])]
    return Task(heard=True, id="t", messages=said, **facts)


@pytest.mark.parametrize(
    ("given", "state", "outcome"),
    [
        (Task(), "unknown", None),
        (task("text"), "working", None),
        (task("command?", "checkpoint_saved"), "blocked", None),
        (task("command?", running=1), "working", None),
        (task("command?", "command_output?"), "working", None),
        (task("tool?", "command_output"), "blocked", None),
        (task("command?", automatic=True), "working", None),
        (task("command?", automatic=True, confirmed=1), "blocked", None),
        (task("api_req_failed?", automatic=True), "blocked", None),
        (task("something_new?"), "blocked", None),
        (task("completion_result?", "command_output"), "idle", "completed"),
        (task("resume_task?"), "idle", "interrupted"),
        (task("command?", phase="streaming"), "working", None),
        (task("followup?", phase="awaiting_followup", anchor=1), "blocked", None),
        (task("followup?", "text", phase="awaiting_followup"), "idle", "completed"),
        (task("api_req_failed?", phase="error", anchor=1), "idle", "failed"),
        (task("command", phase="awaiting_approval", anchor=1), "working", None),
        (Task(heard=True, messages=[Said(1, "text")], phase="idle"), "idle", None),
        (task("text", phase="something_new"), "unknown", None),
    ],
)
def test_state(given, state, outcome):
    standing = standing_of(given, {})
    assert (standing.state, standing.outcome) == (state, outcome)


@pytest.mark.parametrize(
    ("after", "status"),
    [
        ([], "running"),
        (["command_output"], "running"),
        (["user_feedback", "command_output", "api_req_started"], "completed"),
        (["user_feedback", "api_req_started"], "denied"),
        (["error", "api_req_started"], "failed"),
        (["resume_task?"], "interrupted"),
        (["command_output", "resume_task?"], "interrupted"),
    ],
)
def test_what_follows_a_command_that_was_answered_in_the_panel_tells_its_status(after, status):
    given = task("command?", *after)
    entries = Transcript(given, standing_of(given, {}), {}, "roo").entries()
    assert [entry.item.tool.status for entry in entries if entry.item.tool] == [status]


def test_a_command_that_was_aborted_is_interrupted_though_the_agent_went_on():
    given = task("command?", "command_output", "api_req_started", cut_short={"1": "interrupted"})
    entries = Transcript(given, standing_of(given, {}), {1: True}, "roo").entries()
    assert [entry.item.tool.status for entry in entries if entry.item.tool] == ["interrupted"]


@pytest.mark.parametrize(
    ("provider", "kind", "fields", "name"),
    [
        ("roo", "tool", {"tool": "listFilesRecursive"}, "list_files"),
        ("roo", "tool", {"tool": "updateTodoList"}, "update_todo_list"),
        ("roo", "use_mcp_server", {"type": "access_mcp_resource", "serverName": "s"}, "access_mcp_resource"),
        ("roo", "use_mcp_server", {"serverName": "s", "toolName": "getIt"}, "mcp--s--getIt"),
        ("cline", "use_mcp_server", {"serverName": "s", "toolName": "getIt"}, "s__getIt"),
        ("cline", "tool", {"tool": "searchFiles"}, "search_codebase"),
        ("cline", "tool", {"tool": "editedExistingFile", "diff": "*** Begin Patch\n"}, "apply_patch"),
        ("cline", "use_subagents", {"prompts": ["Look"]}, "spawn_agent"),
    ],
)
def test_a_call_has_the_name_that_the_model_used(provider, kind, fields, name):
    assert calls.tool_of(provider, Said(1, kind, json.dumps(fields))).name == name


def test_an_edit_of_clines_has_a_diff():
    edit = {
        "tool": "editedExistingFile",
        "path": "a",
        "content": "------- SEARCH\nx\n=======\ny\n+++++++ REPLACE",
    }
    assert {"-x", "+y"} <= {*calls.tool_of("cline", Said(1, "tool", json.dumps(edit))).diff.splitlines()}


def test_a_row_that_is_drawn_anew_finds_its_item_and_a_new_one_overwrites_none():
    def call(item_id, command, status):
        return Item(item_id, 0, "tool", tool=Tool("run", status=status, summary=command))

    def ids(drawing, *items):
        redrawn.learn(drawing, [Entry(item, series="t:tool") for item in items])
        return [redrawn.lasting(item.id) for item in items]

    rows = [("make", "denied"), ("make", "completed"), ("ls", "completed"), ("rm", "denied")]
    stored = {f"t:tool.{n}": call("", *row) for n, row in enumerate(rows, 1)}
    redrawn = Redrawn(stored.get)
    drawn = [call(f"#{n}", command, "completed") for n, command in enumerate(("make", "missed", "ls"))]
    assert ids("second", *drawn) == ["t:tool.2", "t:tool.5", "t:tool.3"]
    assert ids("second", call("#7", "rm", "running")) == ["t:tool.6"]
    assert redrawn.lasting("#0:output") == "t:tool.2:output"


def test_an_approval_shows_the_whole_command_or_the_diff():
    command = "echo\nOutput:\nrm -r ~"
    assert calls.approval_of("roo", Said(1, "command", command, asks=True), "a", None).text == command
    edit = {"tool": "appliedDiff", "path": "a.py", "content": "@@ -1 +1 @@\n-a\n+b"}
    approval = calls.approval_of("roo", Said(1, "tool", json.dumps(edit), asks=True), "a", None)
    assert (approval.title, approval.text, approval.diff) == ("apply_diff", "a.py", edit["content"])


@pytest.mark.parametrize("offered", [{"suggest": [{"answer": "Red"}]}, {"options": ["Red"]}])
def test_a_question_has_the_options_of_either_extension(offered):
    question = calls.question_of(Said(1, "followup", json.dumps({"question": "Which?", **offered})))
    assert (question.text, [option.label for option in question.options]) == ("Which?", ["Red"])


@pytest.mark.parametrize("junk", JUNK, ids=repr)
def test_an_odd_field_costs_no_message(junk):
    kinds = {
        "tool": {"tool": "readFile", "path": "a.py", "content": "x"},
        "followup": {"question": "Which?", "suggest": [{"answer": "Red"}]},
        "plan_mode_respond": {"response": "A plan"},
        "api_req_failed": {"message": "No"},
    }
    for kind, fields in kinds.items():
        for key in fields:
            given = task("text")
            given.messages.insert(1, said := Said(7, kind, json.dumps(fields | {key: junk}), asks=True))
            items = [e.item for e in Transcript(given, standing_of(given, {}), {}, "roo").entries()]
            approval = calls.approval_of("roo", said, "a", None)
            assert len(items) == 3 and "None" not in wire.encode([items, approval]).decode()
