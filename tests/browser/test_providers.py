from playwright.sync_api import expect

from roost.providers import registry
from tests.browser.dashboard import button


def test_the_new_session_dialog_says_what_each_agent_can_do_and_how_well_it_is_tested(roost, open_page):
    page = open_page(roost)
    button(page, "New session").first.click()
    agents = page.get_by_role("group", name="Agent", exact=True)
    agents.get_by_role("button", name="More").click()
    agents.get_by_role("radio", name="Gemini CLI (ACP)").check()
    expect(agents).to_contain_text(f"Verified with {registry.load()['gemini-acp'].info.tested_version}")
    expect(agents).to_contain_text("Supports queue, approvals, interrupt, models, modes, resume, stop")
    agents.get_by_role("radio", name="Selesai").check()
    expect(agents).to_contain_text("Unverified")
    expect(agents).to_contain_text("send now")
