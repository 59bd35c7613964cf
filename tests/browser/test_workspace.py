import os
import re
import signal

from playwright.sync_api import expect

from roost.model.continuing import PROMPT
from tests.browser.dashboard import (
    approval,
    button,
    choose,
    composer,
    group,
    items,
    serious_violations,
    status,
    tabs,
    terminal,
)


def start(roost, *names):
    sessions = [roost.new("demo", name=name, ready=None) for name in names]
    return [roost.wait(session, "idle").id for session in sessions]


def test_two_browsers_agree_on_tabs_splits_and_drafts(roost, open_page):
    alpha, beta, gamma = start(roost, "alpha", "beta", "gamma")
    desk = open_page(roost, f"/s/{alpha}")
    phone = open_page(roost, f"/s/{alpha}", phone=True)

    tabs(desk).nth(2).drag_to(tabs(desk).first)
    expect(tabs(phone)).to_contain_text(["gamma", "alpha", "beta"])
    choose(phone, button(phone, "Session menu"), "Rename…")
    phone.get_by_label("Name", exact=True).fill("첫째")
    button(phone, "Rename").click()
    expect(tabs(desk)).to_contain_text(["gamma", "첫째", "beta"])

    composer(desk).fill("half written")
    desk.reload()
    expect(composer(desk)).to_have_value("half written")
    expect(composer(phone)).to_have_value("half written")

    choose(desk, button(desk, "Menu of gamma"), "Hide tab")
    expect(tabs(phone)).to_have_count(2)
    roost.client.send(gamma, "approve")
    expect(phone).to_have_title(re.compile(r"^\(1\)"))
    expect(phone.locator("link[rel=icon]")).to_have_attribute("href", "icon-attention.svg")
    phone.get_by_role("button", name=re.compile("Hidden tabs.*1 in the inbox")).click()
    tabs(phone, "Hidden tabs").get_by_role("link").click()
    expect(approval(phone)).to_be_visible()
    choose(phone, button(phone, "Session menu"), "Mute")
    expect(desk).to_have_title("첫째 · Roost")

    choose(desk, button(desk, "Menu of beta"), "Open side by side")
    composer(group(desk, "beta")).fill("say To beta.")
    desk.keyboard.press("Enter")
    expect(items(group(desk, "beta"), "assistant")).to_have_text("To beta.")
    expect(composer(group(desk, "첫째"))).to_have_value("half written")
    other_desk = open_page(roost, f"/s/{beta}")
    expect(other_desk.locator(".pane")).to_have_count(2)
    button(group(desk, "첫째"), "Remove from split").click()
    expect(other_desk.locator(".pane")).to_have_count(1)


def test_the_inbox_and_the_overview_act_on_sessions_in_place(roost, open_page, phone):
    asking, done, *limited = start(roost, "asking", "done", "limited-1", "limited-2")
    roost.client.send(asking, "approve make release")
    roost.ask(done, "say All green.")
    for session in limited:
        roost.ask(session, "limit")
    page = open_page(roost, "/" if phone else "/inbox", phone=phone)
    entries = page.locator(".entry")
    expect(entries).to_contain_text(["make release", re.compile("usage limit.*Also limited-2"), "All green."])
    assert not serious_violations(page)

    page.get_by_role("link", name="Overview").click()
    expect(group(page, "Needs you").get_by_role("listitem")).to_contain_text(
        ["Needs approval", "Error", "Error", "Done"]
    )
    assert not serious_violations(page)
    page.go_back()

    open_page(roost, f"/s/{done}").bring_to_front()  # reading on another device
    expect(entries).to_have_count(2)
    button(approval(page), "Allow").click()
    button(page, "Resume all").click()
    expect(group(page, "Completed").get_by_role("listitem")).to_have_count(3)
    assert [roost.texts(session, "user") for session in limited] == [["limit", PROMPT]] * 2
    button(page, "Mark all read").click()
    expect(page.get_by_text("Nothing needs you")).to_be_visible()

    page.get_by_role("link", name="Overview").click()
    for name in ("limited-1", "limited-2"):
        page.get_by_label(f"Select {name}").check()
    selection = page.get_by_role("toolbar")
    for session in limited:
        os.kill(roost.client.session(session).pid, signal.SIGKILL)
        roost.wait(session, "ended")
    button(selection, "Message").click()
    page.get_by_label("Message text").fill("say To both.")
    button(page, "Send").click()
    roost.wait(limited[-1], lambda now: now.queue_length)
    button(selection, "Resume").click()
    expect(group(page, "Needs you").get_by_role("listitem")).to_contain_text(["To both."] * 2)
    button(selection, "Stop").click()
    button(page.get_by_role("dialog"), "Stop").click()
    expect(tabs(page)).to_have_count(2)


