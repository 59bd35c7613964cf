"""The Usage page."""

import time

import pytest
from playwright.sync_api import expect

from tests.browser.dashboard import button, serious_violations
from tests.history.transcripts import DAY, Transcript, found

USED = {"input_tokens": 100_000, "output_tokens": 20_000, "cache_read_input_tokens": 0}


@pytest.fixture(scope="module")
def roost(shared_roost):
    for folder, age, model in [("/src/<b>app", 0, "claude-sonnet-4-5"), ("/src/old", 20, "home-made")]:
        transcript = Transcript(folder, time.time() - 10 - age * DAY).user("Hi")
        transcript.reply("Hello", model=model, usage=USED).place(shared_roost)
        found(shared_roost, transcript, lambda session: session.usage)
    return shared_roost


def test_it_splits_the_totals_and_tells_each_day(roost, open_page, phone):
    page = open_page(roost, "/inbox", phone=phone)
    page.get_by_role("link", name="Usage").click()
    table = page.get_by_role("table", name="Totals of the period")
    expect(table.get_by_role("row", name="Claude Code")).to_contain_text("240k$0.60+")
    button(page, "Model").click()
    expect(table.get_by_role("row", name="home-made")).to_contain_text("Unknown")
    assert serious_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    button(page, "Project").click()
    button(page, "7 days").click()
    page.reload()
    expect(table.get_by_role("rowheader")).to_have_text(["/src/<b>app"])
    (slider := page.get_by_role("slider")).press("Home")
    assert "0 tokens" in slider.get_attribute("aria-valuetext")
