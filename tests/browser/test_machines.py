"""Another machine in the dashboard, over a real SSH link."""

import re
import time

import pytest
from playwright.sync_api import expect

from roost.client import machines
from tests.browser.dashboard import (
    approval,
    button,
    choose,
    items,
    queue,
    send,
    serious_violations,
    status,
    tabs,
    terminal,
)
from tests.machines.pair import linked
from tests.machines.servers import Nats

BANNER = "Live sync is having trouble"


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    with linked("ssh", tmp_path_factory.mktemp("machines"), ROOST_LINK_RETRY_SECONDS="0") as pair:
        yield pair


def card(page, name):
    return page.get_by_role("region", name=name, exact=True)


def dialog(page):
    return page.get_by_role("dialog")


def test_a_far_session_is_started_driven_and_reconnected(pair, open_page):
    page = open_page(pair.near, "/machines")
    choose(page, button(page, "Actions for box"), "New session here…")
    expect(dialog(page).get_by_label("Folder", exact=True)).to_have_value(str(pair.far.user_home))
    button(page.get_by_role("dialog"), "More").click()
    dialog(page).get_by_role("radio", name="Demo").check()
    button(dialog(page), "Start").click()
    expect(status(page)).to_have_text("Idle")
    expect(tabs(page).first).to_contain_text("box")
    (session,) = pair.far.client.sessions()

    send(page, "approve far-away")
    expect(approval(page)).to_contain_text("far-away")
    approval(page).get_by_role("button", name="Allow").first.click()
    expect(items(page, "assistant").last).to_contain_text("You allowed it")
    button(page, "Terminal").click()
    expect(terminal(page)).to_contain_text("You allowed it")
    page.keyboard.type("say typed\n")
    button(page, "Chat").click()
    expect(items(page, "assistant").last).to_have_text("typed")

    pair.cut()
    expect(status(page)).to_have_text("Disconnected")
    send(page, "say waited")
    expect(queue(page)).to_contain_text("Waiting for box to come back")
    page.reload()
    expect(items(page, "assistant").last).to_have_text("typed")
    expect(queue(page)).to_contain_text("Held here")
    assert not serious_violations(page)
    reconnect = button(page.locator(".session-header"), "Reconnect")
    reconnect.click()
    expect(page.get_by_text("There is no connection to far")).to_be_visible()
    pair.cable.mend()
    reconnect.click()
    expect(items(page, "assistant").last).to_have_text("waited")
    expect(reconnect).to_have_count(0)
    assert pair.far.texts(session.id, "user").count("say waited") == 1


def test_the_machines_page_adds_renames_and_removes(pair, open_page, tmp_path):
    pair.new()
    page = open_page(pair.near, "/machines", phone=True)
    box = card(page, "box")
    expect(box).to_contain_text(re.compile(r"Online.*Latency\d+.*Replica lag\d+.*Version\d"))
    expect(box.get_by_role("list", name="Agents on box")).to_contain_text("Demo")
    expect(card(page, "Hosted Runtimes on box").get_by_role("listitem").first).to_contain_text("demo")
    assert not serious_violations(page)

    choose(page, button(page, "Actions for box"), "Rename…")
    dialog(page).get_by_label("Name").fill("shed")
    button(dialog(page), "Rename").click()
    choose(page, button(page, "Actions for shed"), "Remove…")
    button(dialog(page), "Remove").click()
    expect(dialog(page)).to_have_count(0)
    expect(card(page, "shed")).to_have_count(0)

    button(page, "Add machine").click()
    dialog(page).get_by_label("SSH target").fill("far away")
    button(dialog(page), "Add").click()
    expect(dialog(page).get_by_role("alert")).to_contain_text("not an SSH target")
    dialog(page).get_by_label("SSH target").fill("far")
    dialog(page).get_by_label("Name", exact=True).fill("box")
    button(dialog(page), "Add").click()
    expect(box).to_contain_text("Online")

    with Nats(tmp_path / "nats") as server:
        button(page, "Join a fleet").click()
        dialog(page).get_by_label("NATS address").fill(server.url())
        dialog(page).get_by_label("name in the fleet").fill("desk")
        button(dialog(page), "Join").click()
        expect(card(page, "desk")).to_contain_text("It watches the others.")
        button(page, "Leave…").click()
        button(dialog(page), "Leave").click()
        expect(button(page, "Join a fleet")).to_be_visible()


def test_replica_lag_raises_the_banner_only_after_the_grace_period(pair, open_page):
    pair.near.kill()
    pair.near.env["ROOST_LINK_RETRY_SECONDS"] = "3600"
    page = open_page(pair.near.start(), "/machines", clock=True)
    expect(card(page, "box")).to_contain_text("Online")
    page.clock.pause_at(time.time() + 3600)
    # That jump brought a heartbeat. Whatever follows it on the socket shows that it was answered.
    machines.rename(pair.near.client, "box", "shed")
    expect(card(page, "shed")).to_contain_text("Online")
    pair.cable.stall()
    expect(card(page, "shed")).to_contain_text(re.compile("Behind|Connecting"))
    page.clock.run_for(4_500)
    expect(page.get_by_text(BANNER)).to_have_count(0)
    page.clock.run_for(1_000)
    expect(page.get_by_role("status").filter(has_text=BANNER)).to_contain_text("Catching up with shed")
    pair.cable.cut()
    expect(button(card(page, "shed"), "Reconnect")).to_be_visible()  # long before the retries are spent
    pair.cable.mend()
    expect(page.get_by_text(BANNER)).to_have_count(0)
    machines.rename(pair.near.client, "shed", "box")
