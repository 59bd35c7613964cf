"""Finding a word, a session and one's place again."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.dashboard import button, chat, items
from tests.history.transcripts import Transcript

MARKED_IN_SIGHT = """() => {
    const view = document.querySelector(".transcript-scroller")?.getBoundingClientRect();
    return [...(CSS.highlights.get("found") ?? [])].some((range) => {
        const { top, bottom, height } = range.getBoundingClientRect();
        return `${range}` === "Walrus" && height && top >= view.top && bottom <= view.bottom;
    });
}"""


@pytest.fixture(scope="module")
def roost(shared_roost):
    filler = "\n\n".join(f"Paragraph {n}" for n in range(200))
    long = Transcript(shared_roost.work).chat(*(f"Message {n}\n" + "line\n" * (n % 7) for n in range(301)))
    long.reply(f"{filler}\n\nA **Wal**rus is a Walrus.\n\n{filler[:500]}")
    long.call("c", "Bash", command="make").result("c", "output\n" * 300 + "the Walrus again")
    shared_roost.long = long.chat(*(f"Later {n}" for n in range(200))).imported(shared_roost).id
    shared_roost.client.request("PATCH", f"sessions/{shared_roost.long}", {"name": "Zebra crossing"})
    return shared_roost


def test_a_hit_opens_the_chat_at_its_word(roost, open_page, phone):
    page = open_page(roost, f"/s/{roost.long}", phone=phone)
    button(page, "Changes").click()
    page.goto(f"{roost.url}/history?q=walrus")
    for hit in ("is a Walrus", "Walrus again", "is a Walrus"):
        page.get_by_role("link", name=hit).click()
        page.wait_for_function(MARKED_IN_SIGHT)
        page.go_back()


def test_a_session_in_history_is_found_by_its_name(roost, open_page):
    page = open_page(roost, "/history?q=cross+zeb")
    expect(page.get_by_role("list", name="Sessions with this name")).to_contain_text("Zebra crossing")
    page.keyboard.press("Control+k")
    page.get_by_role("combobox", name="Search sessions").fill("zebra")
    expect(page.get_by_role("option", selected=True, name="Zebra crossing")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(roost.long))


def test_the_chat_keeps_its_place_and_home_reaches_its_start(roost, open_page):
    page = open_page(roost, f"/s/{roost.long}")
    expect(chat(page).get_by_text("Later 199")).to_be_in_viewport()
    chat(page).press("Home")
    expect(items(page, "user").first).to_have_text("Message 0")
    expect(items(page, "user").first).to_be_in_viewport()

    chat(page).hover()
    page.mouse.wheel(0, 1500)
    expect(chat(page).get_by_text("Message 0")).to_have_count(0)
    in_sight = """() => [...document.querySelectorAll(".item")]
        .map((item) => [item.textContent, Math.round(item.getBoundingClientRect().top / 4)])
        .filter(([, top]) => top > 40 && top < 160).join()"""
    left = page.wait_for_function(
        f"() => {{ const last = window.last; return (window.last = ({in_sight})()) === last && last }}",
        polling=200,
    ).json_value()
    button(page, "Changes").click()
    button(page, "Chat").click()
    page.wait_for_function(f"(left) => ({in_sight})() === left", arg=left)
    page.keyboard.press("End")
    expect(chat(page).get_by_text("Later 199")).to_be_in_viewport()


def test_a_used_pairing_link_says_so_and_a_connected_device_shows_as_such(roost, open_page):
    link = json.loads(roost.client.request("POST", "pairings", {}))["url"]
    path = link[link.index("/?") :]
    paired = open_page(roost, path, signed_in=False, phone=True)
    expect(paired.get_by_role("heading", name="Inbox")).to_be_visible()
    expect(open_page(roost, path, signed_in=False).get_by_role("alert")).to_contain_text("was used already")
    expect(open_page(roost, "/settings").get_by_text("Connected", exact=True)).to_have_count(1)
