"""The selector engine on pages that are shaped as the profiles of the desktop IDEs expect.

These are stand-ins in bare Chromium: they show that the engine works, not that a profile is up to date.
"""

import json
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from roost.model.approval import Answer
from roost.model.errors import RoostError
from roost.providers.ide.selectors import profile
from tests.ide.panels.bench import chat_of, override, session_of
from tests.rig.ide import BROWSER_FLAGS, STARTUP, Window, chromium, end, free_port, get
from tests.rig.waiting import until

pytestmark = pytest.mark.slow

WORKBENCH = """<meta charset="utf-8"><script>
const applicationName = new URLSearchParams(location.search).get("app");
window.vscode = { context: { configuration: () => ({ product: { applicationName } }) } };
window.touched = [];
addEventListener("click", ({ target }) => {
  const input = target.closest("[data-composer-id], .chat-client-root")?.querySelector("[contenteditable]");
  touched.push([target.id, input?.textContent ?? ""]);
  if (input) input.textContent = "";
  if (!window.isStuck) target.closest(".run-command-review-active")?.remove();
});
addEventListener("paste", () => window.onPaste?.());
addEventListener("keydown", ({ key }) => touched.push([key]));
</script><body class="monaco-workbench">"""


def composer(name, *said, status="completed", card=""):
    kinds = ["composer-human-message", "composer-assistant-message"]
    messages = "".join(f'<div class="{kinds[n % 2]}">{text}</div>' for n, text in enumerate(said))
    return f"""<div data-composer-id="{name}" data-composer-status="{status}">{messages}{card}
        <div class="aislash-editor-input" contenteditable="true"></div>
        <div class="send-with-mode"><a class="anysphere-icon-button" id="send-{name}">↑</a></div></div>"""


def card(name, command):
    return f"""<div class="composer-tool-former-message run-command-review-active"><pre>{command}</pre>
        <button id="auto-{name}">Auto-Run</button><button id="all-{name}">Run Everything</button>
        <button id="skip-{name}">Skip</button><button id="run-{name}">Run ⌘⏎</button></div>"""


class Page:
    def __init__(self, roost, window, site):
        self.roost, self.client, self.window, self._site = roost, roost.client, window, site

    def load(self, app, folder):
        self.folder = str(folder)
        self.window.call("Page.navigate", url=f"{self._site}/?folder={folder}&app={app}")
        until(lambda: self.window.js(f"document.body && location.search.includes('{folder}&')"))

    def draw(self, body):
        self.window.js(f"document.body.innerHTML = {json.dumps(body)}")

    def session(self, provider, condition=lambda session: session.state == "idle"):
        return session_of(self.roost, provider, lambda s: s.cwd == self.folder and condition(s))

    def write(self, path, *records):
        (path := self.roost.user_home / path).parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.writelines(f"{json.dumps(record)}\n" for record in records)

    def checks(self, provider):
        report = json.loads(self.roost.run("doctor", "--json", env={"PATH": ""}).stdout)
        return [(c["status"], c["text"]) for c in report if c["subject"] == provider]

    @property
    def touched(self):
        return self.window.js("touched")


@pytest.fixture(scope="module")
def browser(shared_roost):
    (folder := shared_roost.folder / "site").mkdir()
    (folder / "index.html").write_text(WORKBENCH)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        site, port = f"http://127.0.0.1:{server.server_port}", free_port()
        options = [f"--user-data-dir={folder}/browser", f"--remote-debugging-port={port}"]
        argv = [chromium(), *BROWSER_FLAGS.split(), *options, f"{site}/?folder=/&app=kiro"]
        env = {name: shared_roost.env[name] for name in ("HOME", "PATH")}
        process = subprocess.Popen(argv, env=env, stderr=subprocess.DEVNULL)
        try:
            listed = partial(get, f"http://127.0.0.1:{port}/json/list")
            pages = until(lambda: [each for each in listed() or [] if site in each["url"]], timeout=STARTUP)
            shared_roost.cli("ide", "add", f"127.0.0.1:{port}")
            yield Page(shared_roost, Window(pages[0]), site)
        finally:
            end(process)
            server.shutdown()


@pytest.fixture
def cursor(browser, tmp_path):
    browser.load("cursor", tmp_path)
    return browser


