"""Nothing happens that the user did not ask for, and nothing counts as seen that was not."""

import re
import time

import pytest
from playwright.sync_api import expect

from roost.model.continuing import PROMPT
from tests.browser.dashboard import approval, button, group, serious_violations, status
from tests.browser.network import Network
from tests.history.transcripts import DAY, Transcript
from tests.rig.waiting import until

LONG_COMMAND = " && ".join(f"echo step-{n}" for n in range(120)) + " && echo the-end"


@pytest.fixture
def roost(shared_roost):
    yield shared_roost
    for session in shared_roost.client.sessions():
        shared_roost.client.stop(session.id)
        shared_roost.client.delete(session.id)


def start(roost, *names):
    sessions = [roost.new("demo", name=name, ready=None) for name in names]
    return [roost.wait(session, "idle").id for session in sessions]


def asking(roost, session, text):
    roost.client.send(session, text)
    return roost.approval(session)


def at_rest(page):
    expect(approval(page).first).to_be_visible()
    expect(page.locator("[data-moving]")).to_have_count(0)


def test_no_word_in_the_palette_answers_a_request_or_changes_the_mode(roost, open_page):
    (session,) = start(roost, "careful")
    asking(roost, session, "plan")
    before = roost.client.session(session)
    page = open_page(roost, f"/s/{session}")
    for word in ("plan", "low", "allow"):
        at_rest(page)
        page.keyboard.press("Control+k")
        page.get_by_role("combobox").fill(word)
        page.keyboard.press("Enter")
        expect(page.get_by_role("searchbox")).to_have_value(word)
        page.go_back()
    at_rest(page)
    after = roost.client.session(session)
    assert (after.approvals, after.mode, after.pending_mode) == (before.approvals, before.mode, None)
    page.keyboard.press("Control+k")
    page.get_by_role("combobox").fill("mode")
    page.get_by_role("option", name="Mode…").click()
    page.get_by_role("option", name="Allow everything").click()
    roost.wait(session, lambda now: (now.pending_mode or now.mode) != before.mode)


def test_a_command_is_allowed_only_once_its_end_was_in_sight(roost, open_page):
    (session,) = start(roost, "long")
    asking(roost, session, f"approve {LONG_COMMAND}")
    for path in ("/inbox", f"/s/{session}"):
        page = open_page(roost, path, phone=True)
        at_rest(page)
        expect(button(page, "Allow")).to_be_disabled()
        expect(button(page, "Deny")).to_be_enabled()
    assert not serious_violations(page)
    button(page, "Read on").click()
    page.locator(".approval-body").press("End")
    button(page, "Allow").click()
    expect(approval(page)).to_have_count(0)


def test_the_inbox_answers_only_what_is_on_the_screen_and_keeps_the_focus(roost, open_page):
    sessions = start(roost, "first", "second", "third")
    for session in sessions:
        asking(roost, session, f"approve {LONG_COMMAND[:400]}")
    page = open_page(roost, "/inbox", viewport={"width": 1000, "height": 420})
    at_rest(page)
    page.keyboard.type("jj")
    second = page.locator(".entry").filter(has_text="second")
    expect(approval(second)).to_be_in_viewport(ratio=1)
    page.locator(".page-body").evaluate("body => body.scrollTo(0, 0)")
    page.keyboard.press("Control+Shift+Enter")
    expect(approval(second)).to_be_in_viewport(ratio=1)
    assert roost.client.session(sessions[1]).approvals
    page.keyboard.press("Control+Shift+Enter")
    expect(page.locator(".entry").get_by_role("link", name="third")).to_be_focused()
    assert [len(roost.client.session(each).approvals) for each in sessions] == [1, 0, 1]


def test_a_double_click_does_not_hit_the_row_that_moves_up(roost, open_page):
    sessions = start(roost, "one", "two")
    for session in sessions:
        roost.ask(session, "error")
    page = open_page(roost, "/inbox")
    resume = button(group(page, "Errors"), "Resume")
    resume.first.hover()
    page.mouse.down()
    page.mouse.up()
    expect(group(page, "Errors").get_by_role("listitem")).to_have_count(1)
    expect(page.locator("[data-moving]")).to_have_count(0)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    button(group(page, "Errors"), "Mark read").click()
    expect(resume).to_have_count(0)
    assert sorted(len(roost.texts(session, "user")) for session in sessions) == [1, 2]


def test_resume_pressed_again_during_a_drop_continues_once(roost, open_page):
    (session,) = start(roost, "failed")
    roost.ask(session, "error")
    with Network(roost.url) as network:
        page = open_page(roost, "/inbox", url=network.url)
        (resume := button(group(page, "Errors"), "Resume")).hover()
        network.cut()
        for _ in range(2):
            resume.click()
        expect(page.get_by_text("Roost did not answer")).to_be_visible()
        network.restore()
        resume.dblclick()
        expect(resume).to_have_count(0)
        roost.rest(session)
    assert roost.texts(session, "user") == ["error", PROMPT]


def test_keeping_less_history_asks_first_with_the_count(roost, open_page):
    for age in (0.5, 3, 4):
        Transcript("/src/old", time.time() - age * DAY).chat(f"Aged {age}").imported(roost)
    page = open_page(roost, "/settings")
    field = page.get_by_label("Keep history for, in days")
    for answer, left in (("Cancel", "0"), ("Delete 2 conversations", "1")):
        field.press("ArrowUp")
        field.press("Enter")
        expect(page.get_by_role("dialog")).to_contain_text("This deletes 2 conversations now")
        expect(button(page, "Cancel")).to_be_focused()
        button(page, answer).click()
        expect(field).to_have_value(left)
    page.get_by_role("link", name="History").click()
    expect(page.get_by_text("1 conversation", exact=True)).to_be_visible()


def test_three_panes_fit_and_one_that_is_off_screen_stays_unread(roost, open_page):
    first, _, third = sessions = start(roost, "left", "middle", "right")
    roost.client.request("PATCH", "workspace", {"split": sessions})
    page = open_page(roost, f"/s/{first}", viewport={"width": 1280, "height": 500})
    expect(group(page, "right")).to_be_in_viewport(ratio=0.99)
    page.set_viewport_size({"width": 1000, "height": 400})
    expect(group(page, "right")).not_to_be_in_viewport(ratio=0.5)
    for session in (third, first):
        roost.ask(session, "say Finished.")
    expect(group(page, "left").locator(".item").last).to_contain_text("Finished.")
    expect(status(group(page, "left"))).to_have_text("Idle")
    expect(status(group(page, "right"))).to_have_text("Done")
    expect(page).to_have_title(re.compile(r"^\(1\)"))
    group(page, "right").scroll_into_view_if_needed()
    until(lambda: not page.title().startswith("("))
