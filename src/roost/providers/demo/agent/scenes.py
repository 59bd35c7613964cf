"""The demo's scripts. The first word of a message picks one, and gets the rest as its argument."""

import asyncio
import os
import re
import time
import uuid
from collections.abc import AsyncIterator
from itertools import chain, repeat

from .conversation import Line
from .stage import Stage

MOST_ITEMS = 100_000

TOUR = """\
I am Roost's **demo agent**. My replies are scripted: I run no command and change no file. \
A real agent's work looks just like this, with Markdown and code:

```python
def greet(name: str) -> str:
    return f"Hello, {name}!"
```

Send me one of these words:

| Word | Shows |
|---|---|
| `approve` | A command that needs your approval, here or in my terminal |
| `edit` | An edit with its diff |
| `question`, `plan`, `dialog`, `form` | The other things that an agent asks |
| `agents` | A subagent's work, grouped under its call |
| `slow` | A long reply: meanwhile queue messages, send one now, or stop me |
| `todo` | A checklist that is worked through |
| `serve`, `jobs` | Work that goes on in the background |
| `context` | A context window that fills up, and the plan's limits |
| `undo` | A turn that is taken back |
| `retry`, `error`, `server`, `limit` | A request that is tried again; a failed turn, which pauses the queue |

Then switch to the **terminal**: it is the same session."""

PLAN = """\
## Greet people by name

1. Give `greet` a `name` parameter.
2. Pass the user's name from `main`.
3. Add a test for an empty name."""

DIFF = """\
--- greeting.py
+++ greeting.py
@@ -11,3 +11,3 @@
 # What the user sees first
-def greet():
-    return "Hello!"
+def greet(name: str) -> str:
+    return f"Hello, {name}!\""""

TODOS = "Read greeting.py, Give greet a name, Add a test, Run the tests"
TEST_OUTPUT = "collected 3 items\n\ntests/test_greeting.py ...  [100%]\n\n3 passed in 0.02s"
ALLOW = {"id": "allow", "label": "Allow", "effect": "allow"}
ALWAYS = {"id": "always", "label": "Always allow", "effect": "allow_always"}
DENY = {"id": "deny", "label": "Deny", "effect": "deny"}


class TurnFailed(Exception):
    """Ends a scene's turn as a failure. Its attributes are fields of the `turn_end` line."""

    def __init__(self, text: str, cause: str = "other", resets_at: float | None = None) -> None:
        super().__init__(text)
        self.cause, self.resets_at = cause, resets_at


async def tour(stage: Stage, _: str) -> None:
    await stage.say("Someone is trying Roost. I will look around, then say what to try.", "thinking")
    with stage.tool("Read", file_path="greeting.py") as call:
        call["text"] = 'def greet():\n    return "Hello!"'
    await tool(stage, "")
    await stage.say(TOUR)


async def say(stage: Stage, text: str) -> None:
    await stage.say(text or "Say what? Write it after `say`.")


async def think(stage: Stage, text: str) -> None:
    await stage.say(text or "Let me weigh the options.", "thinking")
    await stage.say("I have thought about it.")


async def slow(stage: Stage, argument: str) -> None:
    count, delay = _numbers(argument, 40, 0.5)
    await stage.stream("assistant", _lines(int(count), delay))


async def hold(stage: Stage, path: str) -> None:
    async def pieces() -> AsyncIterator[str]:
        async for piece in _lines(3, 0.02):
            yield piece
        while not os.path.exists(path):
            await asyncio.sleep(0.05)
        yield "Released."

    await stage.stream("assistant", pieces())


async def long(stage: Stage, argument: str) -> None:
    for number in range(int(_numbers(argument, 200)[0])):
        stage.item("assistant", f"item-{number:04d} of a long conversation")
        await asyncio.sleep(0)


async def tool(stage: Stage, command: str) -> None:
    with stage.tool("Bash", command=command or "pytest -q") as call:
        await _pretend_to_run(stage, call, command)


