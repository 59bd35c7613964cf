"""A seeded history of Claude Code and Codex conversations, in the agents' own formats and folders.

The records have the fields that the real programs write (see `tests/golden/`). Most of the text is tool
calls and their output: code, search results and logs, with names in Zipf's distribution and fresh hashes.
"""

import json
import os
import random
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import UUID

Record = dict[str, Any]

_YEAR = 365 * 86400
_LONGEST_BYTES = 20_000_000
_CODE = (
    *("    {} = {}.{}({}, {})", "        return {}({})", "def {}(self, {}: {}) -> {}:", "", "    }}"),
    *("    if {} is not None and {}.{}:", "import {{ {}, {} }} from './{}';", "    # {} {} {} {} {} {}"),
    *("  const {} = await {}.{}({{ {}: true }});", "        for {} in self.{}:", '    {}["{}"] = {}'),
)
_LOG = (
    *("tests/{}/test_{}.py::test_{} PASSED", "src/{}/{}.ts:{n}:    {}.{}({})", "{h} {} {} {} {} {}"),
    *('  File "/src/{}/{}.py", line {n}, in {}', "-rw-r--r-- 1 dev dev {n} {}.{}", "INFO {} {} in {n} ms"),
    *("+    {} = {}({})", "-    {} = {}.{}", "warning: {} {} {} `{}`", ""),
)


