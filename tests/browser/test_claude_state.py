"""Whatever real Claude Code does, the page tells the truth and no message goes astray."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.dashboard import approval, button, chat, composer, items, queue, send, status, terminal
from tests.claude.test_dialogs import ASK
from tests.claude.test_state import subagent


@pytest.fixture(scope="module")
def session(shared_roost):
    return shared_roost.new("claude", env=shared_roost.env | {"CLAUDE_CODE_MAX_RETRIES": "0"})


@pytest.fixture
def page(shared_roost, session, open_page):
    return open_page(shared_roost, f"/s/{session}")


def expect_reply(page, text):
    expect(items(page, "assistant").last).to_contain_text(text)
    expect(queue(page)).to_have_count(0)
    expect(status(page)).to_have_text("Idle")


def test_messages_wait_out_every_dialog_and_arrive_whole(shared_roost, session, page):
    roost = shared_roost
    texts = ["1", "안녕하세요 🐦👩‍💻\n\n  둘째 줄", " ".join(f"word{number:05d}" for number in range(2100))]
    send(page, "@@sh touch unasked ;; " + ASK)
    expect(approval(page)).to_contain_text("touch unasked")
    for text in texts:
        send(page, text)
    expect(queue(page)).to_contain_text("3 queuedThe agent is waiting for an answer")
    assert not (roost.work / "unasked").exists()
    button(approval(page), "Deny").click()
    approval(page).get_by_role("radio", name="Blue").check()
    expect(queue(page)).to_contain_text("3 queued")
    page.keyboard.press("Enter")
    expect_reply(page, "word00000")
    assert not (roost.work / "unasked").exists()
    assert roost.texts(session, "user")[1:] == texts
    assert all(text in roost.model.conversation() for text in texts[1:])
    button(items(page, "user").last, "Show all").click()
    expect(items(page, "user").last).to_contain_text("word02099Show less")

    send(page, "/model")
    expect(status(page)).to_have_text("Needs input")
    send(page, "@@say Past the picker.")
    expect(queue(page)).to_contain_text("waiting for an answer")
    button(page, "Open terminal").click()
    expect(terminal(page)).to_contain_text("Select model")
    page.keyboard.press("Escape")
    button(page, "Chat").click()
    expect_reply(page, "Past the picker.")


def test_escape_an_error_and_a_background_subagent(shared_roost, page, tmp_path):
    send(page, f"@@hold {tmp_path / 'never'}")
    expect(status(page)).to_have_text("Working")
    button(page, "Terminal").click()
    expect(terminal(page)).to_contain_text("line-01")
    page.keyboard.press("Escape")
    expect(status(page)).to_have_text("Idle")
    button(page, "Chat").click()
    expect(items(page, "notice").last).to_have_text("Interrupted")
    expect(items(page, "assistant").last).to_contain_text("line-00")

    send(page, "@@error 400")
    expect(status(page)).to_have_text("Error")
    button(page, "Resume").click()
    expect_reply(page, "Continue")

    send(page, subagent(f"@@hold {tmp_path / 'gate'}") + " ;; @@say Started.")
    expect(items(page, "assistant").last).to_have_text("Started.")
    expect(status(page)).to_have_text("Working")
    (tmp_path / "gate").touch()
    expect(items(page, "tool").last.get_by_role("button", name="Subagent")).to_contain_text("Released.")
    expect(status(page)).to_have_text("Idle")


def test_compact_clear_model_exit_and_resume(shared_roost, session, page):
    send(page, "@@say Before.")
    send(page, "/compact")
    expect(items(page, "notice").filter(has_text="Conversation compacted")).to_be_visible()
    expect(status(page)).to_have_text("Idle")
    send(page, "/clear")
    send(page, "@@say After.")
    expect_reply(page, "After.")
    expect(chat(page)).not_to_contain_text("Before.")

    settings = (file := shared_roost.user_home / ".claude/settings.json").read_text()
    page.get_by_role("button", name="Model:").click()
    page.get_by_role("menuitemradio", name="Haiku").click()
    expect(button(page, "Model: Haiku")).to_be_visible()
    send(page, "@@say Smaller.")
    expect_reply(page, "Smaller.")
    assert "haiku" in shared_roost.model.requests[-1]["model"]
    assert json.loads(file.read_text()) == json.loads(settings)

    send(page, "/exit")
    expect(status(page)).to_have_text("Ended")
    expect(composer(page)).to_have_count(0)
    button(page, "Resume").click()
    send(page, "@@say Back.")
    expect_reply(page, "Back.")
    expect(items(page, "assistant")).to_have_text(["After.", "Smaller.", "Back."])
    assert "@@say After." in shared_roost.model.conversation()