async def approve(stage: Stage, command: str) -> None:
    await stage.say("I would like to run a command.")
    with stage.tool("Bash", command=command or "pytest -q") as call:
        if refusal := await _ask_leave(stage, call):
            call["text"] = refusal
        else:
            await _pretend_to_run(stage, call, command)
    await stage.say(refusal or "You allowed it, so I pretended to run it.")


async def edit(stage: Stage, _: str) -> None:
    await stage.say("I will give `greet` a parameter.")
    with stage.tool("Edit", DIFF, file_path="greeting.py") as call:
        refusal = await _ask_leave(stage, call)
        call["text"] = refusal or "Changed 2 lines"
    await stage.say(refusal or "You allowed it, so I pretended to edit `greeting.py`.")


async def question(stage: Stage, _: str) -> None:
    options = [
        {"label": "SQLite", "description": "One file, nothing to run"},
        {"label": "PostgreSQL", "description": "A server, for many writers"},
    ]
    asked = {"text": "Which database should it use?", "header": "Database", "options": options}
    skip = {**DENY, "label": "Skip"}
    answers = (await stage.ask("question", "Question", questions=[asked], choices=[skip])).get("answers")
    await stage.say(f"You chose {answers[0][0]}." if answers else "You skipped the question.")


async def plan(stage: Stage, _: str) -> None:
    choices = [{**ALLOW, "label": "Approve the plan"}, {**DENY, "label": "Keep planning"}]
    answer = await stage.ask("plan", "Plan", text=PLAN, choices=choices, takes_reason=True)
    await stage.say(_refusal(answer) or "You approved the plan.")


async def dialog(stage: Stage, _: str) -> None:
    choices = [{**ALLOW, "label": "Yes, I trust this folder"}, {**DENY, "label": "No"}]
    answer = await stage.ask("dialog", "Do you trust this folder?", text=os.getcwd(), choices=choices)
    await stage.say(_refusal(answer) or "You trust this folder.")


async def form(stage: Stage, _: str) -> None:
    def one_of(*labels: str) -> Line:
        return {"options": [{"label": label} for label in labels], "free_text": False}

    fields = [
        {"text": "Title"},
        {"text": "Estimate in days", "takes": "integer", "default": ["3"]},
        {"text": "Urgent", **one_of("Yes", "No"), "default": ["No"]},
        {"text": "Labels", **one_of("bug", "docs", "design"), "multiple": True, "optional": True},
    ]
    choices = [{**DENY, "id": word.lower(), "label": word} for word in ("Decline", "Cancel")]
    answer = await stage.ask("form", "tracker", text="File a ticket", questions=fields, choices=choices)
    given = "; ".join(", ".join(each) for each in answer.get("answers") or [] if each)
    await stage.say(f"You filled in: {given}" if given else f"You chose to {answer['choice']}.")


async def todo(stage: Stage, argument: str) -> None:
    first, *rest = [text.strip() for text in (argument or TODOS).split(",")]
    for statuses in (["in_progress"], ["completed", "in_progress"]):
        paired = zip([first, *rest], chain(statuses, repeat("pending")), strict=False)
        stage.list_todos([{"text": text, "status": status} for text, status in paired])
        await asyncio.sleep(0.3)
    await stage.say("The first step is done.")


async def context(stage: Stage, argument: str) -> None:
    stage.fill(percent := _numbers(argument, 85)[0])
    windows = ((300, percent), (7 * 24 * 60, percent / 4))
    limits = [{"minutes": n, "used_percent": used, "resets_at": time.time() + n * 30} for n, used in windows]
    stage.tell("details", limits=limits)
    await stage.say(f"My pretend context is {percent:g}% full. `/compact` empties it.")


async def agents(stage: Stage, _: str) -> None:
    with stage.tool("Agent", description="Find the callers of greet") as task:
        await stage.say("I will search the project.", parent=task["id"])
        with stage.tool("Grep", parent=task["id"], pattern="greet(") as call:
            await asyncio.sleep(0.3)
            call["text"] = "main.py:12\ntests/test_greeting.py:4"
        await stage.say("There are two callers.", parent=task["id"])
        task["text"] = "Two callers: main.py and tests/test_greeting.py"
    await stage.say("My subagent found two callers.")


