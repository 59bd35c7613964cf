"""Live sync through a network that breaks. The page's clock is stopped, and moved by the test."""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.browser.dashboard import button, composer, items, queue, send, status
from tests.browser.network import Network
from tests.rig.waiting import until

BANNER = "Live sync is having trouble"
WATCH_FOR_BANNER = """text => new MutationObserver(() => {
    window.sawBanner ||= document.body.textContent.includes(text)
}).observe(document.body, {childList: true, subtree: true})"""


@pytest.fixture
def network(shared_roost):
    with Network(shared_roost.url) as network:
        yield network


@pytest.fixture
def session(shared_roost):
    session = shared_roost.new("demo")
    shared_roost.ask(session, "say Before.")
    return session


@pytest.fixture
def page(shared_roost, session, network, open_page, phone):
    page = open_page(shared_roost, f"/s/{session}", url=network.url, phone=phone, clock=True)
    expect(items(page, "assistant")).to_have_text(["Before."])
    page.clock.pause_at(time.time() + 3600)
    # That jump brought a heartbeat. Whatever follows it on the socket shows that it was answered.
    shared_roost.ask(session, "say Stopped.")
    expect(items(page, "assistant")).to_have_text(["Before.", "Stopped."])
    expect(page.get_by_text(BANNER)).to_have_count(0)
    page.evaluate(WATCH_FOR_BANNER, BANNER)
    return page


def run_clock_until(page, condition, step):
    until(lambda: condition() or page.clock.run_for(step))


def test_a_short_drop_shows_nothing_and_misses_nothing(shared_roost, session, network, page, tmp_path):
    network.cut()
    shared_roost.ask(session, "say During.")
    shared_roost.client.send(session, f"hold {tmp_path / 'gate'}")
    for _ in range(8):
        page.clock.run_for(250)
    sockets = network.event_sockets
    network.restore()
    run_clock_until(page, lambda: network.event_sockets > sockets, step=50)

    replies = ["Before.", "Stopped.", "During.", re.compile(r"^(line-0\d of slow text\s*){3}$")]
    expect(items(page, "assistant")).to_have_text(replies)
    (tmp_path / "gate").touch()
    expect(status(page)).to_have_text("Idle")
    page.clock.run_for(4_000)
    assert not page.evaluate("window.sawBanner")


def test_a_long_drop_shows_the_banner_and_then_reconnect(shared_roost, session, network, page):
    reconnect = button(page.locator(".session-header"), "Reconnect")
    network.cut()
    send(page, "say Written offline.")
    expect(queue(page)).to_contain_text("Not confirmed yet")
    page.clock.run_for(4_900)
    assert not page.evaluate("window.sawBanner")
    run_clock_until(page, page.get_by_text(BANNER).is_visible, step=200)
    expect(reconnect).to_have_count(0)
    run_clock_until(page, reconnect.is_visible, step=8_000)

    shared_roost.ask(session, "say During.")
    network.restore()
    reconnect.click()
    expect(items(page, "assistant")).to_have_text(["Before.", "Stopped.", "During.", "Written offline."])
    expect(page.get_by_text(BANNER)).to_have_count(0)
    expect(reconnect).to_have_count(0)
    expect(composer(page)).to_be_empty()


@pytest.mark.parametrize("phone", [True], ids=["phone"])
def test_a_resumed_tab_gives_up_a_hung_socket_and_catches_up(shared_roost, session, network, page):
    network.silence()
    shared_roost.ask(session, "say While asleep.")
    sockets = network.event_sockets
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    page.clock.run_for(3_500)
    until(lambda: network.event_sockets > sockets)
    expect(items(page, "assistant").last).to_have_text("While asleep.")
    assert not page.evaluate("window.sawBanner")


@pytest.mark.parametrize("phone", [False], ids=["desktop"])
def test_a_transcript_that_falls_behind_shows_the_banner_until_it_catches_up(page):
    held = []
    page.route(re.compile("/items"), lambda route: held.append(route))
    page.get_by_role("link", name="Overview").click()
    page.go_back()
    until(lambda: page.evaluate("true") and held)
    page.clock.run_for(4_900)
    assert not page.evaluate("window.sawBanner")
    run_clock_until(page, page.get_by_text(BANNER).is_visible, step=200)
    held[0].continue_()
    expect(page.get_by_text(BANNER)).to_have_count(0)
