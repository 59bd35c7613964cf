import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.dashboard import (
    approval,
    button,
    chat,
    choose,
    composer,
    items,
    queue,
    send,
    serious_violations,
    status,
    terminal,
)

# The first reply in view, and where it is, once a few frames have passed without movement.
SETTLED_PLACE = """async scroller => {
    const place = () => {
        const top = scroller.getBoundingClientRect().top
        const first = [...scroller.querySelectorAll('.markdown')]
            .filter(reply => reply.checkVisibility({visibilityProperty: true}))
            .find(reply => reply.getBoundingClientRect().top >= top)
        return first && [first.textContent, Math.round(first.getBoundingClientRect().top - top)]
    }
    for (let last, still = 0; ; ) {
        await new Promise(requestAnimationFrame)
        still = place() && `${place()}` === `${last}` ? still + 1 : 0
        if (still === 15) return last
        last = place()
    }
}"""


@pytest.fixture
def session(shared_roost):
    return shared_roost.new("demo")


@pytest.fixture
def page(shared_roost, session, open_page, phone):
    return open_page(shared_roost, f"/s/{session}", phone=phone)


def test_edits_questions_plans_and_subagents(page):
    send(page, "edit")
    expect(approval(page).locator(".diff-code-delete").first).to_contain_text("def greet():")
    expect(composer(page)).to_be_editable()
    assert not serious_violations(page)
    page.set_viewport_size((size := page.viewport_size) | {"height": 420})
    expect(button(approval(page), "Allow")).to_be_in_viewport(ratio=0.99)  # the diff gives way
    page.set_viewport_size(size)
    button(approval(page), "Allow").click()
    expect(status(page)).to_have_text("Idle")
    items(page, "tool").get_by_role("button").click()
    expect(items(page, "tool")).to_contain_text(re.compile("name: str.*Result.*Changed 2 lines", re.S))

    send(page, "question")
    expect(button(approval(page), "Answer")).to_be_disabled()
    approval(page).get_by_role("radio", name="PostgreSQL").check()
    button(approval(page), "Answer").click()
    expect(items(page, "assistant").last).to_have_text("You chose PostgreSQL.")

    send(page, "plan")
    expect(approval(page).get_by_role("heading")).to_have_text("Greet people by name")
    approval(page).get_by_label("Reason for denying").fill("Too short")
    button(approval(page), "Keep planning").click()
    expect(items(page, "assistant").last).to_have_text("You denied it: Too short")

    choose(page, page.get_by_role("button", name="Mode:"), "Allow everything")
    expect(button(page, "Mode: Allow everything")).to_be_visible()

    send(page, "agents")
    expect(items(page, "assistant").last).to_have_text("My subagent found two callers.")
    expect(chat(page)).not_to_contain_text("Grep")
    page.get_by_role("button", name="Subagent, 3 steps").click()
    expect(items(page, "tool").filter(has_text="Find the callers").locator(".work")).to_contain_text("Grep")


def test_queued_messages_are_edited_reordered_and_paused_by_stop(shared_roost, session, page, tmp_path):
    send(page, f"hold {tmp_path / 'never'}")
    expect(items(page, "assistant")).to_contain_text("line-02")
    for text in ("say one", "say two"):
        send(page, text)
    rows = queue(page).get_by_role("listitem")
    choose(page, button(rows.nth(1), "Edit or move"), "Move up")
    expect(rows).to_contain_text(["say two", "say one"])
    choose(page, button(rows.nth(1), "Edit or move"), "Edit…")
    page.get_by_label("Message text").fill("say uno")
    button(page, "Save").click()
    expect(rows).to_contain_text(["say two", "say uno"])

    button(page, "Stop").click()
    expect(queue(page)).to_contain_text("Paused after an interrupt")
    button(page, "Resume queue").click()
    expect(items(page, "assistant")).to_contain_text(["line-02", "two", "uno"])
    expect(queue(page)).to_have_count(0)


def test_the_view_stays_put_as_history_loads_and_output_arrives(shared_roost, session, open_page, phone):
    shared_roost.ask(session, "long 300")
    page = open_page(shared_roost, f"/s/{session}", phone=phone)
    expect(page.get_by_text("item-0299")).to_be_in_viewport()
    assert items(page, "assistant").count() < 80

    held = []
    page.route(re.compile("items.*before="), lambda route: held.append(route))
    chat(page).evaluate(SETTLED_PLACE)
    chat(page).evaluate("scroller => { scroller.scrollTop = 200 }")
    shared_roost.until(session, lambda: chat(page).evaluate(SETTLED_PLACE) and held)
    place, height = chat(page).evaluate(SETTLED_PLACE), chat(page).evaluate("log => log.scrollHeight")
    held[0].continue_()
    shared_roost.until(session, lambda: chat(page).evaluate("log => log.scrollHeight") > height * 1.5)
    now = chat(page).evaluate(SETTLED_PLACE)
    assert now == pytest.approx(place, abs=1)  # rows have fractions of a pixel, and scrolling has none

    height = chat(page).evaluate("log => log.scrollHeight")
    shared_roost.ask(session, "slow 20 0.01")
    shared_roost.until(session, lambda: chat(page).evaluate("log => log.scrollHeight") > height)
    assert chat(page).evaluate(SETTLED_PLACE) == now

    button(page, "Latest").click()
    shared_roost.ask(session, "long 30")
    expect(page.get_by_text("item-0029")).to_be_in_viewport()

    shared_roost.ask(session, "tool " + "a long command\n" * 60)
    bubble = items(page, "tool").get_by_role("button", name="Bash")
    bubble.click()  # it opens where it is
    expect(button(page, "Latest")).to_be_visible()
    expect(bubble).to_be_in_viewport()

    target = shared_roost.items(session, "assistant")[100]
    page.goto(f"{shared_roost.url}/s/{session}?item={target.id}")
    expect(page.locator("[data-target]")).to_have_text(target.text)
    expect(page.locator("[data-target]")).to_be_in_viewport()


