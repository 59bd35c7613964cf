"""The dashboard in Korean and Indonesian."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.dashboard import button, status
from tests.browser.test_notifications import NOTE_SHOWING, SHOWN
from tests.rig.waiting import until

TOO_WIDE = """[...document.querySelectorAll(".pages, .page-header, .page-body")]
    .filter(part => part.scrollWidth > part.clientWidth).map(part => part.className)"""

NOTE_TEXT = """window.seen = new Set();
    new MutationObserver(() => seen.add(document.body?.textContent))
        .observe(document, {subtree: true, childList: true, characterData: true})"""


def speaks(page, language):
    expect(page.locator("html")).to_have_attribute("lang", language)


def test_the_language_follows_the_browser_until_one_is_chosen(shared_roost, open_page):
    roost, session = shared_roost, shared_roost.new("demo")
    roost.client.send(session, "approve make release")
    roost.approval(session)
    roost.client.send(session, "say Later.")
    page = open_page(roost, f"/s/{session}", locale="ko-KR")
    speaks(page, "ko")
    expect(page.get_by_text("에이전트가 먼저 답변을 기다리고 있습니다")).to_be_visible()
    box = page.get_by_role("textbox", name="메시지", exact=True)
    box.fill("half a thought")
    box.evaluate("box => { window.box = box }")

    settings = page.context.new_page()
    settings.goto(f"{roost.url}/settings")
    settings.get_by_label("언어").select_option("Bahasa Indonesia")
    expect(settings.get_by_role("heading", name="Bahasa")).to_be_visible()
    expect(button(page.get_by_role("group", name="Persetujuan:"), "Tolak")).to_be_visible()
    expect(button(page, "Salin kode")).to_be_attached()
    expect(page.get_by_role("link", name="Kotak masuk")).to_be_visible()
    assert page.evaluate("box.isConnected && box.value") == "half a thought"

    page.goto(f"{roost.url}/s/nope")
    speaks(page, "id")
    expect(page.get_by_text("Tidak ada sesi yang cocok dengan 'nope'.")).to_be_visible()
    roost.client.stop(session)


def test_a_language_is_fetched_only_when_wanted_and_english_stands_in(shared_roost, open_page):
    page = open_page(shared_roost, "/settings")
    assert "/ko-" not in str(page.evaluate("performance.getEntries().map(entry => entry.name)"))
    page.route("**/assets/ko-*", lambda route: route.abort())
    page.get_by_label("Language").select_option("ko")
    expect(page.get_by_text("That language could not be loaded")).to_be_visible()
    speaks(page, "en")


def test_words_that_the_first_load_leaves_out_never_show_in_english(shared_roost, open_page):
    failed = shared_roost.new("shell", "sh", "-c", "exit 3", ready="ended")
    page = open_page(shared_roost, locale="ko")
    page.add_init_script(NOTE_TEXT)
    for path, korean, english in [
        (f"/s/{failed}", "종료 코드 3", "exited with"),  # a sentence of the daemon's
        ("/s/nope", "해당하는 세션이 없습니다", "No session"),  # its error
        ("/machines", "머신 추가", "Add machine"),  # a page that loads on demand
    ]:
        page.goto(shared_roost.url + path)
        expect(page.get_by_text(korean).first).to_be_visible()
        assert english not in page.evaluate("[...seen].join()")


def test_a_notification_is_in_the_language_of_the_device(shared_roost, open_page):
    session = shared_roost.new("demo", name="work on login")
    page = open_page(shared_roost, "/settings", locale="ko-KR", permissions=["notifications"])
    page.evaluate("localStorage.setItem('roost.notifications', 'on')")
    with page.context.expect_event("serviceworker") as started:
        page.reload()
    started.value.evaluate(NOTE_SHOWING)
    expect(page.get_by_label("언어")).to_be_visible()
    shared_roost.client.send(session, "approve make release")
    assert until(lambda: started.value.evaluate(SHOWN)) == [
        ["확인 필요: work on login", "Bash: make release"]
    ]
    shared_roost.client.stop(session)


@pytest.mark.parametrize(
    ("language", "titles", "waiting"),
    [
        ("ko", ["받은 항목", "개요", "기록", "머신", "설정"], "승인 필요"),
        ("id", ["Kotak masuk", "Ikhtisar", "Riwayat", "Mesin", "Pengaturan"], "Perlu persetujuan"),
    ],
)
def test_each_page_is_translated_and_fits_a_small_phone(shared_roost, open_page, language, titles, waiting):
    session = shared_roost.new("demo")
    shared_roost.client.send(session, "approve make release")
    page = open_page(shared_roost, f"/s/{session}", locale=language, viewport={"width": 320, "height": 640})
    expect(status(page)).to_have_text(waiting)
    page.goto(shared_roost.url)

    for english, title in zip(["inbox", "overview", "history", "machines", "settings"], titles, strict=True):
        page.locator(".brand").get_by_role("button").first.click()
        for search in (english, title):
            page.get_by_role("dialog").get_by_role("combobox").fill(search)
            expect(page.get_by_role("option", selected=True)).to_contain_text(title)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", level=1)).to_have_text(title)
        expect(page).to_have_title(re.compile(f"{title} · Roost"))
        assert page.evaluate(TOO_WIDE) == []
    shared_roost.client.stop(session)
