"""A night in the dashboard: limits, timed messages, and the digest of the morning after."""

import time

import psutil
import pytest
from playwright.sync_api import expect

from roost.model.continuing import PROMPT
from tests.browser.dashboard import (
    button,
    choose,
    composer,
    group,
    queue,
    send,
    serious_violations,
    status,
    tabs,
)
from tests.browser.network import Network
from tests.machines.pair import linked
from tests.nights.test_nights import fail, sent


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    with linked("ssh", tmp_path_factory.mktemp("morning"), ROOST_LINK_RETRY_SECONDS="0") as pair:
        yield pair


@pytest.fixture
def roost(pair):
    yield pair.near
    for session in pair.near.client.sessions():
        pair.near.client.stop(session.id)
        pair.near.client.delete(session.id)


def test_a_far_limit_is_planned_cancelled_and_continued_once(pair, roost, open_page):
    session = fail(pair.far, "limit 3600")
    page = open_page(roost, "/inbox", phone=True)
    expect(group(page, "Errors")).to_contain_text("Limit reset:")
    button(page, "Continue then").click()
    expect(group(page, "Errors")).to_contain_text("Continues by itself at")
    assert not serious_violations(page)

    page = open_page(roost, f"/s/{session}")
    expect(tabs(page)).to_contain_text("Continues")
    button(page, "Cancel").click()
    expect(status(page)).to_have_text("Error")
    choose(page, button(page, "Session menu"), "Continue by itself…")
    page.get_by_label("On for this session").check()
    button(page, "Save").click()
    button(page, "Continue now").dblclick()
    assert sent(pair.far, session, 3) == ["limit 3600", PROMPT, "say next"]
    assert pair.far.client.session(session).auto_continue is True


def test_skip_goes_straight_on_with_the_queue(roost, open_page):
    session = fail(roost, "error")
    page = open_page(roost, f"/s/{session}", phone=True)
    button(queue(page), "Skip").click()
    assert sent(roost, session, 2) == ["error", "say next"]


def test_a_message_timed_during_a_drop_is_kept_changed_and_sent_at_once(roost, open_page):
    session = roost.new("demo")
    with Network(roost.url) as network:
        page = open_page(roost, f"/s/{session}", url=network.url, timezone_id="Asia/Seoul")
        composer(page).fill("say later")
        button(page, "Send later").click()
        page.get_by_label("When").fill("noon")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("“noon” is not a time")
        network.cut()
        button(page, "03:00").click()
        expect(page.get_by_role("dialog")).to_contain_text("3:00:00")
        assert not serious_violations(page)
        button(page, "Schedule").dblclick()
        expect(queue(page)).to_contain_text("3:00")
        network.restore()
        assert roost.wait(session, lambda now: now.due_at).due_at % 86400 == 18 * 3600

        send(page, "say first")
        roost.until(session, lambda: roost.texts(session, "assistant") == ["first"])
        expect(queue(page).get_by_role("listitem")).to_have_count(1)
        choose(page, button(page, "Edit or move"), "Change the time…")
        page.get_by_label("When").fill("3d")
        page.keyboard.press("Enter")
        roost.wait(session, lambda now: now.due_at > time.time() + 2 * 86400)
        button(page, "Send at once").click()
        assert sent(roost, session, 1) == ["say later"]


def test_the_morning_tells_of_near_far_and_ended_sessions_until_it_is_dismissed(pair, roost, open_page):
    far, lost, asking = pair.new(), roost.new("demo", name="lost"), roost.new("demo", name="asking")
    desk = open_page(roost, "/overview")
    news = group(desk, "Since you last looked")
    expect(group(desk, "Idle").get_by_role("listitem")).to_have_count(3)
    expect(news).to_have_count(0)

    pair.cut()
    for text in ("say One.", "error", "say All green."):
        pair.far.ask(far, text)
    pair.far.client.stop(far)
    pair.mend()
    psutil.Process(roost.client.session(lost).pid).parent().kill()
    roost.client.send(asking, "approve")
    lines = ["2 turnsAll green.", "lostDid not go onIts runtime was lost", "askingNeeds your answer"]
    phone = open_page(roost, "/overview", phone=True)
    for line in [*lines, "boxWent on since"]:
        expect(news).to_contain_text(line)
        expect(group(phone, "Since you last looked")).to_contain_text(line)
    assert not serious_violations(phone)

    news.get_by_role("link", name="All green.").click()
    expect(desk).to_have_url(f"{roost.url}/s/{far}")
    desk.go_back()
    expect(news).to_be_visible()
    button(phone, "Dismiss").click()
    expect(news).to_have_count(0)