def test_a_slow_device_draws_a_long_reply_in_steps_to_its_end(shared_roost, session, open_page, phone):
    shared_roost.ask(session, "say " + "".join(f"## Step {n}\n\n- Do *this*.\n\n" for n in range(60)) + "Fin")
    page = open_page(shared_roost, "/inbox", phone=phone)
    page.evaluate("() => { let now = performance.now(); performance.now = () => (now += 15) }")
    page.evaluate("id => history.pushState(null, '', `s/${id}`)", session)
    expect(page.get_by_text("Fin", exact=True)).to_be_in_viewport()
    expect(chat(page).get_by_role("heading")).to_have_text([f"Step {n}" for n in range(60)])
    expect(chat(page).locator("[aria-busy]")).to_have_count(0)

    # The list ignores the pointer while it scrolls, as it does all through a streaming reply.
    assert (
        chat(page).evaluate("""async scroller => {
            scroller.scrollTop -= 50
            for (const _ of [1, 2]) await new Promise(requestAnimationFrame)
            return getComputedStyle(scroller.querySelector('.markdown')).pointerEvents
        }""")
        == "auto"
    )


@pytest.mark.parametrize("phone", [False], ids=["desktop"])
def test_enter_that_ends_a_composition_does_not_send(shared_roost, session, page):
    composer(page).fill("say 안녕")
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "하", "selectionStart": 1, "selectionEnd": 1})
    enter = {"type": "rawKeyDown", "key": "Enter", "code": "Enter"}
    keyboard.send("Input.dispatchKeyEvent", enter | {"windowsVirtualKeyCode": 13})
    keyboard.send("Input.insertText", {"text": "하세요"})
    keyboard.send("Input.dispatchKeyEvent", enter | {"windowsVirtualKeyCode": 229})  # as Safari does
    page.keyboard.press("Shift+Enter")
    page.keyboard.insert_text("🐦")
    page.keyboard.press("Enter")
    expect(items(page, "assistant")).to_contain_text("🐦")
    assert shared_roost.texts(session, "user") == ["say 안녕하세요\n🐦"]


@pytest.mark.parametrize("phone", [False], ids=["desktop"])
def test_commands_are_marked_and_a_refused_message_comes_back(page):
    composer(page).fill("/clear")
    expect(page.get_by_text("Runs as a command")).to_be_visible()
    oversized = "many words " * 24_000
    send(page, oversized)
    expect(page.get_by_text("The message is over 256 KiB")).to_be_visible()
    assert composer(page).input_value() == oversized


@pytest.mark.parametrize("phone", [False], ids=["desktop"])
def test_files_are_attached_by_picking_pasting_and_dropping(shared_roost, session, page):
    page.locator("input[type=file]").set_input_files(
        {"name": "picked.txt", "mimeType": "text/plain", "buffer": b"picked"}
    )
    composer(page).evaluate("""field => {
        const holding = name => {
            const data = new DataTransfer()
            data.items.add(new File([name], `${name}.txt`))
            return data
        }
        field.dispatchEvent(new ClipboardEvent('paste', {clipboardData: holding('pasted'), bubbles: true}))
        field.dispatchEvent(new DragEvent('drop', {dataTransfer: holding('dropped'), bubbles: true}))
    }""")
    expect(page.locator(".attachment")).to_have_count(3)
    send(page, "say Look.")
    expect(items(page, "user")).to_contain_text("picked.txt")
    paths = re.findall("Attached file: (.*)", shared_roost.texts(session, "user")[0])
    assert sorted(Path(path).read_text() for path in paths) == ["dropped", "pasted", "picked"]


def test_looking_at_a_terminal_never_resizes_it(shared_roost, open_page):
    script = 'seq 100; trap "stty size" WINCH; stty size; while :; do sleep 0.05; done'
    session = shared_roost.new("shell", "sh", "-c", script, ready=None, cols=100, rows=30)
    phone = open_page(shared_roost, f"/s/{session}", phone=True)
    desk = open_page(shared_roost, f"/s/{session}")
    for page in (phone, desk):
        expect(terminal(page)).to_contain_text("30 100")
        expect(terminal(page).locator("> div")).to_have_count(30)

    button(desk, "Fit to this window").click()
    expect(terminal(phone)).to_contain_text(re.compile(r"30 100\s*\d\d 1[1-9]\d\s*$"))
    expect(button(desk, "Fit to this window")).to_have_count(0)

    desk.reload()
    expect(terminal(desk)).to_contain_text("30 100")
    for _ in range(3):
        desk.keyboard.press("Shift+PageUp")
    expect(terminal(desk).locator("> div").first).to_have_text("1")


@pytest.mark.parametrize("phone", [True], ids=["phone"])
def test_the_phone_terminal_sends_finished_text_and_missing_keys(shared_roost, session, page):
    button(page, "Terminal").click()
    expect(terminal(page)).to_contain_text("Roost demo agent")
    page.get_by_label("Text for the terminal").fill("approve 한글")
    button(page, "Enter").click()
    expect(approval(page)).to_contain_text("한글")
    assert not serious_violations(page)
    button(page, "Esc").click()
    expect(approval(page)).to_have_count(0)
    assert shared_roost.texts(session, "user") == ["approve 한글"]
