"""Choosing a way in for phones, in the pairing dialog."""

from playwright.sync_api import expect

from tests.browser.dashboard import button, serious_violations
from tests.workspace.tunnel_stand_in import PUBLIC
from tests.workspace.tunnels import Tunnels


def test_a_way_opens_only_when_confirmed_says_who_can_read_it_and_closes_again(stopped_roost, open_page):
    tunnels = Tunnels(stopped_roost)
    tunnels.give("status", '{"BackendState": "Stopped"}')
    roost = stopped_roost.start()
    page = open_page(roost, "/settings")
    button(page, "Show the code").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("radio", name="Tailscale is not connected")).to_be_disabled()
    expect(button(dialog, "Open this way")).to_be_disabled()
    dialog.get_by_role("radio", name="Cloudflare can read all the traffic").check()
    assert not serious_violations(page) and "Phones" not in roost.cli("status")

    tunnels.give("failure", "no network")
    button(dialog, "Open this way").click()
    expect(dialog.get_by_role("alert")).to_contain_text("no network")
    tunnels.give("failure", "")
    button(dialog, "Open this way").dblclick()
    expect(dialog.get_by_role("img", name="QR code")).to_be_visible()
    expect(dialog).to_contain_text(f"{PUBLIC}/?token=")

    button(dialog, "Change or close the way in…").click()
    dialog.get_by_role("radio", name="No way in").check()
    button(dialog, "Close the way in").click()
    expect(dialog).to_contain_text("Only this machine can open this link.")
    expect(dialog.get_by_role("img", name="QR code")).to_have_count(0)
    assert "Phones" not in roost.cli("status")