def test_a_button_is_matched_by_its_whole_label_inside_its_own_chats_card(cursor):
    roost, stray = cursor.roost, '<button id="stray">Run</button>'
    chats = [composer(name, f"Task {name}", card=card(name, f"make {name}")) for name in "ab"]
    cursor.draw(stray + "".join(chats))
    first, second = (cursor.session("cursor", lambda s, n=n: s.title == f"Task {n}") for n in "ab")
    approval = roost.answer(second, "allow")
    assert [choice.label for choice in approval.choices] == ["Skip", "Run"]
    assert "make b" in approval.text
    assert cursor.touched == [["run-b", ""]]

    earlier = roost.approval(first)
    cursor.window.js("document.querySelector('pre').textContent = 'rm -r a'")
    with pytest.raises(RoostError):
        cursor.client.answer(first, earlier.id, Answer("Run"))
    roost.wait(first, lambda now: now.approvals and "rm -r a" in now.approvals[0].text)
    assert cursor.touched == [["run-b", ""]]


def test_an_answer_that_leaves_its_card_fails(cursor):
    cursor.window.js("isStuck = true")
    cursor.draw(composer("s", "Stuck", card=card("s", "ls")))
    session = cursor.session("cursor", lambda session: session.title == "Stuck")
    with pytest.raises(RoostError, match="still there"):
        cursor.roost.answer(session, "allow")
    assert cursor.roost.approval(session) and cursor.touched == [["run-s", ""]]


def test_a_card_with_unknown_labels_blocks_and_offers_no_button(cursor):
    cursor.draw(
        composer("c", "Task", card=card("c", "ls").replace("Run", "실행").replace("Skip", "건너뛰기"))
    )
    now = cursor.client.session(cursor.session("cursor", lambda session: session.state == "blocked"))
    assert (now.approvals, "remote view" in now.label) == ([], True)


def test_a_layout_that_changes_is_not_touched_until_it_is_recognised_again(cursor):
    roost, client = cursor.roost, cursor.client
    cursor.draw(composer("d", "Task", "Reply", status="streaming"))
    session = cursor.session("cursor", lambda session: session.title == "Task")
    client.send(session, "waiting")
    renamed = composer("d", "Task", "Reply", card=card("d", "ls")).replace("data-composer", "data-agent")
    cursor.draw(renamed)
    now = roost.wait(session, lambda now: "Layout not recognised" in (now.limitation or "") and now.hold)
    assert (now.state, now.approvals, now.capabilities) == ("unknown", [], ["remote_view"])
    with pytest.raises(RoostError):
        client.interrupt(session)
    [(status, text)] = cursor.checks("cursor")
    assert status == "warning"
    assert "layout not recognised. Selectors that match: input (1)" in text
    assert "No match now: panel" in text
    assert cursor.touched == []
    assert cursor.window.text("[contenteditable]") == ""

    cursor.draw(composer("d", "Task", "Reply"))
    until(lambda: cursor.touched == [["send-d", "waiting"]])


def test_no_sign_of_idle_is_unknown(cursor):
    cursor.draw(composer("e", "Task", "Reply", status="streaming"))
    session = cursor.session("cursor", lambda session: session.title == "Task")
    cursor.draw(composer("e", "Task", "Reply").replace("send-with-mode", "renamed"))
    cursor.roost.wait(session, "unknown")


def test_a_dialog_that_opens_during_the_paste_gets_no_click(cursor):
    cursor.draw(composer("f"))
    session = cursor.session("cursor")
    panel = "document.querySelector('[data-composer-id]')"
    cursor.window.js(
        f"onPaste = () => {panel}.insertAdjacentHTML('afterbegin', {json.dumps(card('f', 'ls'))})"
    )
    cursor.client.send(session, "too late")
    cursor.roost.until(session, lambda: cursor.client.queue(session)[0].status == "unconfirmed")
    assert cursor.touched == []