def test_the_keyboard_reaches_everything(roost, open_page):
    quiet, asking = start(roost, "quiet", "asking")
    roost.client.send(asking, "approve")
    page = open_page(roost)
    expect(page).to_have_title(re.compile(r"^\(1\)"))
    page.keyboard.press("n")
    expect(status(page)).to_have_text("Needs approval")
    for key, session in (("[", quiet), ("]", asking)):  # no field has taken the keyboard
        page.keyboard.press(key)
        expect(page).to_have_url(re.compile(session))
        expect(composer(page)).to_be_visible()
    page.keyboard.press("i")
    expect(composer(page)).to_be_focused()
    expect(page.locator(".approvals:not([data-moving])")).to_be_visible()
    page.keyboard.type("y")
    page.keyboard.press("Control+Shift+Enter")  # a slip while writing answers nothing
    page.keyboard.press("Backspace")
    page.keyboard.press("Control+Shift+Backspace")
    expect(items(page, "assistant").last).to_have_text("You denied it.")
    roost.client.send(asking, "approve")

    page.keyboard.press("Control+k")
    page.get_by_role("combobox").fill("qui")
    assert not serious_violations(page)
    page.get_by_role("combobox").fill("quiet")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(quiet))
    expect(composer(page)).to_be_focused()
    page.keyboard.type("night")  # all shortcuts, outside a field
    expect(composer(page)).to_have_value("night")

    page.keyboard.press("Control+`")
    expect(terminal(page)).to_contain_text("Roost demo agent")
    page.keyboard.press("Control+`")
    expect(composer(page)).to_be_focused()
    page.keyboard.press("Alt+ArrowDown")
    expect(page).to_have_url(re.compile(asking))
    expect(approval(page)).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.type("gi")
    expect(page.get_by_role("heading", name="Inbox")).to_be_visible()
    page.keyboard.type("go")
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    page.keyboard.type("jjx")
    expect(page.get_by_label("Select quiet")).to_be_checked()

    page.keyboard.type("gi")
    expect(page.locator(".entry:not([data-moving])")).to_be_visible()
    page.keyboard.press("j")
    page.keyboard.press("Control+Shift+Enter")
    button(group(page, "Completed"), "Reply").click()
    expect(page.get_by_label("Message text")).to_be_focused()
    page.keyboard.type("say Thanks.")
    page.keyboard.press("Control+Enter")
    expect(group(page, "Completed")).to_contain_text("Thanks.")
    assert roost.client.session(asking).mode != "auto", "half of a double click answered a card"
    page.keyboard.type("je")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()

    page.keyboard.press("c")
    expect(page.get_by_label("First message")).to_be_focused()
    page.keyboard.type("say Started by keys.")
    page.keyboard.press("Control+Enter")
    expect(items(page, "assistant")).to_have_text("Started by keys.")


def test_launching_presets_settings_and_stopping(roost, open_page, phone):
    (roost.user_home / "code/shop").mkdir(parents=True)
    page = open_page(roost, phone=phone)
    button(page, "Try the demo").click()
    dialog = page.get_by_role("dialog")
    folder = dialog.get_by_label("Folder", exact=True)
    folder.fill("/no/such/folder")
    dialog.get_by_label("First message").fill("say Hello.")
    button(dialog, "Start").click()
    expect(dialog.get_by_role("alert")).to_contain_text("does not exist")

    folder.fill("~")
    button(dialog, "Browse").click()
    button(dialog, "code").click()
    button(dialog, "shop").click()
    dialog.get_by_text("More options").click()
    dialog.get_by_label("Save as preset").fill("Shop demo")
    assert not serious_violations(page)
    button(dialog, "Start").click()
    expect(items(page, "assistant")).to_have_text("Hello.")

    first = page.url
    choose(page, button(page, "Session menu"), "Stop the agent…")
    button(dialog, "Stop").click()
    expect(dialog).to_have_count(0)
    expect(tabs(page)).to_have_count(0)
    page.goto(first)
    expect(page.get_by_text("This conversation is in history.")).to_be_visible()
    expect(items(page, "assistant")).to_have_text("Hello.")

    button(page, "Search and commands").click()
    page.get_by_role("option", name="Start Shop demo").click()
    expect(status(page)).to_have_text("Idle")
    (session,) = roost.client.sessions()
    assert session.cwd == str(roost.user_home / "code/shop")

    page.goto(f"{roost.url}/settings")
    page.get_by_label("Long-running after").fill("0.001")
    page.keyboard.press("Enter")
    assert not serious_violations(page)
    roost.client.send(session.id, "slow 1000")
    page.get_by_role("link", name="Inbox").click()
    button(group(page, "Running long"), "Interrupt").click()
    roost.wait(session.id, "idle")

    page.goto(f"{roost.url}/s/nonsense")
    expect(page.get_by_text("This session cannot be shown")).to_be_visible()
