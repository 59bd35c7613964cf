"""Real VS Code with real Copilot Chat on the scripted model: code-server, shown in Chromium.

`Window` acts as the person at the IDE does. It shares no code with Roost's own DevTools client.
"""

import itertools
import json
import shutil
import socket
import subprocess
import urllib.request
from contextlib import ExitStack, suppress

import psutil
from websockets.sync.client import connect

from tests.rig.roost import TOOLS
from tests.rig.waiting import PATIENCE, until

CODE_SERVER = TOOLS / "code-server"
STARTUP = 3 * PATIENCE
SETTINGS = {
    "chat.disableAIFeatures": False,
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "visible",
    "workbench.reduceMotion": "on",
    "editor.cursorBlinking": "solid",
    "files.autoSave": "off",
    "git.enabled": False,
    "telemetry.telemetryLevel": "off",
    "window.confirmBeforeClose": "never",
}
BROWSER_FLAGS = (
    "--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1400,900"
    " --disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI"
)
_KEYS = {"Enter": 13, "Escape": 27, "Backspace": 8, "F1": 112}
CHAT_INPUT = ".interactive-input-part .native-edit-context"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def get(url):
    with suppress(OSError), urllib.request.urlopen(url, timeout=PATIENCE) as response:
        return json.load(response)


def chromium():
    if found := next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    ):
        return found
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        return playwright.chromium.executable_path