def test_the_page_is_read_as_markdown_and_equal_prompts_stay_two(cursor):
    reply = (
        '<h2>Plan</h2><ol><li>One <a href="https://example.com/">link</a></li><li><em>Two</em></li></ol>'
        "<pre>a ``` b\n\n\n  c</pre><table><tr><th>x</th></tr><tr><td>1|2</td></tr></table>"
    )
    cursor.draw(composer("g", "again", reply, "again", "&lt;b&gt;"))
    assert chat_of(cursor.roost, cursor.session("cursor", lambda s: s.state == "idle" and s.title)) == [
        ("user", "again"),
        (
            "assistant",
            "## Plan\n\n1. One [link](https://example.com/)\n2. _Two_\n\n"
            "````\na ``` b\n\n\n  c\n````\n\n| x |\n| --- |\n| 1\\|2 |",
        ),
        ("user", "again"),
        ("assistant", "<b>"),
    ]


def test_a_transcript_is_found_by_its_prompts(browser, tmp_path):
    def turn(prompt, reply):
        yield {"type": "user_input", "user_input": {"user_response": prompt}}
        yield {"type": "planner_response", "planner_response": {"response": reply}}

    def cascade(prompt):
        return f"""<div class="chat-client-root"><div class="cascade-scrollbar">
            <div class="justify-end"><p class="whitespace-pre-wrap">{prompt}</p></div>
            <p class="prose">Shown</p></div><div data-lexical-editor contenteditable="true"></div>
            <button aria-label="Send">↑</button>"""

    browser.write(".windsurf/transcripts/one.jsonl", *turn("Fix `a`", "First"))
    browser.write(".windsurf/transcripts/two.jsonl", *turn("Fix b", "Second"))
    browser.load("windsurf", tmp_path)
    for prompt, native_id, reply in (("Fix <code>a</code>", "one", "First"), ("Fix b", "two", "Second")):
        browser.draw(cascade(prompt))
        session = browser.session("windsurf", lambda s, wanted=native_id: s.native_id == wanted)
        assert browser.roost.texts(session, "assistant") == [reply]


def test_a_transcript_is_found_by_the_pages_id_and_followed(browser, tmp_path):
    def said(role, text):
        return {"role": role, "message": {"content": [{"type": "text", "text": text}]}}

    roost, path = browser.roost, ".cursor/projects/any/agent-transcripts/h/h.jsonl"
    browser.write(path, said("user", "<user_query>\nOld\n</user_query>"), said("assistant", "Out of view"))
    browser.load("cursor", tmp_path)
    browser.draw(composer("h", "Old", "Shown"))
    session = browser.session("cursor", lambda s: s.state == "idle" and s.native_id == "h")
    browser.client.send(session, "새 **줄**\n둘")
    until(lambda: browser.touched == [["send-h", "새 **줄**\n둘"]])
    browser.write(path, said("user", "새 **줄**\n둘"), said("assistant", "New"))
    browser.draw(composer("h", "새 줄 둘", "Shown"))
    roost.wait(session, "idle")
    assert [text for _, text in chat_of(roost, session)] == ["Old", "Out of view", "새 **줄**\n둘", "New"]


def test_the_users_file_is_taken_up_without_a_restart_and_a_bad_selector_is_named(browser, tmp_path):
    roost = browser.roost
    path = override(roost, "antigravity", "send = 'a[['")
    browser.load("antigravity", tmp_path)
    browser.draw('<aside><textarea></textarea><i class="ready">Ready</i></aside>')
    session = browser.session("antigravity", lambda session: session.limitation)
    problem = f"{path}: key `send` is not a CSS selector."
    assert browser.client.session(session).limitation == problem
    assert ("problem", problem) in browser.checks("antigravity")

    override(roost, "antigravity", "panel = 'aside'\ninput = 'textarea'\nidle = '.ready'\nsend = ''")
    browser.client.send(browser.session("antigravity"), "two\nlines")
    until(lambda: browser.touched == [["Enter"]])
    assert browser.window.js("document.querySelector('textarea').value") == "two\nlines"


@pytest.mark.parametrize(
    "provider", ["vscode", "cursor", "windsurf", "kiro", "antigravity", "claude-extension", "codex-extension"]
)
def test_every_built_in_selector_is_css(browser, provider):
    selectors = profile.load(provider).selectors
    valid = browser.window.js(
        f"{json.dumps([*selectors.values()])}.map(s => CSS.supports(`selector(:is(${{s}}))`))"
    )
    assert dict(zip(selectors, valid, strict=True)) == dict.fromkeys(selectors, True)
