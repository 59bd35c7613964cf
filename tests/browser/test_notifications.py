"""What the page, the browser and its service worker make of the daemon's notifications."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.dashboard import approval, button, items, serious_violations
from tests.rig.waiting import until
from tests.workspace.receiver import Receiver, Subscriber

NOTE_SHOWING = """() => {
    const show = self.registration.showNotification.bind(self.registration)
    self.registration.showNotification = (...given) => show(...given).then(() => { self.hasShown = true })
}"""
# Chromium forgets a notification that is listed while it is still on its way to the screen.
SHOWN = """self.hasShown
    && self.registration.getNotifications().then(all => all.map(({title, body}) => [title, body]))"""
CLICK = """self.registration.getNotifications().then(([notification]) => {
    WindowClient.prototype.focus = async () => {}  // a browser allows this only after a real click
    dispatchEvent(Object.assign(new Event('notificationclick'), {notification, waitUntil() {}}))
})"""
BUTTONS = """self.registration.getNotifications()
    .then(([notification]) => (self.kept = notification).actions.map(({title}) => title))"""
TAP = """action => new Promise(resolve => {
    self.hasShown = false
    const event = {notification: self.kept, action, waitUntil: resolve}
    dispatchEvent(Object.assign(new Event('notificationclick'), event))
})"""
COUNT_TONES = """() => {
    const start = OscillatorNode.prototype.start
    window.tones = 0
    OscillatorNode.prototype.start = function (at) { window.tones++; start.call(this, at) }
}"""


@pytest.fixture
def sessions(shared_roost):
    started = [shared_roost.new("demo", name=name) for name in ("watched", "배포")]
    yield started
    for session in started:
        shared_roost.client.stop(session)


def turn_on(page):
    page.context.grant_permissions(["notifications"])
    with page.context.expect_event("serviceworker") as started:
        page.get_by_label("Browser notifications").click()
    expect(page.get_by_label("Browser notifications")).to_be_checked()
    started.value.evaluate(NOTE_SHOWING)
    return started.value


def test_news_rings_once_and_a_click_opens_its_session(shared_roost, sessions, open_page, phone):
    roost, (watched, other) = shared_roost, sessions
    page = open_page(roost, "/settings", phone=phone)
    worker = turn_on(page)
    if not page.get_by_label("Sound").is_checked():
        page.get_by_label("Sound").click()
    expect(page.get_by_label("Sound")).to_be_checked()
    page.get_by_role("link", name="watched").click()
    page.evaluate(COUNT_TONES)
    roost.ask(watched, "say Seen.")
    expect(items(page, "assistant")).to_have_text("Seen.")
    until(lambda: not roost.client.inbox())

    roost.client.send(other, "approve make release")
    assert until(lambda: worker.evaluate(SHOWN)) == [["Needs you: 배포", "Bash: make release"]]
    until(lambda: page.evaluate("window.tones"))
    expect(page).to_have_title("(1) watched · Roost")
    button(page, "Notifications, 1 elsewhere").click()
    expect(page.get_by_role("dialog").get_by_role("link").first).to_contain_text("배포Needs approval")
    assert not serious_violations(page)

    worker.evaluate(CLICK)
    expect(page).to_have_url(re.compile(other))
    expect(approval(page)).to_contain_text("make release")
    until(lambda: worker.evaluate(SHOWN) == [])
    button(page, "Notifications").click()
    button(page, "Mute this session").click()
    expect(page).to_have_title("배포 · Roost")


def test_a_button_answers_its_command_and_a_late_or_revoked_tap_says_so(shared_roost, sessions, open_page):
    roost, (_, session) = shared_roost, sessions
    page = open_page(roost, "/settings")
    worker = turn_on(page)
    [device] = page.evaluate(
        "fetch('api/v1/devices').then(r => r.json()).then(d => d.filter(d => d.current))"
    )
    roost.client.send(session, "approve make release")
    until(lambda: worker.evaluate(SHOWN))
    assert worker.evaluate(BUTTONS) == ["Allow", "Deny"]
    page.goto("about:blank")  # no further notification comes from the page
    worker.evaluate(TAP, "allow")
    roost.rest(session)
    assert roost.texts(session, "assistant")[-1].startswith("You allowed it")

    roost.client.send(session, "approve make release")
    roost.approval(session)
    worker.evaluate(TAP, "allow")
    assert "Too late" in str(worker.evaluate(SHOWN))
    roost.cli("devices", "--revoke", device["id"])
    worker.evaluate(TAP, "allow")
    assert "this device is signed out" in str(worker.evaluate(SHOWN))
    assert roost.client.session(session).approvals


def test_a_webhook_and_a_push_reach_someone_whose_page_is_closed(shared_roost, sessions, open_page):
    roost, (_, session) = shared_roost, sessions
    page = open_page(roost, "/settings")
    worker = turn_on(page)
    with Receiver() as ntfy, Receiver() as push_service:
        page.get_by_label("Webhook address").fill(f"{ntfy.url}/topic")
        button(page, "Send a test").click()
        expect(page.get_by_text("The test was sent.")).to_be_visible()
        assert ntfy.next().headers["Tags"] == "test"

        # Chromium subscribes only with its maker's service, so the test stands in for that one call.
        subscriber = Subscriber(push_service.url)
        page.evaluate(
            "given => { PushManager.prototype.subscribe = async () => ({toJSON: () => given}) }",
            subscriber.subscription,
        )
        page.get_by_label("Push", exact=True).click()
        expect(page.get_by_label("Push", exact=True)).to_be_checked()
        blank = page.context.new_page()
        page.close()

        roost.ask(session, "say 끝났습니다.")
        posted = ntfy.next()
        assert (posted.body.decode(), posted.headers["Click"]) == ("끝났습니다.", f"{roost.url}/s/{session}")
        payload = subscriber.decrypt(push_service.next().body)

    devtools, registrations = blank.context.new_cdp_session(blank), []
    devtools.on(
        "ServiceWorker.workerRegistrationUpdated", lambda got: registrations.extend(got["registrations"])
    )
    devtools.send("ServiceWorker.enable")
    until(lambda: blank.evaluate("true") and registrations)
    message = {"origin": roost.url, "registrationId": registrations[0]["registrationId"]}
    devtools.send("ServiceWorker.deliverPushMessage", message | {"data": json.dumps(payload)})
    assert until(lambda: worker.evaluate(SHOWN)) == [[posted.title, "끝났습니다."]]
