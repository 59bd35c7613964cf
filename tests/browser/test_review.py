"""Worktrees, the Changes panel, and the ways back from a stalled, interrupted or forgotten session."""

import re
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from roost.model.continuing import PROMPT
from roost.model.errors import Invalid
from tests.browser.dashboard import button, group, items, serious_violations, status, tabs
from tests.machines.pair import linked
from tests.rig.waiting import until
from tests.workspace.repository import Repository
from tests.workspace.test_runtimes import lose_database


def test_work_in_a_worktree_is_reviewed_discarded_and_restored(shared_roost, open_page, phone, tmp_path):
    roost = shared_roost
    repository = Repository.create(tmp_path / "shop", {"cart.py": "def total():\n    return 1\n"})
    page = open_page(roost, phone=phone)
    button(page, "New session").first.click()
    button(page.get_by_role("dialog"), "More").click()
    page.get_by_role("radio", name="Demo").check()
    page.get_by_label("Folder", exact=True).fill(str(repository.path))
    page.get_by_label("First message").fill("say Ready.")
    page.get_by_label("Work in a new git worktree").check()
    page.get_by_label("Set-up command").fill("echo '<b>set up</b>' > 메모.txt")
    page.keyboard.press("Control+Enter")
    expect(items(page, "assistant")).to_have_text("Ready.")
    session = roost.client.session(page.url.rpartition("/")[2])
    expect(page.locator(".session-header").get_by_text(session.branch)).to_be_visible()

    button(page, "Changes").click()
    expect(group(page, "메모.txt")).to_contain_text(re.compile("New.*<b>set up</b>", re.S))
    worktree = Repository(Path(session.worktree))
    worktree.write({"cart.py": "def total():\n    return 2\n"})
    roost.ask(session.id, "tool")  # the panel follows the agent's work
    expect(group(page, "cart.py").locator(".diff-code-insert")).to_have_text("    return 2")
    expect(group(page, "Changes")).to_contain_text("2 files")
    assert not repository.git("status", "--short")
    assert not serious_violations(page)

    button(page, "Discard…").click()
    button(page.get_by_role("dialog"), "Discard").click()
    button(page, "Restore worktree").first.click()
    until((worktree.path / "메모.txt").exists)  # the page may still show the files from before
    expect(group(page, "메모.txt")).to_be_visible()


def test_the_inbox_restarts_a_stalled_queue_and_an_interrupted_session(shared_roost, open_page, phone):
    roost, session = shared_roost, shared_roost.new("demo")
    page = open_page(roost, "/inbox", phone=phone)
    for text in ("slow 900", "slow 901", "say Still queued."):
        roost.client.send(session, text)
    roost.wait(session, lambda now: now.state == "working" and now.queue_length == 2)
    roost.client.interrupt(session)
    button(group(page, "Stalled queues"), "Resume queue").click()

    running = roost.wait(session, lambda now: now.state == "working" and now.queue_length == 1)
    psutil.Process(running.pid).parent().kill()
    button(group(page, "Interrupted"), "Resume").click()
    expect(group(page, "Completed")).to_contain_text("Still queued.")
    assert roost.texts(session, "user") == ["slow 900", "slow 901", PROMPT, "say Still queued."]

    page.get_by_role("link", name="Overview").click()
    page.get_by_label("Select all: Needs you").check()
    button(page.get_by_role("toolbar"), "Mark read").click()
    expect(group(page, "Needs you")).to_have_count(0)
    roost.client.stop(session)


