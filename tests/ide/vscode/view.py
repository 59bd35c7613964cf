import json
from contextlib import contextmanager

from playwright.sync_api import expect

from roost.client.transport import route
from tests.browser import dashboard
from tests.rig.waiting import PATIENCE, until

EDITOR = ".editor-instance .view-lines"
ENTER = {"type": "key", "key": "Enter", "code": "Enter", "key_code": 13}
JPEG = b"\xff\xd8"


def open_file(desk, text=""):
    (path := desk.file()).write_text(text)
    desk.window.pick(str(path), path.name)
    desk.window.wait_for(f".editor-instance [data-uri$='{path.name}'] .view-lines")
    desk.window.js("document.querySelector('.statusbar a').focus()")
    return path


def show(page):
    dashboard.button(page, "Remote view").click()
    page.locator(".remote[data-status=showing]").wait_for()
    return page.get_by_role("img", name="The IDE's window")


def place(desk, picture, selector=".editor-instance"):
    """Where the middle of this part of the window is on the dashboard."""
    x, y = desk.window.js(
        f"(b => [(b.x + b.width / 2) / innerWidth, (b.y + b.height / 2) / innerHeight])"
        f"(document.querySelector('{selector}').getBoundingClientRect())"
    )
    box = picture.bounding_box()
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def saved(path, text):
    until(lambda: path.read_text() == text, lambda: repr(path.read_text()))


@contextmanager
def typing(desk):
    """Gives a function that sends inputs with no pause between them, as a phone's key row does."""
    with desk.client.socket(route("sessions", desk.shown(), "view")) as socket:
        yield lambda *inputs: [socket.send(json.dumps(each)) for each in inputs]


def lines(text):
    """A line in each way that text can come, followed at once by Enter."""
    composed = [("compose", "ㅎ"), ("compose", "하"), ("compose", "한"), ("text", "한")]
    for way in ([("paste", text)], [("text", text)], [("paste", text), *composed]):
        yield [*({"type": kind, "text": part} for kind, part in way), ENTER]


