"""What Roost decides about Claude Code from text alone."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

from roost.model.approval import Approval
from roost.model.errors import Conflict
from roost.model.item import Item, Tool
from roost.model.session import Todo
from roost.providers.claude import hook
from roost.providers.claude.going_back import row_of
from roost.providers.claude.keys import keys_for
from roost.providers.claude.launch import FLAGS
from roost.providers.claude.permissions import is_dialog_of
from roost.providers.claude.progress import todos_after
from roost.providers.claude.requests import further_choices
from roost.providers.claude.screen import BOX
from roost.providers.claude.streaming import Streams
from roost.providers.claude.tools import proposed_diff
from roost.providers.claude.transcript import ClaudeReader
from roost.providers.driving.box import InputBox
from roost.providers.driving.menus import menu_in
from roost.terminal.screen import Screen
from tests.history.transcripts import Transcript

CD = "cd /home/someone/projects/a-long-name/packages/server/integration-tests && "


def asks(command):
    return Approval(command, "tool", "Bash", [], command)


@pytest.mark.parametrize(
    ("shown", "other"),
    [(f"{CD}ls", f"{CD}rm -r data"), (f"{CD}rm -r data", f"{CD}ls"), ("rm a b", "rm a"), ("rm a", "rm a b")],
)
def test_an_answer_by_key_goes_only_to_its_own_dialog(shown, other):
    dialog = f"Bash command\n  {shown[:40]}\n  {shown[40:]}\nDo you want to proceed?"
    assert is_dialog_of(asks(shown), dialog, [asks(other)])
    assert not is_dialog_of(asks(other), dialog, [asks(shown)])


def test_a_command_that_is_cut_short_is_recognised_unless_another_begins_the_same():
    assert is_dialog_of(asks(f"{CD}ls"), f"{CD}…", [asks("make")])
    assert not is_dialog_of(asks(f"{CD}ls"), f"{CD}…", [asks(f"{CD}make")])


@pytest.mark.parametrize("unseen", ["", "\ufeff", "\u200b", "\x1b[0m"])
def test_a_command_is_known_by_what_will_be_typed(unseen):
    assert BOX.is_command(f"{unseen}!ls") and BOX.is_command(f"{unseen}/clear")
    assert not BOX.is_command(f"{unseen}/etc/hosts is wrong")


@pytest.mark.parametrize(
    ("top", "shown", "text", "is_held"),
    [
        ("─── ↑ 44 more ───", "  }\r\n  }", "Mend this: {\n{\n}\n}", True),
        ("─── ↑ 44 more ───", "  }\r\n  ]", "Mend this: {\n{\n}\n}", False),
        ("─── ↑ 44 more ───", "\r\n", "Mend this: {\n{\n}\n}", False),
        ("──────", "❯ }\r\n  }", "Mend this: {\n{\n}\n}", False),
        ("──────", "❯ Go on 👍 🇰", "Go on 👍🏽 🇰🇷", True),
        ("──────", "❯ Go on", "👍🏽", False),
        ("──────", "❯ Open caf\xe9.txt", "Open cafe\u0301.txt", True),
    ],
)
def test_a_message_is_known_by_as_much_of_it_as_the_box_shows(top, shown, text, is_held):
    (screen := Screen(40, 6)).feed(f"{top}\r\n{shown}\r\n──────".encode())
    assert BOX.holds(BOX.draft(screen), text) == InputBox().holds(BOX.draft(screen), text) == is_held


def test_a_turn_that_leaves_subagents_at_work_is_not_the_last_one(tmp_path):
    transcript, reader = Transcript().chat("Look", "Started."), ClaudeReader()
    transcript.add("system", subtype="turn_duration", pendingBackgroundAgentCount=1)
    reader.advance(transcript.save(tmp_path / "main.jsonl"))
    assert (reader.rests_since, reader.facts.ending) == (None, "completed")
    transcript.reply("It has finished.").add("system", subtype="turn_duration")
    reader.advance(transcript.save(tmp_path / "main.jsonl"))
    assert reader.rests_since == transcript.at


@pytest.mark.parametrize(("recorded_at", "streamed"), [(101.0, []), (99.0, ["Done.\n"])])
def test_a_reply_that_was_read_before_its_turn_was_heard_of_is_not_streamed_again(recorded_at, streamed):
    streams, shown = Streams(), []
    assert streams.replaced_by("Done.", recorded_at) is None
    streams.begin_turn(100.0)
    streams.add(SimpleNamespace(tail=lambda id, kind, text: shown.append(text)), "message", 0, "Done.\n")
    assert shown == streamed


def test_a_resume_is_not_headless_and_opens_no_tmux_or_worktree():
    given = "-p --output-format json --tmux -w fix --model opus --add-dir a b --verbose Hello"
    assert FLAGS.on_resume(given.split()) == ["--model", "opus", "--add-dir", "a", "b", "--verbose"]
    given = "-p --forward-subagent-text --permission-prompts none --exclude-dynamic-system-prompt-sections Hi"
    assert FLAGS.on_resume(given.split()) == ["--exclude-dynamic-system-prompt-sections"]


def test_the_users_bindings_decide_which_keys_are_pressed(tmp_path):
    assert keys_for("submit", tmp_path) == "ctrl+x enter"
    own = {"Esc": None, "ctrl+x Enter": "chat:stash", "shift+tab": None, "f99": "chat:modelPicker"}
    blocks = [{"context": "Chat", "bindings": own}, {"context": "Select", "bindings": {"enter": None}}]
    (tmp_path / "keybindings.json").write_text("\ufeff" + json.dumps({"bindings": blocks}))
    assert [keys_for(each, tmp_path) for each in ("submit", "interrupt", "model")] == [
        "enter",
        "ctrl+c",
        "meta+p",
    ]
    with pytest.raises(Conflict, match="no key for chat:cycleMode"):
        keys_for("mode", tmp_path)


def test_a_menu_reads_the_same_however_narrow_the_terminal_is():
    rows = [
        " New server",
        "",
        "   Use this server",
        "   Use this and all future servers",
        " ❯ No",
        "",
        " enter",
    ]
    narrow = [*rows[:3], "   Use this and all future", "   servers", *rows[4:]]
    wide, wrapped = menu_in(["❯ a prompt", "─" * 80, *rows]), menu_in(["─" * 28, *narrow])
    assert wide == wrapped and wide.at == 2
    assert wide.labels == ["Use this server", "Use this and all future servers", "No"]


@pytest.mark.parametrize(
    ("rows", "row"),
    [
        (["Go", "Go…", "Go", "Mend the very lo…"], 2),
        (["Go…", "Go", "Mend the very lo…"], None),  # either of the two may be the one that is left out
    ],
)
def test_a_rewind_takes_one_of_two_equal_prompts_only_if_both_are_listed(rows, row):
    texts = ["Go", "Go\non", "Go", "Mend the very long line"]
    prompts = [Item(str(number), 0, "user", text) for number, text in enumerate(texts)]
    assert row_of(prompts[2], prompts, rows) == row
    assert row_of(prompts[3], prompts, rows) == len(rows) - 1


def test_an_edit_deep_in_a_long_file_has_its_real_line_numbers(tmp_path):
    (path := tmp_path / "long.txt").write_bytes(b"".join(b"line %d\r\n" % n for n in range(1, 9001)))
    edit = {"file_path": str(path), "old_string": "5000\nline 5001", "new_string": "five thousand"}
    assert proposed_diff("Edit", edit).splitlines()[2:4] == ["@@ -4997,8 +4997,7 @@", " line 4997"]


def test_a_card_whose_hook_was_let_go_offers_the_grant_by_key_and_before_auto_mode():
    grant = {"type": "addRules", "behavior": "allow", "rules": [{"toolName": "Bash"}]}
    event = {"tool_name": "Bash", "permission_suggestions": [grant]}
    rows = ["Yes", "Yes, and don't ask again for ls", "Yes, and switch to auto mode", "No"]
    assert [choice.label for choice in further_choices(event, rows, has_hook=False)] == rows[1:3]
    assert [choice.label for choice in further_choices(event, rows, has_hook=True)] == rows[2:3]
    assert [choice.effect for choice in further_choices(event, rows, has_hook=False)] == [
        "allow_always",
        "allow",
    ]


def test_the_users_status_line_gets_its_input_and_ends_as_it_would_without_roost(tmp_path):
    own = {"command": "cat; yes | head -n 1; exit 3"}
    (settings := tmp_path / "settings.json").write_text("\ufeff" + json.dumps({"statusLine": own}))
    argv = [sys.executable, "-I", "-S", hook.__file__, "no-socket", "status", "missing.json", settings]
    done = subprocess.run(argv, input=b"{}", cwd=tmp_path, capture_output=True)
    assert (done.stdout, done.stderr, done.returncode) == (b"{}y\n", b"", 3)


def test_each_to_do_tool_changes_the_list():
    todos = {}
    for name, given, result, expected in [
        ("TodoWrite", {"todos": [{"content": "Old", "status": "completed"}]}, "", [Todo("Old", "completed")]),
        ("TaskCreate", {"subject": "New"}, "Task #7 created successfully: New", [Todo("New")]),
        ("TaskUpdate", {"taskId": "7", "subject": "Newer"}, "Updated task #7 subject", [Todo("Newer")]),
        ("TaskUpdate", {"taskId": "7", "status": "deleted"}, "Updated task #7 deleted", []),
    ]:
        todos = todos_after(Item("call", 0, "tool", result, Tool(name, given, "completed")), todos)
        assert list(todos.values()) == expected