async def serve(stage: Stage, argument: str) -> None:
    seconds = _numbers(argument, 60)[0]
    _run_in_background(stage, "command", "npm run dev", seconds, "stopped")
    await stage.say(f"My pretend server runs for {seconds:g} seconds. Meanwhile I take messages.")


async def jobs(stage: Stage, argument: str) -> None:
    seconds = _numbers(argument, 3)[0]
    _run_in_background(stage, "subagent", "Review the tests", seconds, "completed")
    _run_in_background(stage, "command", "npm run build", seconds, "failed")
    _run_in_background(stage, "command", "tail -f server.log", seconds, "stopped")
    _run_in_background(stage, "subagent", "Update the docs", seconds + 60, "completed")
    await stage.say(f"Four pretend jobs have begun. Three of them end in {seconds:g} seconds.")


async def undo(stage: Stage, argument: str) -> None:
    first, *_ = stage.conversation.prompts()[-1 - int(_numbers(argument, 1)[0]) :]
    stage.go_back(first)


async def retry(stage: Stage, argument: str) -> None:
    stage.tell("state", state="working", label="Retrying: the demo's pretend model is overloaded")
    await asyncio.sleep(_numbers(argument, 5)[0])
    stage.set_working(True)
    await stage.say("The second try worked.")


async def error(stage: Stage, text: str) -> None:
    raise TurnFailed(text or "API error 500: the demo's pretend model failed")


async def server(stage: Stage, _: str) -> None:
    raise TurnFailed("API error 529: the demo's pretend model is overloaded", "server")


async def limit(stage: Stage, argument: str) -> None:
    resets_at = time.time() + _numbers(argument, 3600)[0]
    raise TurnFailed("The demo's pretend usage limit is reached", "usage_limit", resets_at)


async def go_on(stage: Stage, _: str) -> None:
    await stage.say("I picked up where I left off, and that is done now.")


_WORKING = (say, think, slow, hold, long, tool, approve, edit, agents, serve, jobs, todo, context, undo)
_SCENES = {
    scene.__name__: scene for scene in (*_WORKING, question, plan, dialog, form, retry, error, server, limit)
} | {"continue": go_on}


async def play(stage: Stage, message: str) -> None:
    word, argument = [*message.split(maxsplit=1), "", ""][:2]
    await _SCENES.get(word.lower().strip("`.,!?"), tour)(stage, argument)


def _numbers(argument: str, *defaults: float) -> list[float]:
    given = [min(float(word), MOST_ITEMS) for word in argument.split() if re.fullmatch(r"\d*\.?\d+", word)]
    return [*given, *defaults[len(given) :]][: len(defaults)]


def _run_in_background(stage: Stage, kind: str, text: str, seconds: float, ending: str) -> None:
    stage.track(task := {"id": uuid.uuid4().hex, "kind": kind, "text": text})
    asyncio.get_running_loop().call_later(seconds, stage.track, task, ending)


async def _lines(count: int, delay: float) -> AsyncIterator[str]:
    for number in range(count):
        for piece in (f"line-{number:02d} ", "of slow text\n"):
            await asyncio.sleep(delay / 2)
            yield piece


async def _pretend_to_run(stage: Stage, call: Line, command: str) -> None:
    await asyncio.sleep(0.2)
    stage.item("terminal", f"(not really run) {command}" if command else TEST_OUTPUT, call=call["id"])


async def _ask_leave(stage: Stage, call: Line) -> str | None:
    """Ask for approval of a call. Gives None if it may go ahead, or else what to say."""
    if stage.mode == "auto":
        return None
    asking = call["tool"]
    shown = {"text": asking["summary"], "diff": asking["diff"], "call": call["id"], "takes_reason": True}
    answer = await stage.ask("tool", asking["name"], choices=[ALLOW, ALWAYS, DENY], **shown)
    if answer["choice"] == "always":
        stage.change(mode="auto")
    elif answer["choice"] == "deny":
        asking["status"] = "denied"
    return _refusal(answer)


def _refusal(answer: Line) -> str | None:
    if answer["choice"] != "deny":
        return None
    return f"You denied it: {answer['reason']}" if answer.get("reason") else "You denied it."
