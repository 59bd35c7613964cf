"""Gemini CLI's command line and settings."""

from contextlib import closing
from types import SimpleNamespace

import pytest

from roost.providers.base import Launch
from roost.providers.gemini import launch
from roost.providers.gemini.box import GeminiBox
from roost.providers.gemini.conversation import Conversation, Whereabouts
from roost.terminal.folder import RuntimeFolder
from tests.gemini.test_history import ID, LINES, write


def planned(home, *args, **continuing):
    given = Launch(
        "gemini", list(args), str(home / "work"), {"HOME": str(home)}, RuntimeFolder(home), **continuing
    )
    return launch.plan(given).argv[1:], given.memory


def test_a_new_conversation_gets_an_id_unless_the_user_chose_one(tmp_path):
    args, memory = planned(tmp_path, "-y", "fix it")
    assert args == ["--session-id", memory["place"]["native_id"], "-y", "fix it"]
    for own in (["-r"], ["--resume=3"], ["--session-id", ID], ["mcp", "list"]):
        assert planned(tmp_path, *own)[0] == own


def test_a_resume_keeps_the_options_but_not_the_first_prompt(tmp_path):
    write(tmp_path, "\n".join(LINES))
    first = ["-y", "fix it", "-m", "pro", "now", "-i", "go", "--resume", "latest", "--approval-mode=plan"]
    assert planned(tmp_path, *first, resume=ID)[0] == [
        "--resume",
        ID,
        "-y",
        "-m",
        "pro",
        "--approval-mode=plan",
    ]


def test_a_conversation_without_a_prompt_starts_afresh(tmp_path):
    write(tmp_path, "\n".join(LINES[:2]))
    assert planned(tmp_path, resume=ID)[0][0] == "--session-id"


def test_an_imported_file_is_given_by_its_path(tmp_path):
    (path := tmp_path / "export.jsonl").write_text("\n".join(LINES))
    assert planned(tmp_path, resume=ID, transcript_path=str(path))[0] == ["--session-file", str(path)]


ON = '\ufeff{\r\n  // why\r\n  "url": "http://a/*b*/", "experimental": {/* try */ "modelSteering": true}}'


@pytest.mark.parametrize(
    ("user", "workspace", "steers"),
    [
        (ON, "{}", True),
        ("{}", ON, True),
        (ON, ON.replace("true", "false"), False),
        ("{", '{"experimental": 1}', False),
    ],
)
def test_steering_is_read_from_the_strongest_settings_file(tmp_path, user, workspace, steers):
    for folder, text in ((tmp_path / ".gemini", user), (tmp_path / "work/.gemini", workspace)):
        folder.mkdir(parents=True)
        (folder / "settings.json").write_text(text)
    assert planned(tmp_path)[1]["steers"] is steers


@pytest.mark.parametrize(
    ("bindings", "submit"),
    [
        ("", "enter"),
        ('{"command": "input.submit", "key": "ctrl+y"}', "enter"),
        (
            '{"command": "input.submit", "keys": ["f5", "Ctrl+Y"]},'
            '{"command": "input.newline", "key": "enter"}',
            "ctrl+y",
        ),
        ('// why\n{"command": "-input.submit", "key": "enter"}', ""),
        ('{"command": 1, "keys": 2}, {"command": "-input.submit", "key": "x"}, null', "enter"),
    ],
)
def test_the_submit_key_follows_the_user_s_bindings(tmp_path, bindings, submit):
    (tmp_path / ".gemini").mkdir()
    (tmp_path / ".gemini/keybindings.json").write_text(f"\ufeff[{bindings}]")
    assert planned(tmp_path)[1]["keys"]["input.submit"] == submit


def test_a_message_that_names_an_image_is_known_by_the_short_name_that_the_box_draws():
    box, text = GeminiBox({}), "look at @shots/first-screen.png please"
    assert box.holds("look at [Image ...rst-screen.png] please", text)
    assert not box.holds("mine, look at [Image ...rst-screen.png] please", text)


def test_a_transcript_that_a_restart_has_replaced_is_followed_under_its_new_name(tmp_path):
    (chats := tmp_path / "project/chats").mkdir(parents=True)
    told = []
    report = SimpleNamespace(identity=lambda native_id, path: told.append(path))
    with closing(Conversation(report, Whereabouts(str(tmp_path), native_id=ID), told.append)) as followed:
        for minute in ("17", "18"):
            (path := chats / f"session-2026-01-01T09-{minute}-{ID[:8]}.jsonl").write_text(LINES[0])
            followed.find_file()
            assert told[-1] == followed.place.path == str(path)
            path.unlink()
