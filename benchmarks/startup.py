"""How quickly the command line starts, and how much script the dashboard loads first."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial

from playwright.sync_api import sync_playwright

from benchmarks.figures import Figure, medians, ms
from tests.rig.roost import Roost

_SCRIPT_BYTES = """performance.getEntriesByType("resource")
    .filter((entry) => entry.name.endsWith(".js")).reduce((sum, entry) => sum + entry.encodedBodySize, 0)"""


def measure(roost: Roost) -> Iterator[Figure]:
    for _ in range(10):
        roost.ask(session := roost.new("demo"), "say Hello.")
    run = partial(subprocess.run, env=roost.env, stdout=subprocess.DEVNULL, check=True)
    empty, listing = medians(
        30, partial(run, [sys.executable, "-c", ""]), partial(run, [*roost.command, "ls"])
    )
    measured = f"{ms(listing)}; empty Python {ms(empty)}"
    yield Figure("`roost ls` with 10 sessions", measured, listing / empty, "× Python", at_most=10)

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), env=roost.env).new_page()
        page.goto(f"{roost.url}/s/{session}?token={roost.token}")
        page.get_by_text("Hello.", exact=True).first.wait_for()
        size = page.evaluate(_SCRIPT_BYTES) / 1000
    yield Figure("Script at the first load of a chat", "compressed, in Chromium", size, " kB", at_most=200)
