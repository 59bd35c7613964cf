"""What a scene can do. Each thing shows in the terminal, goes over the bridge, and is kept in the file."""

import asyncio
import json
import re
import socket
import time
import uuid
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from .conversation import Conversation, Line
from .display import BOLD, CYAN, DIM, GREEN, PLAIN, RED, YELLOW, Display, Row

MODELS = {"demo-quick": "Demo Quick", "demo-thoughtful": "Demo Thoughtful"}
MODES = {"ask": "Ask first", "auto": "Allow everything"}
_STYLES = {"user": CYAN, "assistant": PLAIN, "thinking": DIM, "terminal": DIM, "notice": YELLOW}
_DIFF_STYLES = {"+": GREEN, "-": RED}
_SHOWN_ROWS = 8
_PROMPT_TOKENS, _WINDOW_TOKENS = 160, 200_000


class Stage:
    """The demo's state, and the actions that scenes are written in."""

    def __init__(self, bridge: socket.socket, conversation: Conversation) -> None:
        self.conversation = conversation
        self.display = Display(self._footer)
        self.model, self.mode = next(iter(MODELS)), next(iter(MODES))
        self.usage = {"input_tokens": 0, "output_tokens": 0}
        self.working = False
        self.draft = ""
        self.approval: Line | None = None
        self._answer: asyncio.Future[Line] | None = None
        self._bridge = bridge
        self._tasks: dict[str, Line] = {}

    def tell(self, kind: str, /, **fields: Any) -> None:
        with suppress(OSError):  # without Roost the terminal still works
            self._bridge.sendall(json.dumps({"type": kind, **fields}).encode() + b"\n")

    def open(self) -> None:
        """Show the conversation from its start."""
        self.display.clear()
        self.display.print(BOLD, "◆ Roost demo agent")
        self.display.print(DIM, "  Scripted: no model, no real commands, no files changed. Type anything.")
        for line in self.conversation.lines():
            if line["type"] == "item":
                self._show(line)
            else:
                self.model, self.mode, self.usage = line["model"], line["mode"], line["usage"]
        self.replay()

    def replay(self) -> None:
        self.tell("session", id=self.conversation.id, transcript=str(self.conversation.path))
        for line in self.conversation.lines():
            self.tell(line["type"], **line)
        models, modes = ([{"id": key, "label": it[key]} for key in it] for it in (MODELS, MODES))
        self.tell("details", **self._details(), models=models, modes=modes, command_prefixes=["/"])
        self.tell("details", limits=[])
        self._tell_todos()
        self.fill(0)

    def fill(self, percent: float) -> None:
        """Set the context meter."""
        used = max(_PROMPT_TOKENS, int(_WINDOW_TOKENS * percent / 100))
        self.tell("details", context={"used": used, "limit": _WINDOW_TOKENS})

    def list_todos(self, todos: list[Line]) -> None:
        self.item(
            "tool",
            tool={
                "name": "Todo",
                "input": {"todos": todos},
                "status": "completed",
                "summary": "",
                "diff": None,
            },
        )
        self._tell_todos()

    def track(self, task: Line, state: str = "running") -> None:
        """Tell that a background task has begun, or how it has ended."""
        self._tasks[task["id"]] = task | {"state": state}
        self.tell("details", background=list(self._tasks.values()))
        if state != "running":
            del self._tasks[task["id"]]

    def go_back(self, item_id: str) -> None:
        self.item("notice", "Went back to an earlier point", undoes=item_id)
        self._tell_todos()

    def change(self, model: str = "", mode: str = "") -> None:
        self.model, self.mode = model or self.model, mode or self.mode
        self._keep({"type": "details", **self._details()})
        self.display.draw()

    def set_working(self, working: bool) -> None:
        self.working = working
        self.tell("state", state="working" if working else "idle")
        self.display.draw()

    def item(self, kind: str, text: str = "", **fields: Any) -> Line:
        item = _new_item(kind, text, **fields)
        self.usage["input_tokens" if kind == "user" else "output_tokens"] += len(text) // 4 + 1
        self._keep(item)
        self._show(item)
        return item

    async def stream(self, kind: str, pieces: AsyncIterator[str], **fields: Any) -> None:
        item = _new_item(kind, "", **fields)
        self.display.print(PLAIN, "")
        try:
            async for piece in pieces:
                item["text"] += piece
                self.usage["output_tokens"] += 1
                self.tell("tail", id=item["id"], kind=kind, text=piece, parent=item.get("parent"))
                self.display.stream(_STYLES[kind], piece)
        finally:  # text cut off by an interrupt is kept
            self.display.end_line()
            if item["text"]:
                self._keep(item)

    async def say(self, text: str, kind: str = "assistant", **fields: Any) -> None:
        async def words() -> AsyncIterator[str]:
            found = re.findall(r"\s*\S+|\s+", text)
            step = len(found) // 200 + 1  # a long text takes no longer than a page
            for at in range(0, len(found), step):
                await asyncio.sleep(0.012 if self.model == "demo-quick" else 0.04)
                yield "".join(found[at : at + step])

        await self.stream(kind, words(), **fields)

    @contextmanager
    def tool(
        self, name: str, diff: str | None = None, parent: str | None = None, **given: str
    ) -> Iterator[Line]:
        """A call that runs for as long as the block does. Set its "text", or another status, inside."""
        tool = {"name": name, "input": given, "summary": next(iter(given.values())), "diff": diff}
        item = self.item("tool", tool=tool, parent=parent)
        outcome = "interrupted"
        try:
            yield item
            outcome = "completed"
        finally:
            tool.setdefault("status", outcome)
            self._keep(item)
            self.display.print(DIM, f"  └ {item['text'].partition(chr(10))[0] or tool['status']}")

    async def ask(self, kind: str, title: str, **fields: Any) -> Line:
        """Wait for an answer from the terminal or from Roost, whichever comes first."""
        self.approval = approval = {"id": uuid.uuid4().hex, "kind": kind, "title": title, **fields}
        self._answer = asyncio.get_running_loop().create_future()
        self.tell("approval", **approval)
        self.display.draw()
        try:
            return await self._answer
        finally:
            self.approval = self._answer = None
            self.tell("approval_closed", id=approval["id"])
            self.display.draw()

    def answer(self, approval_id: str, answer: Line) -> bool:
        if not (self.approval and self._answer) or self.approval["id"] != approval_id or self._answer.done():
            return False
        self._answer.set_result(answer)
        return True

    def offers(self) -> list[tuple[str, Line]]:
        """The open approval's answers that a digit picks."""
        approval = self.approval or {}
        questions = approval["questions"] if approval.get("kind") == "question" else []
        options = [option["label"] for asked in questions for option in asked["options"]]
        return [
            *((label, {"answers": [[label]]}) for label in options),
            *((choice["label"], {"choice": choice["id"]}) for choice in approval.get("choices", [])),
        ]

    def _tell_todos(self) -> None:
        calls = [item["tool"] for item in self.conversation.live() if item["kind"] == "tool"]
        lists = [call["input"]["todos"] for call in calls if call["name"] == "Todo"]
        self.tell("details", todos=lists[-1] if lists else [])

    def _details(self) -> Line:
        return {"model": self.model, "mode": self.mode, "usage": self.usage}

    def _keep(self, line: Line) -> None:
        self.conversation.add(line)
        self.tell(line["type"], **line)

    def _show(self, item: Line) -> None:
        show, indent = self.display.print, "  " if item.get("parent") else ""
        if tool := item.get("tool"):
            show(BOLD, f"\n{indent}● {tool['name']}({tool['summary']})")
            for line in (tool["diff"] or "").splitlines()[2:]:
                show(_DIFF_STYLES.get(line[:1], DIM), f"    {line}")
        else:
            mark = "› " if item["kind"] == "user" else indent
            show(RED if item.get("is_error") else _STYLES[item["kind"]], f"\n{mark}{item['text']}")

    def _footer(self, columns: int) -> list[Row]:
        rule = (DIM, "\n" + "─" * columns)
        if approval := self.approval:
            text = approval.get("text") or approval["questions"][0]["text"]
            return [
                rule,
                (YELLOW, f"{approval['title']} needs your answer"),
                *((PLAIN, f"  {line}") for line in text.splitlines()[:_SHOWN_ROWS]),
                *((BOLD, f"  {number}. {label}") for number, (label, _) in enumerate(self.offers(), 1)),
                (DIM, "Press a number, or Esc to interrupt "),
            ]
        hint = "working, Esc interrupts" if self.working else "Shift+Tab mode, Ctrl+D exit"
        return [rule, (DIM, f"{self.model} · {MODES[self.mode]} · {hint}"), (PLAIN, f"› {self.draft}")]


def _new_item(kind: str, text: str, **fields: Any) -> Line:
    return {"type": "item", "id": uuid.uuid4().hex, "at": time.time(), "kind": kind, "text": text, **fields}
