import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.dashboard import button, serious_violations, terminal
from tests.rig.roost import CHECKOUT, PATH
from tests.workspace.receiver import Receiver

WEB = CHECKOUT / "web"


def test_the_generated_types_match_the_model(tmp_path):
    env = {"PATH": f"{PATH}:{os.environ['PATH']}", "PYTHON": sys.executable, "HOME": str(tmp_path)}
    fresh = subprocess.check_output(["node", "scripts/types.js"], cwd=WEB, env=env, text=True)
    committed = (WEB / "src/api/schema.generated.ts").read_text()
    assert fresh == committed, "Run `npm run types` in web/."


@pytest.mark.parametrize("language", ["en", "ko", "id"])
def test_the_first_load_is_small_and_the_terminal_comes_on_demand(shared_roost, open_page, language):
    session = shared_roost.new("shell", "cat", ready="unknown")
    shared_roost.ask(chat := shared_roost.new("demo"), "say **Hello.**")
    page = open_page(shared_roost, f"/s/{chat}", locale=language)
    expect(page.locator("html")).to_have_attribute("lang", language)
    expect(page.locator("strong", has_text="Hello.").first).to_be_visible()
    loaded = "performance.getEntriesByType('resource').map(entry => entry.name)"
    sizes = page.evaluate("performance.getEntriesByType('resource').map(e => [e.name, e.encodedBodySize])")
    sizes = {url: size for url, size in sizes if url.endswith(".js")}
    assert all(sizes.values()) and 0 < sum(sizes.values()) <= 200_000
    scripts = [page.request.get(url).body() for url in sizes]
    assert not any(b"xterm-rows" in script or b"hljs-" in script for script in scripts)

    page.goto(f"{shared_roost.url}/s/{session}")
    expect(terminal(page)).to_be_visible()
    assert all(url.startswith(shared_roost.url) for url in page.evaluate(loaded))


def test_a_visitor_signs_in_with_a_pasted_token(shared_roost, open_page):
    page = open_page(shared_roost, "/inbox", signed_in=False)
    page.get_by_label("Token").fill("not-the-token")
    button(page, "Sign in").click()
    expect(page.get_by_role("alert")).to_contain_text("token")
    assert not serious_violations(page)

    page.get_by_label("Token").fill(f" {shared_roost.token}\n")
    button(page, "Sign in").click()
    expect(page.get_by_role("heading", name="Inbox")).to_be_visible()


def test_another_page_in_a_signed_in_browser_gets_nothing(shared_roost, open_page):
    roost, session = shared_roost, shared_roost.new("shell", "cat", ready="unknown")
    page = open_page(roost)
    opens = """url => new Promise(done => Object.assign(new WebSocket(url), {
        onopen: () => done(true), onerror: () => done(false),
    }))"""
    sockets = [roost.client.socket_url(path) for path in ("events", f"sessions/{session}/terminal")]
    assert all(page.evaluate(opens, url) for url in sockets)

    with Receiver() as neighbour:  # another port of the same host, to which the cookie belongs as well
        page.goto(neighbour.url)
        assert not any(page.evaluate(opens, url) for url in sockets)
        post = "url => fetch(url, {method: 'POST', mode: 'no-cors', credentials: 'include'}).catch(() => {})"
        page.evaluate(post, f"{roost.url}/api/v1/sessions/{session}/stop")
    assert roost.client.session(session).state == "unknown"

    rebound = roost.url.replace("127.0.0.1", "rebound.localhost")
    assert page.goto(f"{rebound}/?token={roost.token}").status == 403


def test_everything_works_under_a_base_path(stopped_roost, open_page):
    roost = stopped_roost.start("--base-path", "/tools/roost")
    session = roost.new("shell", "sh", "-c", "echo under a path; cat", ready="unknown")
    page = open_page(roost, f"/s/{session}")
    expect(terminal(page)).to_contain_text("under a path")
    page.get_by_role("link", name="Settings").click()
    expect(page).to_have_url(f"{roost.url}/settings")
    expect(page.get_by_role("heading", name="Launch presets")).to_be_visible()
    assert all(
        url.startswith(roost.url)
        for url in page.evaluate(
            "performance.getEntries().map(e => e.name).filter(n => n.startsWith('http'))"
        )
    )

    manifest = page.request.get(page.locator("link[rel=manifest]").evaluate("link => link.href")).json()
    assert manifest["start_url"] == "inbox"
    for icon in manifest["icons"]:
        assert page.request.get(f"{roost.url}/{icon['src']}").headers["content-type"] == "image/png"
