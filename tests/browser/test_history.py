"""The History page, and search."""

import json
import os
import re
import time

import pytest
from playwright.sync_api import expect

from tests.browser.dashboard import button, chat, choose, composer, items, serious_violations, status
from tests.history.transcripts import DAY, Transcript, found

NEEDLE = "<b>retry_count</b> 오류"


@pytest.fixture(scope="module")
def roost(shared_roost):
    long = Transcript("/src/long", time.time() - 30 * DAY)
    long.chat(
        *(f"The {NEEDLE} is here" if n == 700 else f"Message {n}\n" + "line\n" * (n % 7) for n in range(1500))
    )
    long.call("c", "Bash", command="make").result("c", "a buried warning").chat(*["Later"] * 200)
    older = [Transcript("/src/old", time.time() - (400 + n) * DAY).chat(f"Old {n}") for n in range(55)]
    for transcript in (long, *older):
        transcript.place(shared_roost)
    found(shared_roost, long, lambda session: session.active_at == long.at)
    for transcript in older:
        found(shared_roost, transcript)
    return shared_roost


def rows(page, name="Past conversations"):
    return page.get_by_role("list", name=name).get_by_role("listitem")


def test_filter_page_export_and_delete(roost, open_page, phone):
    page = open_page(roost, "/inbox", phone=phone)
    page.get_by_role("link", name="History").click()
    expect(rows(page)).to_have_count(50)
    button(page, "Show older").click()
    expect(rows(page).last).to_contain_text("Old 54")
    if phone:
        button(page, "Filters").click()
    page.get_by_label("Folder").select_option("/src/long")
    expect(rows(page)).to_have_text([re.compile("^Message 0")])
    assert serious_violations(page) == []
    page.get_by_label("Agent").select_option("claude")
    page.get_by_label("To", exact=True).fill("2020-01-01")
    expect(page.get_by_text("No conversation matches")).to_be_visible()
    button(page, "Clear filters").click()

    path = Transcript("/src/new").chat("Tidy the docs", "Tidied.").place(roost)  # appears by itself
    with page.expect_download() as download:
        choose(page, button(page, "Actions for Tidy the docs"), "Export to Markdown")
    assert download.value.suggested_filename == "Tidy-the-docs.md"
    assert download.value.path().read_text().endswith("## Claude Code\n\nTidied.\n")
    choose(page, button(page, "Actions for Tidy the docs"), "Delete…")
    button(page.get_by_role("dialog"), "Delete").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_role("link", name="Tidy the docs")).to_have_count(0)
    assert path.exists()


def test_search_from_the_palette_and_jump_to_the_message(roost, open_page, phone):
    page = open_page(roost, "/inbox", phone=phone)
    button(page, "Search and commands").click()
    page.get_by_role("combobox").fill("오류 y_count</")
    page.get_by_role("option", name="Search all conversations").click()
    expect(rows(page, "Matches").locator("mark")).to_have_text(["y_count</", "오류"])
    assert serious_violations(page) == []
    page.get_by_role("link", name=NEEDLE).click()
    target = chat(page).locator("[data-target]")
    expect(target).to_have_text(f"The {NEEDLE} is here")
    expect(target).to_be_in_viewport()
    assert page.locator(".item").count() < 100

    page.go_back()
    field = page.get_by_role("searchbox")
    expect(field).to_have_value("오류 y_count</")
    field.fill("no such words")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    roost.client.request("PATCH", "workspace", {"settings": {"show_activity": False}})
    field.fill("buried warn")
    page.get_by_role("link", name="a buried warning").click()
    expect(target).to_have_text("a buried warning")  # although activity is hidden
    expect(target).to_be_in_viewport()


def test_import_and_resume(roost, open_page, phone):
    transcript = Transcript(roost.work).chat("Remember the walrus", "I will.")
    page = open_page(roost, "/history", phone=phone)
    button(page, "Import").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("File").fill(str(roost.user_home / ".claude.json"))
    button(dialog, "Import").click()
    expect(dialog).to_contain_text("is not a transcript")
    dialog.get_by_label("File").fill(str(transcript.save(roost.work / "copy.jsonl")))
    button(dialog, "Import").click()
    expect(items(page, "assistant")).to_have_text(["I will."])
    expect(page.get_by_text("cannot be continued")).to_be_visible()
    roost.client.delete(found(roost, transcript).id)

    session = roost.new("demo", name=f"To resume {phone}")
    roost.client.stop(session)
    page.goto(f"{roost.url}/history")
    button(page, f"Resume To resume {phone}").click()
    expect(composer(page)).to_be_visible()
    roost.client.stop(session)


def test_a_conversation_that_runs_elsewhere_is_watched_until_it_ends(roost, open_page, phone):
    """Claude Code's status file names a live process; tests/history has the real program write it."""
    transcript = Transcript(roost.work, time.time()).chat("Started in a terminal")
    status_file = roost.user_home / ".claude/sessions/process.json"
    status_file.parent.mkdir(exist_ok=True)
    process = {"pid": os.getpid(), "sessionId": transcript.id, "startedAt": int(time.time() * 1000)}
    status_file.write_text(json.dumps(process | {"status": "busy"}))
    transcript.place(roost)
    page = open_page(roost, f"/s/{found(roost, transcript).id}", phone=phone)
    expect(page.get_by_text("Watch only")).to_be_visible()
    expect(status(page)).to_contain_text("Working")
    transcript.reply("Seen from here.").place(roost)
    expect(items(page, "assistant")).to_have_text(["Seen from here."])
    expect(composer(page).or_(button(page, "Resume"))).to_have_count(0)
    status_file.unlink()
    expect(button(page, "Resume")).to_be_visible()
