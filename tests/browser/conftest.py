"""Real Chromium on the real daemon. Every test in this folder is slow.

`open_page(roost, "/inbox", phone=True)` gives a signed-in page in a browser profile of its own. A test
that takes the `phone` fixture runs at both widths. A script error or a CSP violation fails the test.
"""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.rig.waiting import PATIENCE

DESKTOP = {"viewport": {"width": 1440, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
# This switch replaces Playwright's own, so it repeats what matters of that. The last line keeps
# Chromium from loading its address bar's pages for every profile.
LEAN = (
    "--disable-features=DestroyProfileOnBrowserClose,HttpsUpgrades,PaintHolding,MediaRouter,LensOverlay,"
    "OptimizationHints,AvoidUnnecessaryBeforeUnloadCheckSync,AimEnabled,PreconnectToSearch,"
    "NetworkTimeServiceQuerying,HttpsFirstBalancedModeAutoEnable,ThirdPartyStoragePartitioning,"
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,InitialWebUI"
)


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="module")
def browser_arguments():
    return []


@pytest.fixture(scope="module")  # no wider: Playwright's event loop would get in the way of async tests
def browser(tmp_path_factory, browser_arguments):
    installed = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    env = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": os.defpath, "LANG": "C.UTF-8"}
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=installed, env=env, args=[LEAN, *browser_arguments])


@pytest.fixture(params=[False, True], ids=["desktop", "phone"])
def phone(request):
    return request.param


@pytest.fixture
def open_page(browser):
    contexts, faults = [], []

    def open_page(roost, path="/", *, phone=False, url=None, signed_in=True, clock=False, **options):
        """`url` reaches the daemon another way; `clock` lets the test move `page.clock` on."""
        options = (PHONE if phone else DESKTOP) | {"reduced_motion": "reduce"} | options
        contexts.append(context := browser.new_context(**options))
        context.set_default_timeout(PATIENCE * 1000)
        if clock:
            context.add_init_script("window.realFrames = {requestAnimationFrame, cancelAnimationFrame}")
            context.clock.install()
            context.add_init_script("Object.assign(window, realFrames)")  # a paused page must still draw
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack or error.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        token = f"{'&' if '?' in path else '?'}token={roost.token}" if signed_in else ""
        page.goto(f"{url or roost.url}{path}{token}")
        page.locator("main").wait_for()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
