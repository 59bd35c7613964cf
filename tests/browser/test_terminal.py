"""The terminal under a finger, behind an on-screen keyboard, and on a connection that drops."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.dashboard import approval, button, composer, group, serious_violations, terminal
from tests.browser.network import Network

RECORDER = "stty raw -echo; printf ready; exec cat > keys"
# As in iOS Safari, the page keeps its size, and only the part of it in sight shrinks and moves.
RAISE_KEYBOARD = """([top, height]) => {
    Object.defineProperty(visualViewport, "height", {value: height, configurable: true});
    visualViewport.dispatchEvent(new Event("resize"));
    Object.defineProperty(visualViewport, "offsetTop", {value: top, configurable: true});
    visualViewport.dispatchEvent(new Event("scroll"));
}"""


def swipe(page, distance):
    """Drag a finger down the terminal, or up it, and rest before lifting it."""
    devtools = page.context.new_cdp_session(page)
    start = 380 - distance / 2
    for step in range(9):
        finger = {"x": 150, "y": start + distance * step / 8}
        kind = "touchMove" if step else "touchStart"
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    page.wait_for_timeout(150)
    devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def field(page):
    return page.get_by_label("Text for the terminal")


def row(page, text):
    return terminal(page).locator("> div").filter(has_text=text)


def shell(roost, script, **fields):
    return roost.new("shell", "sh", "-c", script, ready=None, **fields)


def expect_keys(roost, session, file, keys):
    roost.until(session, lambda: len(file.read_bytes()) >= len(keys.encode()))
    assert file.read_bytes().decode() == keys


def test_a_swipe_and_the_page_keys_move_through_the_scrollback(shared_roost, open_page):
    session = shell(shared_roost, "seq -f line-%g 60; cat", cols=40, rows=20)
    page = open_page(shared_roost, f"/s/{session}", phone=True)
    top = terminal(page).locator("> div").first
    expect(top).to_have_text("line-42")
    swipe(page, 200)
    expect(top).to_have_text(re.compile(r"line-(2[6-9]|3[01])$"))
    swipe(page, -300)
    expect(top).to_have_text("line-42")
    for key, line in [("Page Up", 23), ("Page Up", 4), ("Page Down", 23), ("Page Down", 42)]:
        button(page, key).tap()
        expect(top).to_have_text(f"line-{line}")
    assert shared_roost.client.screen(session).strip().endswith("line-60")


@pytest.mark.parametrize("provider", ["claude", "codex"])
def test_a_swipe_and_the_page_keys_scroll_a_full_screen_agent(roost, open_page, provider):
    session = roost.new(provider, cols=60, rows=30)
    roost.ask(session, "@@slow 40 0")
    page = open_page(roost, f"/s/{session}", phone=True)
    button(page, "Terminal").tap()
    expect(terminal(page)).to_contain_text("line-39")
    expect(page.locator(".xterm.enable-mouse-events")).to_be_visible()
    expect(terminal(page)).not_to_contain_text("line-00")
    swipe(page, 480)
    expect(terminal(page)).to_contain_text("line-00")
    swipe(page, -480)
    expect(terminal(page)).to_contain_text("line-39")
    expect(terminal(page).locator("> div")).to_have_count(30)  # looking never resizes
    button(page, "Page Up").tap()
    expect(terminal(page)).not_to_contain_text("line-39")


def test_the_prompt_and_the_composer_stay_above_the_keyboard(shared_roost, open_page):
    def expect_in_sight(part):
        expect(part).to_be_in_viewport(ratio=0.9)
        box = part.bounding_box()
        assert box["y"] >= 200 and box["y"] + box["height"] <= 200 + 400

    session = shell(shared_roost, "seq 100; printf prompt:; cat", cols=120, rows=50)
    page = open_page(shared_roost, f"/s/{session}", phone=True)
    expect(terminal(page)).to_contain_text("prompt:")
    field(page).tap()
    page.evaluate(RAISE_KEYBOARD, [200, 400])
    page.wait_for_function("() => document.querySelector('.terminal-host').scrollTop > 0")
    expect(row(page, "prompt:").locator("span").first).to_be_in_viewport(ratio=0.9)
    expect_in_sight(field(page))
    expect_in_sight(button(page, "Chat"))
    button(page, "Chat").tap()
    expect_in_sight(composer(page))


def test_keys_typed_during_a_drop_wait_for_the_user(shared_roost, open_page, tmp_path):
    roost, keys = shared_roost, tmp_path / "keys"
    session = shell(roost, RECORDER, cwd=str(tmp_path))
    with Network(roost.url) as network:
        page = open_page(roost, f"/s/{session}", url=network.url)
        unsent = group(page, "Unsent keys")
        expect(terminal(page)).to_contain_text("ready")
        network.cut()
        expect(page.get_by_text("Reconnecting…")).to_be_visible()
        page.keyboard.type("ls\n")
        page.keyboard.press("Control+c")
        expect(unsent).to_contain_text("ls↵‹Ctrl+C›")
        assert not serious_violations(page)
        network.restore()
        page.reload()
        expect(terminal(page)).to_contain_text("ready")
        page.keyboard.type("first ")
        button(unsent, "Send").dblclick()
        expect(unsent).to_have_count(0)
        page.keyboard.type(" last")
        expect_keys(roost, session, keys, "first ls\r\x03 last")


def test_a_phone_keeps_its_text_and_sends_none_of_it_into_a_dialog(shared_roost, open_page):
    roost, session = shared_roost, shared_roost.new("demo")
    with Network(roost.url) as network:
        page = open_page(roost, f"/s/{session}", url=network.url, phone=True)
        unsent = group(page, "Unsent keys")
        button(page, "Terminal").tap()
        expect(terminal(page)).to_contain_text("Roost demo agent")
        field(page).fill("yes 한글")
        page.reload()
        expect(terminal(page)).to_contain_text("Roost demo agent")
        expect(field(page)).to_have_value("yes 한글")

        network.silence()
        button(page, "Enter").tap()
        roost.client.send(session, "approve rm -r build")
        expect(unsent).to_contain_text("yes 한글↵")
        network.cut()
        network.restore()
        expect(approval(page)).to_contain_text("rm -r build")
        expect(terminal(page)).to_contain_text("rm -r build")
        expect(button(unsent, "Send")).to_be_disabled()
        button(unsent, "Discard").tap()
        expect(unsent).to_have_count(0)
        assert roost.client.session(session).approvals


def test_what_is_opened_during_a_drop_appears_after_it(shared_roost, open_page):
    roost, session = shared_roost, shared_roost.new("demo")
    with Network(roost.url) as network:
        page = open_page(roost, f"/s/{session}", url=network.url)
        expect(composer(page)).to_be_visible()
        for opener, sign in [
            (button(page, "Terminal"), terminal(page).get_by_text("Roost demo agent")),
            (page.get_by_role("link", name="Settings"), page.get_by_role("heading", name="Launch presets")),
        ]:
            network.cut()
            with page.expect_event("requestfailed", lambda request: "/api/" not in request.url):
                opener.click()
            expect(page.get_by_text("Waiting for the connection")).to_be_visible()
            network.restore()
            expect(sign).to_be_visible()
