"""What is typed outlives a tab, a drop and a switch of view, and reaches the agent once."""

import re

import pytest
from playwright.sync_api import expect

from roost.model import wire
from roost.model.requests import NewMessage
from roost.model.workspace import Marks, Workspace
from tests.browser.dashboard import approval, button, choose, composer, items, queue, send, serious_violations
from tests.browser.network import Network
from tests.rig.waiting import until

STORED = "Object.keys(localStorage).filter(key => key.startsWith('roost.typed'))"
MESSAGES = re.compile("/messages$")


@pytest.fixture
def roost(shared_roost):
    return shared_roost


@pytest.fixture
def session(roost):
    return roost.new("demo")


@pytest.fixture
def network(roost):
    with Network(roost.url) as network:
        yield network


def draft(roost, session):
    return wire.decode(roost.client.request("GET", f"sessions/{session}/marks"), Marks).draft


def another_tab(page, url):
    tab = page.context.new_page()
    tab.goto(url)
    return tab


def test_a_message_written_offline_shows_as_unsent_outlives_its_tab_and_goes_once(
    roost, session, network, open_page
):
    page = open_page(roost, f"/s/{session}", url=network.url)
    url = page.url
    page.get_by_role("link", name="Overview").click()
    page.get_by_role("checkbox", name="Select New").last.check()
    page.get_by_role("button", name="Message").click()
    page.get_by_label("Message text").fill("say Offline.")
    network.cut()
    button(page, "Send").click()
    expect(page.get_by_text("A message is not confirmed yet")).to_be_visible()
    assert not serious_violations(page)
    page.close()

    network.restore()
    for tab in [another_tab(page, url) for _ in range(2)]:
        expect(items(tab, "assistant")).to_have_text(["Offline."])
    until(lambda: not tab.evaluate(STORED))
    roost.rest(session)
    assert roost.texts(session, "user") == ["say Offline."]


def test_two_devices_that_typed_apart_keep_both_texts(roost, session, network, open_page):
    desk = open_page(roost, f"/s/{session}")
    phone = open_page(roost, f"/s/{session}", url=network.url, phone=True)
    expect(composer(phone)).to_be_visible()
    network.cut()
    composer(phone).fill("From the phone")
    composer(desk).fill("From the desk")
    until(lambda: draft(roost, session) == "From the desk")
    network.restore()
    for page in (desk, phone):
        expect(composer(page)).to_have_value("From the desk\n\nFrom the phone")


def test_take_back_returns_only_what_has_not_arrived(roost, session, open_page):
    page = open_page(roost, "/inbox")
    deaf = []

    def connect(socket):
        socket.connect_to_server().on_message(lambda frame: deaf or socket.send(frame))

    page.route_web_socket(re.compile("/events"), connect)
    page.goto(f"{roost.url}/s/{session}")
    stalled = []
    page.route(MESSAGES, lambda route: stalled.append(route))
    send(page, "say Late.")
    button(queue(page), "Take back").click()
    expect(composer(page)).to_have_value("say Late.")
    (late := stalled.pop()).abort()
    assert roost.client.send(session, NewMessage(**late.request.post_data_json)).status == "cancelled"

    deaf.append(True)
    send(page, "say Arrived.")
    until(lambda: page.evaluate("true") and stalled)
    roost.ask(session, NewMessage(**stalled[0].request.post_data_json))
    button(queue(page), "Take back").click()
    expect(page.get_by_text("had already arrived")).to_be_visible()
    expect(composer(page)).to_be_empty()
    assert roost.texts(session, "user") == ["say Arrived."]


def test_a_queued_message_waits_for_its_edit(roost, session, open_page, tmp_path):
    roost.client.send(session, f"hold {tmp_path / 'gate'}")
    roost.wait(session, lambda now: now.state == "working" and not now.queue_length)
    roost.client.send(session, "say Wrong.")
    page = open_page(roost, f"/s/{session}")
    choose(page, button(page, "Edit or move"), "Edit…")
    page.get_by_label("Message text").fill("say Right.")
    until(lambda: roost.client.queue(session)[0].editing_until)
    (tmp_path / "gate").touch()
    roost.wait(session, lambda now: now.hold and "edited" in now.hold.text)
    button(page, "Save").click()
    expect(items(page, "assistant").last).to_have_text("Right.")
    assert roost.texts(session, "user")[1:] == ["say Right."]


