"""What the messages of Roo Code and Cline mean."""

import json

import pytest

from roost.model import wire
from roost.providers.ide.extensions import calls
from roost.providers.ide.extensions.task import Said, Task, standing_of
from roost.providers.ide.extensions.transcript import Transcript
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
    entries = Transcript(given, standing_of(given, {}), {}, is_roo=True).entries()
    assert [entry.item.tool.status for entry in entries if entry.item.tool] == [status]


def test_an_approval_shows_the_whole_command_or_the_diff():
    command = "echo\nOutput:\nrm -r ~"
    assert calls.approval_of(Said(1, "command", command, asks=True), "a", None).text == command
    edit = {"tool": "appliedDiff", "path": "a.py", "content": "@@ -1 +1 @@\n-a\n+b"}
    approval = calls.approval_of(Said(1, "tool", json.dumps(edit), asks=True), "a", None)
    assert (approval.title, approval.text, approval.diff) == ("appliedDiff", "a.py", edit["content"])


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
            items = [e.item for e in Transcript(given, standing_of(given, {}), {}, is_roo=True).entries()]
            approval = calls.approval_of(said, "a", None)
            assert len(items) == 3 and "None" not in wire.encode([items, approval]).decode()