class TestRemoteView:
    def test_the_terminal_gets_exactly_what_was_typed(self, desk):
        path = desk.file()
        desk.window.command("Terminal: Create New Terminal")
        until(lambda: desk.window.js("document.activeElement.matches('.xterm-helper-textarea')"))
        desk.window.wait_for(".terminal-command-decoration")  # the shell shows its prompt
        with typing(desk) as send:
            # The answer to a query shows that the terminal has read the end of the prompt's paste mode.
            send({"type": "paste", "text": rf"printf '\e[5n'; read -sd n; cat > {path}"}, ENTER)
            until(path.exists, desk.window.describe)
            send(*(each for line in [*lines("ls")] * 5 for each in line))
            saved(path, "ls\nls\nls한\n" * 5)
        desk.window.command("View: Toggle Panel Visibility")

    def test_the_editor_gets_exactly_what_was_typed(self, desk):
        path = open_file(desk)
        desk.window.js("document.querySelector('.editor-instance .native-edit-context').focus()")
        with typing(desk) as send:
            send(*(each for line in [*lines("1.")] * 5 for each in line))
            send({"type": "key", "key": "s", "code": "KeyS", "key_code": 83, "modifiers": ["command"]})
            saved(path, "1.\n1.\n1.한\n" * 5)

    def test_the_chat_gets_exactly_what_was_typed(self, desk):
        session = desk.fresh()
        desk.window.clear_draft()
        with typing(desk) as send:
            for count, line in enumerate(lines("ls"), 1):
                send(*line)
                desk.roost.until(session, lambda n=count: len(desk.roost.items(session, "assistant")) == n)
                desk.drained(session)
        assert desk.roost.texts(session, "user") == ["ls", "ls", "ls한"]

    def test_keys_korean_and_a_paste_are_saved_to_a_file_in_a_minimised_window(self, desk, watch):
        path = open_file(desk)
        desk.window.set_state("minimized")
        until(lambda: desk.window.js("document.hidden"))
        page = watch(desk.shown())
        picture = show(page)
        page.mouse.click(*place(desk, picture))
        before = picture.evaluate("canvas => canvas.toDataURL()")
        page.keyboard.type("Hi, c 1x")
        page.keyboard.press("Backspace")
        page.keyboard.press("Enter")
        method = page.context.new_cdp_session(page)
        for steps in ("ㅎ하한", "ㄱ그글"):
            for step in steps:
                method.send("Input.imeSetComposition", {"text": step, "selectionStart": 1, "selectionEnd": 1})
            method.send("Input.insertText", {"text": steps[-1]})
        pasted = "\nif (a) {\n\t[b\n}"
        page.context.grant_permissions(["clipboard-write"])
        page.evaluate("text => navigator.clipboard.writeText(text)", pasted)
        page.keyboard.press("Control+v")
        desk.window.wait_for(EDITOR, "[b")
        page.keyboard.press("Control+s")
        saved(path, f"Hi, c 1\n한글{pasted}")
        until(lambda: picture.evaluate("canvas => canvas.toDataURL()") != before)
        assert not dashboard.serious_violations(page)
        page.keyboard.press("Shift+Escape")
        dashboard.button(page, "Chat").click()
        until(lambda: desk.window.js("document.hidden"))  # nobody watches any more
        desk.window.set_state("normal")

    def test_the_wheel_scrolls_and_the_view_follows_a_new_chat(self, desk, watch):
        open_file(desk, "\n".join(f"row{number}." for number in range(500)))
        session = desk.fresh()
        desk.roost.ask(session, "hello")
        page = watch(session)
        picture = show(page)
        page.mouse.move(*place(desk, picture))
        page.mouse.wheel(0, 600)
        until(lambda: "row0." not in desk.window.text(EDITOR))
        page.mouse.click(*place(desk, picture, 'a[aria-label^="New Chat"]'))
        page.wait_for_url(lambda url: session not in url)
        page.locator(".remote[data-status=showing]").wait_for()

    def test_a_phone_zooms_taps_scrolls_and_types(self, desk, watch):
        rows = "\n".join(f"row{number}." for number in range(500))
        path = open_file(desk, rows)
        page = watch(desk.shown(), phone=True)
        picture, fingers = show(page), page.context.new_cdp_session(page)

        def gesture(start, end):
            for kind, points in (("touchStart", start), ("touchMove", end), ("touchEnd", [])):
                touches = [{"x": x, "y": y} for x, y in points]
                fingers.send(
                    "Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches, "timestamp": 1}
                )

        x, y = place(desk, picture)
        gesture([(x, y - 30), (x, y + 30)], [(x, y - 60), (x, y + 60)])
        until(lambda: round(picture.bounding_box()["width"] / 390, 1) == 2)
        x, y = place(desk, picture)
        gesture([(x, y)], [(x, y - 150)])
        until(lambda: "row0." not in desk.window.text(EDITOR))
        gesture([(x, y)], [(x, y)])
        field = page.get_by_role("textbox", name="Text for the window")
        for control, text in ((True, "a"), (False, "전화에서"), (True, "s")):
            if control:
                dashboard.button(page, "Ctrl").tap()
            field.fill(text)
            dashboard.button(page, "Type").tap()
            expect(field).to_be_empty()
            if not control:
                desk.window.wait_for(EDITOR, text)
        saved(path, "전화에서")

    def test_the_socket_gives_pictures_on_request_and_takes_nothing_but_input(self, desk):
        def replies_to(*messages):
            """All that arrives before the refusal of a last, empty message."""
            for message in (*messages, {}):
                socket.send(json.dumps(message))
            replies = []
            while "missing required field `type`" not in str(reply := socket.recv(PATIENCE)):
                replies.append(reply)
            return replies

        with desk.client.socket(route("sessions", desk.shown(), "view")) as socket:
            socket.send(json.dumps({"type": "next"}))
            assert socket.recv(PATIENCE).startswith(JPEG)
            assert replies_to({"type": "key", "key": "F1", "code": "F1", "key_code": 112}) == []
            until(lambda: desk.window.js("!!document.activeElement.closest('.quick-input-widget')"))
            raw = {"type": "call", "id": 1, "method": "Runtime.evaluate", "params": {"expression": "1"}}
            refusals = replies_to(raw, {"type": "pointer", "action": "down", "x": 7, "y": 0})
            assert [json.loads(refusal)["type"] for refusal in refusals] == ["error", "error"]
            socket.send(json.dumps({"type": "next"}))
            assert socket.recv(PATIENCE).startswith(JPEG)
        desk.window.key("Escape")
