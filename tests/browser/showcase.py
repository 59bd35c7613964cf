"""Ten busy sessions of real Claude Code, for looking at the dashboard. Only the model is scripted.

`python -m tests.browser.showcase` takes docs/images/dashboard.png.
"""

import json
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from playwright.sync_api import sync_playwright

from roost.model.requests import MarksEdit
from tests.browser.dashboard import approval
from tests.rig import network, scripted_model
from tests.rig.roost import CHECKOUT, Roost
from tests.workspace.repository import Repository

WEBHOOKS = """def deliver(event, endpoint):
    response = post(endpoint.url, json=event.payload)
    response.raise_for_status()
"""
RETRYING = """    for delay in backoff(attempts=5):
        response = post(endpoint.url, json=event.payload)
        if response.status_code < 500:
            break
        sleep(delay)
"""
FILES = {
    "webhooks.py": WEBHOOKS,
    "Makefile": "test:\n\t@cat results.txt\n",
    "results.txt": "tests/test_webhooks.py ..............  [100%]\n14 passed in 0.82s\n",
}
STORES = [
    {"label": "Redis", "description": "Already deployed, but loses sessions on a restart"},
    {"label": "PostgreSQL", "description": "Durable, about 2 ms slower"},
]
QUESTION = {"question": "Where should sessions be stored?", "header": "Store", "options": STORES}
BUSY = ' @@tool Read {"file_path": "Makefile"} ;; @@wait 9000'


def tool(name, **arguments):
    return f"@@tool {name} {json.dumps(arguments)}"


STEPS = ["Retry with backoff", "Store the attempts", "Document the retries"]
TODOS = "".join(tool("TaskCreate", subject=step, description=step) for step in STEPS)
RETRIES = " ;; ".join(
    [
        TODOS,
        tool("TaskUpdate", taskId="1", status="completed")
        + tool("TaskUpdate", taskId="2", status="in_progress"),
        "@@think One failed POST drops the event, so the retry belongs in deliver()."
        + tool("Read", file_path="webhooks.py"),
        tool("Edit", file_path="webhooks.py", old_string=WEBHOOKS.splitlines(True)[1], new_string=RETRYING),
        tool("Bash", command="make test", description="Run the tests"),
        "@@say `deliver()` gave up after one attempt. It now tries **five times** with backoff, "
        "and only on a 5xx. The attempts need a column of their own, so one migration remains."
        + tool("Bash", command="alembic upgrade head", description="Add the attempts column"),
    ]
)
# The first message, which is also the title; the repository and branch; the model's script.
TASKS = [
    ("Retry failed webhook deliveries", "billing", "retries", RETRIES),
    (
        "Move sessions out of memory",
        "api",
        "session-store",
        tool("AskUserQuestion", questions=[QUESTION | {"multiSelect": False}]),
    ),
    ("Fix the flaky checkout test", "storefront", "flaky-checkout", "@@say The cart races the price." + BUSY),
    ("Upgrade to React 19", "admin", "react-19", "@@say 31 of 44 components are converted." + BUSY),
    (
        "Speed up the search index",
        "search",
        "faster-index",
        "@@say Indexing takes **41 s**, down from 6 min.",
    ),
    ("Add dark mode to settings", "mobile", "dark-settings", "@@say Replacing fixed colours." + BUSY),
    ("결제 오류 메시지 번역", "i18n", "ko-payments", "@@say 메시지 48개를 모두 번역했습니다."),
    ("Audit the Terraform modules", "infra", "main", "@@error 429"),
    ("Write the 2.4 release notes", "docs", "release-2.4", "@@say The draft is in `CHANGELOG.md`."),
    ("Remove unused feature flags", "flags", "cleanup", "@@say Seven flags are never read." + BUSY),
]


def scripted_plan(body, plan=scripted_model.plan):
    """The chat shows a task in plain words, and the model follows that task's script."""
    text = json.dumps(body, ensure_ascii=False)
    for title, _, _, script in TASKS:
        text = text.replace(title, json.dumps(script)[1:-1])
    return plan(json.loads(text))


def events_of_a_long_conversation(body, blocks, events=scripted_model.messages_events):
    """The model's reply, with enough tokens behind it to show on the context meter."""
    for name, event in events(body, blocks):
        if name == "message_start":
            event["message"]["usage"]["cache_read_input_tokens"] = 310_000
        yield name, event


@contextmanager
def busy_roost(folder):
    """The daemon, and its sessions' ids in the order of TASKS."""
    with (
        patch.object(scripted_model, "plan", scripted_plan),
        patch.dict(scripted_model.STREAMS, {"/messages": events_of_a_long_conversation}),
        Roost(folder) as roost,
    ):
        settings = json.loads((file := roost.user_home / ".claude.json").read_text())
        for _, name, branch, _ in TASKS:
            Repository.create(roost.user_home / name, FILES).git("switch", "--force-create", branch)
            settings["projects"][str(roost.user_home / name)] = {"hasTrustDialogAccepted": True}
        file.write_text(json.dumps(settings))
        roost.start()
        sessions = []
        for title, name, _, _ in TASKS:
            allowed = ("--allowedTools", "Edit,Bash(make test)")
            env = roost.env | {"CLAUDE_CODE_MAX_RETRIES": "0", "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"}
            sessions.append(
                roost.new("claude", *allowed, cwd=str(roost.user_home / name), name=title, env=env)
            )
            roost.client.send(sessions[-1], title)
        roost.approval(sessions[0])
        roost.client.send(sessions[0], "Then log each failed attempt with its status code")
        roost.wait(sessions[8], lambda now: now.completed_at)
        roost.client.request("PATCH", f"sessions/{sessions[8]}/marks", MarksEdit(read=True))
        roost.wait(sessions[9], lambda now: now.last_line)
        yield roost, sessions


def main():
    network.isolate()
    with (
        tempfile.TemporaryDirectory() as folder,
        busy_roost(Path(folder)) as (roost, sessions),
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), env=roost.env)
        page = browser.new_page(viewport={"width": 1280, "height": 770}, device_scale_factor=1.5)
        page.goto(f"{roost.url}/s/{sessions[0]}?token={roost.token}")
        approval(page).wait_for()
        page.get_by_text("one migration remains").wait_for()
        page.get_by_role("region", name="To-do list").wait_for()
        page.screenshot(path=CHECKOUT / "docs/images/dashboard.png")


if __name__ == "__main__":
    main()
