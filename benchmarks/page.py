"""How long the dashboard is blocked at most, with many sessions and a slow processor."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import psutil

from benchmarks import chromium
from benchmarks.chromium import Page
from benchmarks.figures import Figure, ms, own_processes
from tests.rig.roost import Roost
from tests.rig.waiting import until

SESSIONS, STREAMING = 100, 10
SLOWDOWN = 4
WATCH_SECONDS = 15

_SECTION = """## Step {number}

The handler in `server/app.py` **retries** each request, and [the notes](https://example.org) say why.
It keeps the first error, since the later ones only repeat it.

- Read the settings once, in `load()`.
- Pass them on, and *never* read them again.

```python
def deliver(event: Event, attempts: int = {number}) -> None:
    for delay in backoff(attempts):
        if post(event.url, json=event.payload).status_code < 500:
            return
        sleep(delay)
```

| Case | Before | After |
|---|---|---|
| A timeout | Lost | Sent again |
"""
REPLY = "\n".join(_SECTION.format(number=number) for number in range(20))
"""10 kB of Markdown, which the demo agent streams in 200 pieces, some 80 a second."""
TURNS = (f"say {REPLY}", "tool pytest -q", "slow 40 0.05")


@dataclass
class Task:
    seconds: float
    cpu_seconds: float


def measure(roost: Roost) -> Iterator[Figure]:
    busy = prepare(roost)
    with chromium.opened(roost) as page:
        show_overview(roost, page)
        page.call("Emulation.setCPUThrottlingRate", rate=SLOWDOWN)
        leave_a_core_to_the_page(roost)
        for name, action in scenes(page, busy[0]).items():
            keep_streaming(roost, busy)
            tasks = traced(page, action)
            longest = max(tasks, key=lambda task: task.seconds)
            measured = f"{len(tasks)} tasks; the longest had the processor for {ms(longest.cpu_seconds)}"
            yield Figure(f"Longest block of the page: {name}", measured, longest.seconds * 1000, " ms", 100)


def prepare(roost: Roost) -> list[str]:
    """Start the sessions, and give those that are to stream. The first has a conversation already."""
    sessions = [roost.new("demo", name=f"Task {number}", ready=None) for number in range(SESSIONS)]
    for session in sessions:
        roost.client.send(session, "say Ready.")
    for text in ("long 200", *TURNS):
        roost.client.send(sessions[0], text)
    for session in sessions:
        roost.rest(session)
    return sessions[:STREAMING]


def leave_a_core_to_the_page(roost: Roost) -> None:
    """A slow device runs only the browser, and has cores to spare. Nothing may push its main thread aside."""
    first, *_, last = sorted(os.sched_getaffinity(0))
    own = own_processes(roost)
    children = (child for each in (psutil.Process(), *own) for child in each.children(recursive=True))
    for process in (*own, *children):
        with suppress(psutil.NoSuchProcess, ProcessLookupError):
            is_page = "--type=renderer" in " ".join(process.cmdline())
            for thread in process.threads():
                os.sched_setaffinity(thread.id, [last if is_page and thread.id == process.pid else first])


def show_overview(roost: Roost, page: Page) -> None:
    page.call("Page.navigate", url=f"{roost.url}/overview?token={roost.token}")
    until(lambda: page.evaluate("document.querySelectorAll('.session-row').length") == SESSIONS)


def keep_streaming(roost: Roost, sessions: list[str]) -> None:
    """Queue more turns than a scene lasts. Each session is at another point of them."""
    for place, session in enumerate(sessions):
        for turn in range(roost.client.session(session).queue_length, 5 * len(TURNS)):
            roost.client.send(session, TURNS[(place + turn) % len(TURNS)])


def scenes(page: Page, session: str) -> dict[str, Callable[[], None]]:
    def watch(seconds: float = WATCH_SECONDS) -> None:
        time.sleep(seconds)

    def follow(link: str) -> None:
        page.evaluate(f"document.querySelector(`.sidebar a[href$='{link}']`).click()")
        watch(2)

    def switch() -> None:
        for link in (session, "/overview", "/inbox", session, "/overview", session):
            follow(link)

    def load() -> None:
        page.call("Page.reload")
        watch(5)

    return {
        "loading it": load,
        "the overview": watch,
        "going between the overview, the inbox and a chat": switch,
        "a chat that streams": watch,
    }


def traced(page: Page, action: Callable[[], None]) -> list[Task]:
    """What the page's main thread has run meanwhile."""
    with page.tracing("disabled-by-default-devtools.timeline") as events:
        action()
    threads = (event for event in events if event["name"] == "thread_name")
    main = {(each["pid"], each["tid"]) for each in threads if each["args"]["name"] == "CrRendererMain"}
    return [
        Task(event["dur"] / 1e6, event.get("tdur", 0) / 1e6)
        for event in events
        if event["name"] == "RunTask" and "dur" in event and (event["pid"], event["tid"]) in main
    ]
