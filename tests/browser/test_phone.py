"""A phone, paired through real nginx over HTTPS."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.dashboard import (
    approval,
    button,
    composer,
    items,
    serious_violations,
    tabs,
    terminal,
)
from tests.browser.nginx import OWN_HOST, SUB_PATH, free_port, nginx


@pytest.fixture(scope="module")
def browser_arguments():
    return ["--ignore-certificate-errors", "--host-resolver-rules=MAP *example.com 127.0.0.1"]


def compose(page, *syllables):
    """Type as a Korean keyboard does: each syllable grows from its first jamo, and is then committed."""
    keyboard = page.context.new_cdp_session(page)
    for stages in syllables:
        for text in stages:
            keyboard.send("Input.imeSetComposition", {"text": text, "selectionStart": 1, "selectionEnd": 1})
        keyboard.send("Input.insertText", {"text": stages[-1]})


def test_a_phone_is_paired_works_and_is_revoked_under_a_sub_path(stopped_roost, open_page, tmp_path):
    public = f"https://example.com:{(port := free_port())}/roost"
    roost = stopped_roost.start("--public-url", public)
    session = roost.new("demo", name="Deploy")
    roost.client.send(session, "approve make deploy")
    with nginx(tmp_path, SUB_PATH, port, roost.url):
        desk = open_page(roost, "/settings")
        button(desk, "Show the code").click()
        expect(desk.get_by_role("img", name="QR code")).not_to_have_js_property("naturalWidth", 0)
        link = desk.get_by_role("dialog").get_by_text(public).inner_text()
        assert not serious_violations(desk)

        phone = open_page(roost, "", url=link, signed_in=False, phone=True)
        expect(phone.get_by_role("heading", name="Inbox")).to_be_visible()
        [cookie] = phone.context.cookies()
        assert cookie["secure"] and cookie["httpOnly"] and cookie["path"].startswith("/roost")
        manifest = phone.context.new_cdp_session(phone).send("Page.getAppManifest")
        assert not manifest["errors"] and manifest["manifest"]["startUrl"] == f"{public}/inbox"
        assert "standalone" in manifest["manifest"]["display"].lower()
        assert phone.evaluate("navigator.serviceWorker.register('sw.js').then(w => w.scope)") == f"{public}/"
        button(approval(phone), "Allow").tap()
        expect(approval(phone)).to_have_count(0)

        tabs(phone).get_by_role("link").tap()
        composer(phone).tap()
        phone.set_viewport_size({"width": 390, "height": 400})  # the keyboard is up
        phone.keyboard.type("say ")
        compose(phone, "ㅎ하한", "ㄱ그글")
        phone.keyboard.press("Enter")
        phone.keyboard.insert_text("🐦")
        photo = {"name": "사진.heic", "mimeType": "image/heic", "buffer": bytes(2_000_000)}
        phone.locator("input[type=file]").set_input_files(photo)
        expect(phone.locator(".attachment")).to_contain_text("사진.heic")
        expect(button(phone, "Send message")).to_be_in_viewport(ratio=0.99)
        button(phone, "Send message").tap()
        expect(items(phone, "user").last).to_have_text("say 한글 🐦사진.heic2.0 MB")
        expect(composer(phone)).to_be_focused()
        path = re.fullmatch("say 한글\n🐦\n\nAttached file: (.*)", roost.texts(session, "user")[-1])[1]
        assert Path(path).read_bytes() == photo["buffer"]

        button(phone, "Terminal").tap()
        expect(terminal(phone)).to_contain_text("🐦")
        loaded = phone.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
        assert loaded and all(url.startswith(f"{public}/") for url in loaded)

        latecomer = open_page(roost, "", url=link, signed_in=False, phone=True)
        expect(latecomer.get_by_role("heading", name="Sign in")).to_be_visible()
        button(desk, "Close").click()
        button(desk, "Revoke…").click()
        button(desk, "Revoke").click()
        expect(phone.get_by_role("heading", name="Sign in")).to_be_visible()
        expect(button(desk, "Revoke…")).to_have_count(0)


def test_the_key_row_works_on_a_host_name_of_its_own(stopped_roost, open_page, tmp_path):
    public = f"https://roost.example.com:{(port := free_port())}"
    roost = stopped_roost.start("--public-url", public)
    script = "stty raw -echo; printf ready; exec cat > keys"
    session = roost.new("shell", "sh", "-c", script, ready="unknown")
    with nginx(tmp_path, OWN_HOST, port, roost.url):
        phone = open_page(roost, f"/s/{session}", url=public, phone=True)
        expect(terminal(phone)).to_contain_text("ready")
        phone.get_by_label("Text for the terminal").tap()
        compose(phone, "ㅎ하한", "ㄱ그글")
        for key in ("Type", "Esc", "Tab", "Shift+Tab", "Up", "Ctrl+C", "Backspace", "Enter"):
            button(phone, key).tap()
        keys = roost.work / "keys"
        roost.until(session, lambda: keys.exists() and keys.read_bytes().endswith(b"\r"))
        assert keys.read_bytes().decode() == "한글\x1b\t\x1b[Z\x1b[A\x03\x7f\r"