class Author:
    """Makes up text and ids."""

    def __init__(self, seed: int) -> None:
        dice = self.dice = random.Random(seed)
        syllables = [a + b + c for a in "bcdfghlmnprstvw" for b in "aeiou" for c in ("", "", "n", "r", "t")]
        words = ["".join(dice.choices(syllables, k=dice.randint(1, 3))) for _ in range(8000)]
        self._words = self._zipf(sorted(words, key=lambda word: len(word) * dice.random()))
        pairs = (dice.choices(self._words, k=2) for _ in range(40_000))
        self._names = self._zipf([dice.choice((a, f"{a}_{b}", a + b.title())) for a, b in pairs])
        hangul = [chr(0xAC00 + dice.randrange(11_172)) for _ in range(900)]
        self._korean = self._zipf(["".join(dice.choices(hangul, k=dice.randint(2, 4))) for _ in range(6000)])

    def prose(self, words: int, *, korean: bool = False) -> str:
        return " ".join(self.dice.choices(self._korean if korean else self._words, k=words)) + "."

    def code(self, lines: int) -> list[str]:
        return self._lines(_CODE, lines)

    def log(self, lines: int) -> str:
        return "\n".join(self._lines(_LOG, lines))

    def path(self) -> str:
        return "src/{}/{}.py".format(*self.dice.choices(self._names, k=2))

    def size(self, median: int) -> int:
        """Most are small, and a few are thirty times the median."""
        return 1 + int(median * min(self.dice.lognormvariate(0, 1.2), 30))

    def hex(self, digits: int) -> str:
        return f"{self.dice.getrandbits(4 * digits):0{digits}x}"

    def uuid(self) -> str:
        return str(UUID(int=self.dice.getrandbits(128), version=4))

    def _lines(self, shapes: tuple[str, ...], count: int) -> list[str]:
        dice = self.dice
        return [
            shape.format(*dice.choices(self._names, k=6), n=dice.getrandbits(11), h=self.hex(7))
            for shape in dice.choices(shapes, k=count)
        ]

    @staticmethod
    def _zipf(ranked: list[str]) -> list[str]:
        return [word for rank, word in enumerate(ranked, 1) for _ in range(len(ranked) // rank)]


class Conversation:
    def __init__(self, author: Author, at: float) -> None:
        self.author, self.dice, self.at = author, author.dice, at
        self.id = author.uuid()
        self.cwd = f"/src/project-{self.dice.randrange(12)}"
        self.is_korean = self.dice.random() < 0.2
        self.context = 12_000

    def path(self, home: Path) -> Path:
        raise NotImplementedError

    def turn(self) -> Iterator[Record]:
        """A prompt, some tool calls, and a reply."""
        raise NotImplementedError

    def say(self, median_words: int) -> str:
        return self.author.prose(self.author.size(median_words), korean=self.is_korean)

    def stamp(self) -> str:
        self.at += self.dice.random() * 4
        return datetime.fromtimestamp(self.at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def tokens(self) -> tuple[int, int, int]:
        """The cached, fresh and output tokens of the next response."""
        cached, fresh = self.context, self.author.size(400)
        self.context = 12_000 if cached > 160_000 else cached + fresh
        return cached, fresh, self.author.size(150)


class Claude(Conversation):
    leaf: str | None = None

    def path(self, home: Path) -> Path:
        return home / ".claude/projects" / self.cwd.replace("/", "-") / f"{self.id}.jsonl"

    def turn(self) -> Iterator[Record]:
        yield self._record("user", message={"role": "user", "content": self.say(25)}, promptSource="typed")
        for _ in range(self.author.size(5)):
            name, given, text, outcome = self._tool()
            call = {"type": "tool_use", "id": f"toolu_{self.author.hex(24)}", "name": name, "input": given}
            thought = {"type": "thinking", "thinking": self.say(50), "signature": self.author.hex(400)}
            before = self.dice.choice(([], [], [thought], [{"type": "text", "text": self.say(15)}]))
            yield from self._response([*before, call], "tool_use")
            result = {"tool_use_id": call["id"], "type": "tool_result", "content": text, "is_error": False}
            yield self._record("user", message={"role": "user", "content": [result]}, toolUseResult=outcome)
        yield from self._response([{"type": "text", "text": self.say(90)}], "end_turn")
        yield self._record("system", subtype="turn_duration", durationMs=self.author.size(30_000))

    def _tool(self) -> tuple[str, Record, str, Record]:
        """A call's name and input, and its result for the model and for the screen."""
        author, path = self.author, f"{self.cwd}/{self.author.path()}"
        match self.dice.choices(("Bash", "Read", "Edit", "Grep", "Write"), (45, 25, 17, 9, 4))[0]:
            case "Bash":
                given = {"command": f"pytest -q {author.path()} | tail", "description": author.prose(5)}
                output = author.log(author.size(15))
                return "Bash", given, output, {"stdout": output, "stderr": "", "interrupted": False}
            case "Read":
                lines = author.code(author.size(60))
                numbered = "\n".join(f"{row}\t{line}" for row, line in enumerate(lines, 1))
                file = {"filePath": path, "content": "\n".join(lines), "numLines": len(lines), "startLine": 1}
                return "Read", {"file_path": path}, numbered, {"type": "text", "file": file}
            case "Edit":
                kept, old, new = author.code(3), author.code(author.size(3)), author.code(author.size(5))
                before, after = "\n".join(kept + old), "\n".join(kept + new)
                lines = [
                    sign + line for sign, part in zip(" -+", (kept, old, new), strict=True) for line in part
                ]
                hunk = {"oldStart": 9, "oldLines": 3 + len(old), "newStart": 9, "newLines": 3 + len(new)}
                outcome = {"filePath": path, "oldString": before, "newString": after}
                given = {"file_path": path, "old_string": before, "new_string": after}
                text = f"The file {path} has been updated successfully."
                return "Edit", given, text, outcome | {"structuredPatch": [hunk | {"lines": lines}]}
            case "Grep":
                output = author.log(author.size(10))
                return "Grep", {"pattern": author.prose(1)}, output, {"mode": "content", "content": output}
        content = "\n".join(author.code(author.size(50)))
        outcome = {"type": "create", "filePath": path, "content": content, "structuredPatch": []}
        return "Write", {"file_path": path, "content": content}, f"File created at: {path}", outcome

    def _response(self, blocks: list[Record], stop_reason: str) -> Iterator[Record]:
        """Each block has a record of its own, which repeats the usage."""
        cached, fresh, output = self.tokens()
        usage = {
            "input_tokens": 3,
            "cache_creation_input_tokens": fresh,
            "cache_read_input_tokens": cached,
            "output_tokens": output,
            "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
            "service_tier": "standard",
            "cache_creation": {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": fresh},
            "speed": "standard",
        }
        message = {"id": f"msg_{self.author.hex(24)}", "type": "message", "role": "assistant"}
        message |= {"model": "claude-sonnet-4-5", "stop_reason": stop_reason, "usage": usage}
        request = f"req_{self.author.hex(24)}"
        for block in blocks:
            yield self._record("assistant", message=message | {"content": [block]}, requestId=request)

    def _record(self, kind: str, **fields: object) -> Record:
        parent, self.leaf = self.leaf, self.author.uuid()
        record = {"parentUuid": parent, "isSidechain": False, "type": kind, **fields, "uuid": self.leaf}
        record |= {"timestamp": self.stamp(), "userType": "external", "entrypoint": "cli", "cwd": self.cwd}
        return record | {"sessionId": self.id, "version": "2.1.358", "gitBranch": "main"}


class Codex(Conversation):
    """In the format that most of a year's history has, with no `item_completed` events."""

    def __init__(self, author: Author, at: float) -> None:
        super().__init__(author, at)
        self.id = str(UUID(int=int(at * 1000) << 80 | 7 << 76 | 2 << 62 | self.dice.getrandbits(62)))
        self._total = dict.fromkeys(("input_tokens", "cached_input_tokens", "output_tokens"), 0)

    def path(self, home: Path) -> Path:
        day = datetime.fromtimestamp(self.at)
        return home / f".codex/sessions/{day:%Y/%m/%d}/rollout-{day:%Y-%m-%dT%H-%M-%S}-{self.id}.jsonl"

    def turn(self) -> Iterator[Record]:
        if not self._total["input_tokens"]:
            about = {"id": self.id, "timestamp": self.stamp(), "cwd": self.cwd, "git": {"branch": "main"}}
            about |= {"originator": "codex-tui", "source": "cli", "model_provider": "openai"}
            yield self._record("session_meta", **about, base_instructions={"text": self.author.prose(2000)})
        turn, prompt, reply = self.author.uuid(), self.say(25), self.say(90)
        yield self._record("event_msg", type="task_started", turn_id=turn, model_context_window=258_400)
        yield self._record("turn_context", turn_id=turn, cwd=self.cwd, model="gpt-5-codex")
        yield self._item("message", role="user", content=[{"type": "input_text", "text": prompt}])
        yield self._record("event_msg", type="user_message", message=prompt, images=[])
        for _ in range(self.author.size(5)):
            if self.dice.random() < 0.5:
                summary = [{"type": "summary_text", "text": self.say(30)}]
                yield self._item("reasoning", summary=summary, encrypted_content=self.author.hex(1000))
            yield from self._call()
            yield self._token_count()
        yield self._record("event_msg", type="agent_message", message=reply)
        yield self._item("message", role="assistant", content=[{"type": "output_text", "text": reply}])
        yield self._token_count()
        yield self._record("event_msg", type="task_complete", turn_id=turn, last_agent_message=reply)

    def _call(self) -> Iterator[Record]:
        author, call, path = self.author, f"call_{self.author.hex(24)}", self.author.path()
        if (kind := self.dice.random()) < 0.2:
            changed = [sign + line for sign in " -+" for line in author.code(author.size(3))]
            patch = "\n".join(
                ["*** Begin Patch", f"*** Update File: {path}", "@@", *changed, "*** End Patch"]
            )
            yield self._item("custom_tool_call", name="apply_patch", call_id=call, input=patch)
            output = f"Exit code: 0\nWall time: 0 seconds\nOutput:\nSuccess. Updated:\nM {path}\n"
            yield self._item("custom_tool_call_output", call_id=call, output=output)
            return
        command = f"cat {path}" if kind < 0.5 else f"pytest -q {path}"
        output = "\n".join(author.code(author.size(60))) if kind < 0.5 else author.log(author.size(15))
        arguments = json.dumps({"cmd": command, "workdir": self.cwd})
        yield self._item("function_call", name="exec_command", call_id=call, arguments=arguments)
        header = f"Chunk ID: {author.hex(6)}\nWall time: 0.1 seconds\nProcess exited with code 0\nOutput:\n"
        yield self._item("function_call_output", call_id=call, output=header + output)

    def _token_count(self) -> Record:
        cached, fresh, output = self.tokens()
        last = dict(zip(self._total, (cached + fresh, cached, output), strict=True))
        self._total = {name: count + last[name] for name, count in self._total.items()}
        last["total_tokens"] = cached + fresh + output
        info = {"total_token_usage": self._total, "last_token_usage": last, "model_context_window": 258_400}
        return self._record("event_msg", type="token_count", info=info, rate_limits={"limit_id": "codex"})

    def _item(self, kind: str, **fields: object) -> Record:
        return self._record("response_item", type=kind, **fields)

    def _record(self, kind: str, **payload: object) -> Record:
        return {"timestamp": self.stamp(), "type": kind, "payload": payload}


def write(home: Path, size: int, seed: int = 1) -> int:
    """Put this many bytes of transcripts below a home, two in three of them Claude's. Gives their number."""
    author, count, now = Author(seed), 0, time.time()
    while size > 0:
        kind = Codex if count % 3 == 2 else Claude
        conversation = kind(author, now - _YEAR * author.dice.uniform(0.02, 1))
        wanted = min(150_000 * author.dice.lognormvariate(0, 1.5), _LONGEST_BYTES, size)
        (path := conversation.path(home)).parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            while file.tell() < wanted:
                lines = (
                    json.dumps(it, ensure_ascii=False, separators=(",", ":")) for it in conversation.turn()
                )
                file.write("".join(f"{line}\n" for line in lines).encode())
            size, count = size - file.tell(), count + 1
        os.utime(path, (conversation.at, conversation.at))
    return count
