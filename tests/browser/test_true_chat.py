"""The chat, the command line and exports show what the agent has, and mark what it has dropped."""

import json
import os
import re
import sys
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.dashboard import (
    button,
    chat,
    composer,
    group,
    items,
    queue,
    send,
    serious_violations,
    status,
)
from tests.browser.test_chat import SETTLED_PLACE


class Puppet:
    def __init__(self, roost, pipe, folder):
        self.roost, self.pipe = roost, pipe
        program = str(Path(__file__).with_name("puppet_agent.py"))
        self.id = roost.new("bridge", sys.executable, program, cwd=str(folder), name="Move the server")

    def tell(self, type, **fields):
        print(json.dumps({"type": type, **fields}), file=self.pipe, flush=True)

    def item(self, id, kind, text="", **fields):
        self.tell("item", id=id, kind=kind, text=text, **fields)

    def wait_for(self, id):
        self.roost.until(self.id, lambda: id in [item.id for item in self.roost.items(self.id)])


@pytest.fixture
def agent(shared_roost, tmp_path):
    os.mkfifo(tmp_path / "lines")
    with open(os.open(tmp_path / "lines", os.O_RDWR), "w") as pipe:
        yield (agent := Puppet(shared_roost, pipe, tmp_path))
    shared_roost.client.stop(agent.id)
    shared_roost.client.delete(agent.id)


def fold(page):
    return chat(page).get_by_role("button", name="Undone")


def test_undone_turns_are_folded_found_and_offered_back(shared_roost, agent, open_page, phone):
    roost, word = shared_roost, f"sqlite{agent.id}"
    agent.item("u1", "user", "Add a cache")
    agent.item("a1", "assistant", "Done, in memory.")
    agent.item("u2", "user", "Keep it on disk")
    agent.item("t2", "tool", tool={"name": "Edit", "summary": "cache.py", "status": "completed"})
    agent.item("a2", "assistant", f"It now uses {word}.")
    page = open_page(roost, f"/s/{agent.id}", phone=phone)
    expect(items(page, "assistant")).to_have_count(2)
    agent.item("u3", "user", "Use port 8123", undoes="u2")
    expect(fold(page)).to_have_text(re.compile("Undone, 3 steps.*Keep it on disk"))
    expect(items(page, "user")).to_have_text(["Add a cache", "Use port 8123"])

    agent.item("a3", "assistant", "Moved.")
    agent.item("u4", "user", "And 8124")
    agent.item("n4", "notice", "Interrupted", undoes="u4")
    expect(fold(page)).to_have_count(2)
    composer(page).fill("half a thought")
    for _ in ("once", "and not twice"):
        button(page, "Edit again").last.click()
        expect(composer(page)).to_have_value("And 8124\n\nhalf a thought")
    expect(composer(page)).to_be_focused()
    fold(page).first.click()
    expect(items(page, "tool")).to_contain_text("cache.py")
    assert not serious_violations(page)

    page.goto(f"{roost.url}/history?q={word}")
    hit = page.get_by_role("list", name="Matches").get_by_role("listitem")
    expect(hit).to_contain_text("Undone")
    hit.get_by_role("link").click()
    expect(page.locator("[data-target]")).to_have_text(f"UndoneIt now uses {word}.")

    assert "[undone] user:\n  Keep it on disk" in (log := roost.cli("log", agent.id))
    assert "\nuser:\n  Use port 8123" in log
    assert "[undone]" in roost.cli("search", word)
    exported = roost.cli("export", agent.id)
    assert "## User (undone)\n\nKeep it on disk" in exported and "## User\n\nUse port 8123" in exported