def test_a_reason_outlives_a_switch_of_view_and_a_reload(roost, session, open_page):
    roost.client.send(session, "plan")
    page = open_page(roost, f"/s/{session}")
    reason = approval(page).get_by_label("Reason for denying")
    reason.fill("Not that folder")
    page.get_by_role("link", name="Inbox").click()
    expect(reason).to_have_value("Not that folder")
    page.reload()
    expect(reason).to_have_value("Not that folder")
    reason.press("Enter")
    until(lambda: not page.evaluate(STORED))


def test_new_session_keeps_its_message_and_saves_no_preset_that_was_refused(roost, open_page, tmp_path):
    page = open_page(roost, "/overview")
    page.keyboard.press("c")
    page.get_by_role("dialog").get_by_text("Demo").first.click()
    page.get_by_label("Folder", exact=True).fill(str(tmp_path / "later"))
    page.get_by_label("First message").fill("say Kept.")
    page.mouse.click(5, 895)
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.keyboard.press("c")
    expect(page.get_by_label("First message")).to_have_value("say Kept.")

    def presets():
        return wire.decode(roost.client.request("GET", "workspace"), Workspace).presets

    page.get_by_text("More options").click()
    page.get_by_label("Save as preset").fill("Mine")
    button(page, "Start").click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_be_visible()
    assert not presets()
    (tmp_path / "later").mkdir()
    button(page, "Start").click()
    expect(items(page, "assistant")).to_have_text(["Kept."])
    until(presets)
    assert not page.evaluate(STORED)


def test_a_forbidden_storage_is_said_and_a_message_for_a_deleted_session_is_shown(
    roost, session, network, open_page
):
    page = open_page(roost, f"/s/{session}", url=network.url)
    page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw new Error('No') }})")
    page.reload()
    expect(composer(page)).to_be_visible()
    network.cut()
    send(page, "Too late")
    expect(page.get_by_text("storage is full or switched off")).to_be_visible()
    roost.client.request("POST", f"sessions/{session}/stop")
    roost.client.request("DELETE", f"sessions/{session}")
    network.restore()
    expect(page.get_by_role("alert").filter(has_text="its session is gone")).to_contain_text("Too late")
    button(page, "Discard").click()
    expect(page.get_by_text("Too late")).to_have_count(0)


def test_text_from_the_release_is_taken_over_a_full_storage_is_said_and_signing_out_erases(
    roost, session, open_page
):
    page = open_page(roost, f"/s/{session}")
    earlier = {
        "roost.drafts": {session: "Half a thought"},
        "roost.outgoing": {
            "messages": [{"id": "m", "session": session, "text": "say Old.", "now": False, "attachments": []}]
        },
    }
    store = "all => { for (const key in all) sessionStorage[key] = JSON.stringify({state: all[key]}) }"
    page.evaluate(store, earlier)
    page.reload()
    expect(items(page, "assistant")).to_have_text(["Old."])
    expect(composer(page)).to_have_value("Half a thought")
    until(lambda: not page.evaluate(STORED))

    page.evaluate("""() => {
        for (let size = 1 << 23; size; size >>= 1)
            try { localStorage[`fill${size}`] = "x".repeat(size) } catch {}
    }""")
    composer(page).fill("No room")
    expect(page.get_by_text("storage is full or switched off")).to_be_visible()
    until(lambda: draft(roost, session) == "No room")
    page.evaluate("localStorage.clear()")

    page.keyboard.press("Escape")
    page.keyboard.press("c")
    page.get_by_label("First message").fill("Private")
    assert page.evaluate(STORED)
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Settings").click()
    page.get_by_role("button", name="Sign out").click()
    button(page.get_by_role("dialog"), "Sign out").click()
    expect(page.get_by_role("heading", name="Sign in to Roost")).to_be_visible()
    assert not page.evaluate(STORED)