def end(process):
    with suppress(psutil.NoSuchProcess):
        for member in [*psutil.Process(process.pid).children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


class Ide:
    """It runs in the HOME of one test's Roost, so no other daemon takes it for its user's."""

    def __init__(self, roost):
        self.folder, self.work = roost.folder / "ide", roost.work
        self.env = {name: roost.env[name] for name in ("HOME", "PATH", "LANG", "SHELL")}
        self.port, self.debug_port = free_port(), free_port()
        self.settings, self.model_url = dict(SETTINGS), roost.model.url
        self.loads = 0
        """How often `reload` has run."""
        self._server = self._browser = None

    def __enter__(self):
        self._write_settings()
        self._server = self._run(
            "server",
            *(TOOLS / "bin/node", CODE_SERVER / "out/node/entry.js", "--auth", "none"),
            *("--bind-addr", f"127.0.0.1:{self.port}", "--disable-telemetry", "--disable-update-check"),
            *("--disable-workspace-trust", "--user-data-dir", self.folder / "data"),
            *("--extensions-dir", self.folder / "extensions"),
        )
        with ExitStack() as failure:
            failure.push(self)
            until(lambda: get(f"http://127.0.0.1:{self.port}/healthz"), timeout=STARTUP)
            self.open()
            failure.pop_all()
        return self

    def __exit__(self, *failure):
        for process in filter(None, (self._browser, self._server)):
            end(process)

    @property
    def address(self):
        return f"127.0.0.1:{self.debug_port}"

    @property
    def is_open(self):
        return self._browser.poll() is None

    def url(self, folder=None, *, separate_webviews=False):
        """With `separate_webviews` each webview is a target of its own, as on the desktop (see ide.mk)."""
        shape = "&separate-webviews" if separate_webviews else ""
        return f"http://localhost:{self.port}/?folder={folder or self.work}{shape}"

    def open(self):
        profile, port = f"--user-data-dir={self.folder}/browser", f"--remote-debugging-port={self.debug_port}"
        self._browser = self._run("browser", chromium(), *BROWSER_FLAGS.split(), profile, port, self.url())
        self.window = Window(until(lambda: self._target("url", self.url()), timeout=STARTUP))

    def reload(self, *, separate_webviews):
        self.loads += 1
        self.window.js("window.stale = true")
        self.window.call("Page.navigate", url=self.url(separate_webviews=separate_webviews))
        until(lambda: self.window.js("!window.stale"))

    def close(self):
        self.window.post("Browser.close")
        self._browser.wait(PATIENCE)
        self.window.socket.close()

    def new_window(self, url):
        made = self.window.call("Target.createTarget", url=url, newWindow=True)["targetId"]
        return Window(until(lambda: self._target("id", made)))

    def _target(self, field, value):
        targets = get(f"http://{self.address}/json/list") or []
        return next((target for target in targets if target[field] == value), None)

    def _run(self, name, *argv):
        with (self.folder / f"{name}.log").open("a") as log:
            env = self.env | {"EXTENSIONS_GALLERY": "{}"}
            return subprocess.Popen(argv, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def _write_settings(self):
        user = self.folder / "data/User"
        user.mkdir(parents=True)
        (user / "settings.json").write_text(json.dumps(self.settings))
        limits = {"toolCalling": True, "thinking": True, "maxInputTokens": 128000, "maxOutputTokens": 8000}
        url = f"{self.model_url}/v1/chat/completions"
        models = [{"id": f"mock-{x}", "name": f"Mock {x.upper()}", "url": url, **limits} for x in "ab"]
        group = {"name": "Mock", "vendor": "customendpoint", "apiType": "chat-completions", "models": models}
        (user / "chatLanguageModels.json").write_text(json.dumps([group]))


class Window:
    def __init__(self, target):
        self.target = target["id"]
        self.socket = connect(
            target["webSocketDebuggerUrl"], max_size=None, ping_interval=None, proxy=None, legacy=True
        )
        self._ids = itertools.count(1)

    def post(self, method, **params):
        self.socket.send(json.dumps({"id": (number := next(self._ids)), "method": method, "params": params}))
        return number

    def call(self, method, **params):
        number = self.post(method, **params)
        while (reply := json.loads(self.socket.recv(STARTUP))).get("id") != number:
            pass
        return reply.get("result", {})

    def js(self, expression):
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        return result.get("result", {}).get("value")

    def text(self, selector):
        return self.js(f"document.querySelector({json.dumps(selector)})?.innerText.replaceAll('\\xa0', ' ')")

    def has(self, selector):
        return self.js(f"!!document.querySelector({json.dumps(selector)})")

    def wait_for(self, selector, text=""):
        until(lambda: self.has(selector) and text in (self.text(selector) or ""), self.describe, STARTUP)

    def describe(self):
        return self.text("body")

    def key(self, key, *, control=False):
        code = {"code": key} if key in _KEYS else {"code": f"Key{key.upper()}"}
        number = _KEYS.get(key) or ord(key.upper())
        for kind in ("rawKeyDown", "keyUp"):
            self.call(
                "Input.dispatchKeyEvent",
                type=kind,
                key=key,
                windowsVirtualKeyCode=number,
                modifiers=2 * control,
                **code,
            )

    def click(self, selector):
        self.wait_for(selector)
        self.js(f"document.querySelector({json.dumps(selector)}).click()")

    def pick(self, typed, label):
        """In the palette. Until `label` is offered, Enter would run something similar."""

        def offered():
            if not self.js("!!document.activeElement.closest('.quick-input-widget')"):
                self.key("F1")
                return False
            if next(tries) % 15 == 0:  # the list is made when the palette opens
                self.key("Escape")
                return False
            if self.js("document.activeElement.value") != typed:
                self.js("document.activeElement.select()")
                self.call("Input.insertText", text=typed)
            return self.text(".quick-input-list .monaco-list-row.focused .label-name") == label

        tries = itertools.count(1)
        self.wait_for(".monaco-workbench .statusbar")
        until(offered, self.describe, STARTUP)
        self.key("Enter")

    def command(self, name):
        self.pick(f">{name}", name)

    def enable_chat(self):
        """In a new browser profile the chat extension is off until this command has run."""
        for tries_left in (2, 1, 0):
            self.command("Chat: Manage Language Models")
            try:
                until(lambda: "Mock" in (self.text(".model-picker-name") or ""), self.describe)
                break
            except AssertionError:
                if not tries_left:
                    raise
                self.js(
                    "window.stale = true; location.reload()"
                )  # a starved extension host may never recover
                until(lambda: self.js("!window.stale"))
        until(lambda: self.key("Escape") or not self.has(".monaco-modal-editor-block"))

    def type_in_chat(self, text):
        self.wait_for(CHAT_INPUT)
        self.js(f"document.querySelector('{CHAT_INPUT}').focus()")
        self.call("Input.insertText", text=text)
        until(lambda: text.split()[-1] in self.draft.replace("\n", ""), self.describe)  # long words wrap

    def say(self, text):
        self.type_in_chat(text)
        self.click(".chat-execute-toolbar .chat-submit-button:not(.disabled) a:not(.disabled)")

    @property
    def draft(self):
        return self.text(".interactive-input-part .view-lines").strip()

    def clear_draft(self):
        self.js(f"document.querySelector('{CHAT_INPUT}').focus()")
        self.key("a", control=True)
        self.key("Backspace")
        until(lambda: not self.draft)

    def close(self):
        self.post("Page.close")
        self.socket.close()

    def set_state(self, state):
        window = self.call("Browser.getWindowForTarget")["windowId"]
        self.call("Browser.setWindowBounds", windowId=window, bounds={"windowState": state})