def test_a_long_rewind_moves_no_reader_and_loses_no_tail(shared_roost, agent, open_page):
    for number in range(330):
        agent.item(f"a{number}", "assistant", f"reply-{number:03}")
    agent.wait_for("a329")
    following = open_page(shared_roost, f"/s/{agent.id}")
    reading = open_page(shared_roost, f"/s/{agent.id}?item=a30")
    agent.tell("state", state="working")
    agent.tell("tail", id="next", kind="assistant", text="Still writing")
    expect(following.get_by_text("Still writing")).to_be_in_viewport()
    place = chat(reading).evaluate(SETTLED_PLACE)

    with reading.expect_response(re.compile("/items")):
        agent.item("back", "notice", "Rewound", undoes="a60")
    expect(fold(following)).to_have_text("Undone, 270 steps")  # it has loaded its way through them
    expect(following.get_by_text("reply-059")).to_be_in_viewport()
    expect(following.get_by_text("Still writing")).to_be_in_viewport()
    assert chat(reading).evaluate(SETTLED_PLACE) == place
    chat(reading).evaluate("log => { log.scrollTop = log.scrollHeight }")
    expect(fold(reading)).to_have_text("Undone, 270 steps")


def test_a_retry_background_work_and_a_call_out_of_sight_are_shown(shared_roost, agent, open_page, phone):
    roost = shared_roost
    page = open_page(roost, f"/s/{agent.id}", phone=phone)
    agent.item("u", "user", "Start the server")
    agent.tell("details", background=[{"id": "1", "text": "npm run dev -- --port 8123", "call": "t"}])
    agent.item("t", "tool", tool={"name": "Bash", "summary": "make test", "status": "unknown"})
    agent.tell("state", state="working", label="Retrying in 4 s (429)")
    expect(chat(page)).to_contain_text("Retrying in 4 s (429)")
    expect(items(page, "tool")).to_contain_text("Unknown")
    expect(group(page, "In the background")).to_contain_text("npm run dev")
    assert not serious_violations(page)
    group(page, "In the background").get_by_role("button").click()
    button(page, "npm run dev -- --port 8123 Running").click()
    expect(page.locator(".item[data-target]")).to_contain_text("make test")
    assert "working (Retrying in 4 s (429), 1 in background)" in roost.cli("ls")
    assert "npm run dev" in roost.cli("show", agent.id)

    page.goto(f"{roost.url}/overview")
    expect(page.locator(".session-row")).to_contain_text([re.compile("Retrying.*1 in background")])


def test_a_refused_message_stays_with_its_reason_and_is_not_called_queued(
    shared_roost, agent, open_page, phone
):
    page = open_page(shared_roost, f"/s/{agent.id}", phone=phone)
    send(page, "Deploy it")
    expect(queue(page)).to_contain_text("Sending")
    agent.tell("result", request=shared_roost.client.queue(agent.id)[0].id, error="Not on a Friday")
    expect(queue(page)).to_have_text(re.compile("^Deploy it.*Not on a Friday.*Not sentRetryDrop$"))
    page.goto(f"{shared_roost.url}/overview")
    expect(page.locator(".session-row")).to_contain_text("1 failed")
    expect(page.locator(".session-row")).not_to_contain_text("queued")


def test_a_frozen_agent_says_so_at_an_address_with_its_name(shared_roost, agent, open_page):
    page = open_page(shared_roost, "/s/Move the server")
    expect(page).to_have_url(re.compile(f"/s/{agent.id}$"))
    process = psutil.Process(shared_roost.client.session(agent.id).pid)
    process.suspend()
    label = shared_roost.wait(agent.id, "unknown").label
    expect(page.locator(".notice")).to_have_text(label)
    process.resume()
    expect(page.locator(".notice")).to_have_count(0)


def test_a_command_to_claude_is_one_bubble(roost, open_page):
    (commands := roost.work / ".claude/commands").mkdir(parents=True)
    (commands / "deploy.md").write_text("@@say Deployed.\n")
    session = roost.new("claude")
    page = open_page(roost, f"/s/{session}")
    for command in ("/deploy", "/context", "@@say Last."):
        send(page, command)
        expect(items(page, "user").last).to_have_text(command)
        roost.rest(session)
    expect(items(page, "assistant").last).to_have_text("Last.")
    expect(status(page)).to_have_text("Idle")
    expect(items(page, "user")).to_have_text(["/deploy", "/context", "@@say Last."])