def test_runtimes_are_recovered_stopped_and_pruned(roost, open_page, tmp_path):
    sessions = kept, _, dead = [roost.new("demo", name=name) for name in ("kept", "spare", "dead")]
    before = roost.ask(kept, "say Remember me.")
    holder = psutil.Process(roost.client.session(dead).pid).parent()
    roost.kill()
    lose_database(roost, None)
    for session in sessions:  # the daemon starts without them
        (roost.home.runtimes / session).rename(tmp_path / session)
    roost.start()
    holder.kill()
    until(lambda: not holder.is_running() or holder.status() == psutil.STATUS_ZOMBIE)
    for session in sessions:
        (tmp_path / session).rename(roost.home.runtimes / session)

    desk, phone = (open_page(roost, "/machines", phone=phone) for phone in (False, True))
    tool = phone.get_by_role("region", name="Hosted Runtimes")
    row = {name: tool.get_by_role("listitem", name=name) for name in ("kept", "spare", "dead")}
    expect(row["kept"]).to_contain_text(re.compile(rf"Detached.*Agent{before.pid}Memory[\d.]+ MB"))
    expect(row["dead"]).to_contain_text("Dead")
    assert not serious_violations(phone)
    button(tool, "Prune").click()
    button(row["spare"], "Stop…").click()
    button(phone.get_by_role("dialog"), "Stop").click()
    expect(tool.get_by_role("listitem")).to_have_count(1)

    button(desk.get_by_role("listitem", name="kept"), "Recover").click()
    expect(row["kept"]).to_contain_text("Idle")
    tabs(desk).get_by_role("link").click()
    expect(items(desk, "assistant")).to_have_text("Remember me.")
    expect(status(desk)).to_have_text("Idle")
    assert [(session.id, session.pid) for session in roost.client.sessions()] == [(kept, before.pid)]


def test_a_detached_session_offers_recover(roost, open_page):
    session = roost.new("demo")
    holder = psutil.Process(roost.holder_pid(session))
    roost.kill()
    holder.suspend()
    try:
        page = open_page(roost.start(), "/inbox")
        expect(button(page, "Recover")).to_be_visible()
        tabs(page).get_by_role("link").click()
        button(page.locator(".notice"), "Recover").click()
        expect(page.get_by_text("That runtime does not answer")).to_be_visible()
    finally:
        holder.resume()
    expect(status(page)).to_have_text("Idle")


def test_the_trash_of_another_machine_is_restored_and_emptied(open_page, tmp_path):
    repository = Repository.create(tmp_path / "shop", {".gitignore": ".env\n"})
    with linked("ssh", tmp_path / "pair") as pair:
        near, trees = pair.near, {}
        for name in ("Fix login", "Old idea"):
            session = pair.far.new("demo", cwd=str(repository.path), worktree=True, name=name)
            trees[name] = Path(pair.far.client.stop(session).worktree)
            (trees[name] / ".env").write_text("x" * 3000)
            pair.assert_replica_equals_source()
            with pytest.raises(Invalid, match="Unknown field: nwo"):  # for a far session too
                near.client.send(session, {"text": "hello", "nwo": True})
            near.cli("delete", session)
        assert "Old idea" in near.cli("worktrees", "--machine", "box", "--trash")

        desk, page = (open_page(near, "/machines", phone=phone) for phone in (False, True))
        for each in (desk, page):
            if button(each, "Details of box").get_attribute("aria-expanded") != "true":
                button(each, "Details of box").click()
            expect(group(each, "Trash on box")).to_contain_text("2 worktrees · 6 kB")
        assert not serious_violations(page)
        trash = group(page, "Trash on box")
        button(trash.get_by_role("listitem").filter(has_text="Fix login"), "Restore").click()
        expect(group(page, "Worktrees on box")).to_contain_text("roost-fix-login")
        assert (trees["Fix login"] / ".env").exists()

        button(trash, "Empty…").click()
        expect(page.get_by_role("dialog")).to_contain_text("1 worktree (3 kB) on box")
        button(page.get_by_role("dialog"), "Erase").click()
        expect(page.get_by_role("dialog")).to_have_count(0)  # until then it hides the rest from a role
        expect(trash).to_have_count(0)
        assert not list(pair.far.home.path.glob("worktrees/.trash/*"))
