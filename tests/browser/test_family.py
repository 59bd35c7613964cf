"""Sessions that agents have started stand under their parents. One that needs the user is never hidden."""

from playwright.sync_api import expect

from roost.model.directing import Caller, NewChild
from roost.model.requests import MarksEdit
from roost.model.session import Session
from tests.browser.dashboard import group, serious_violations, tabs


def child_of(roost, parent, name):
    request = NewChild(Caller("/", parent), "demo", name=name)
    return roost.rest(roost.client.call(Session, "POST", "directing/sessions", request).id).id


def test_a_child_stands_under_its_parent_until_it_needs_the_user(roost, open_page):
    parent = roost.new("demo", name="Lead")
    roost.new("demo", name="Other")
    child = child_of(roost, parent, "Helper")
    pages = [open_page(roost, "/overview", phone=phone) for phone in (False, True)]
    for page in pages:
        for rows in (tabs(page), group(page, "Idle").get_by_role("listitem")):
            expect(rows).to_contain_text(["Lead", "Helper", "Other"])
            expect(rows.nth(1).get_by_role("img", name="Started by Lead")).to_be_visible()
    assert not serious_violations(pages[0])

    roost.client.request("PATCH", f"sessions/{parent}/marks", MarksEdit(hidden=True))
    roost.client.send(child, "approve")
    for page in pages:
        expect(group(page, "Needs you").get_by_role("listitem")).to_contain_text(["Started by Lead"])
        expect(tabs(page)).to_contain_text(["Other", "Needs approval"])
