"""The banner for a full disk, and for a database that was rebuilt."""

from contextlib import closing

from playwright.sync_api import expect

from tests.browser.dashboard import button, items
from tests.rig.disk import Disk


def test_trouble_is_shown_while_it_lasts_and_a_recovery_until_it_is_dismissed(stopped_roost, open_page):
    with closing(Disk(stopped_roost)) as disk, stopped_roost.start() as roost:
        session = roost.new("demo")
        roost.ask(session, "say Before.")
        pages = [open_page(roost, f"/s/{session}", phone=phone) for phone in (False, True)]
        disk.fill()
        roost.type(session, "approve make deploy\r")
        for page in pages:
            expect(page.get_by_text("Roost cannot save")).to_be_visible()
            expect(button(page, "Allow").first).to_be_visible()
        button(pages[0], "Allow").first.click()
        roost.wait(session, "idle")
        disk.free()
        for page in pages:
            expect(page.get_by_text("Roost cannot save")).to_have_count(0)

        roost.home.database.unlink()
        roost.type(session, "say After.\r")
        for page in pages:
            expect(page.get_by_text("Roost has rebuilt it")).to_be_visible()
            expect(items(page, "assistant").last).to_have_text("After.")
        button(pages[1], "Dismiss").click()
        for page in pages:
            expect(page.get_by_text("Roost has rebuilt it")).to_have_count(0)
