"""The commands that a message can run: the built-in ones that make sense from a chat, and skills."""

import os
from typing import Any

from roost.model.errors import Invalid
from roost.model.session import Command
from roost.providers.codex.rpc import Rpc
from roost.providers.fields import object_in, text_in

BUILT_IN = {
    "clear": "Start a new conversation and clear the terminal",
    "compact": "Summarize the conversation to free its context",
    "goal": "Set a goal that Codex works on until it is met, or pause, resume or clear it",
    "init": "Write an AGENTS.md file with instructions for Codex",
    "new": "Start a new conversation",
    "plan": "Switch to plan mode, with a first message if one follows",
    "rename": "Give the conversation the title that follows",
    "review": "Review the uncommitted changes, or what the instructions that follow ask for",
    "stop": "Stop all background commands",
}
TYPED = ("clear", "init", "new")
"""The server has no call for these."""

_BARE = (*TYPED, "compact", "stop")
_TERMINAL_ONLY = (
    "agents approve apps archive cd config copy daemon delete diff exit experimental export feedback fork "
    "hooks ide import keymap logout mcp memories mention model permissions pets plugins presets ps pwd quit "
    "raw rc recap resume side skills status statusline theme title tui usage vim voice warnings worktree"
)


def split(text: str) -> tuple[str, str]:
    """A command's name, and what follows it."""
    name, *rest = text.strip().split(maxsplit=1)
    return name.removeprefix("/"), "".join(rest)


def check(text: str) -> None:
    name, rest = split(text)
    if name in _TERMINAL_ONLY.split():
        raise Invalid(f"Only Codex's terminal can run /{name}. Type it there.")
    if rest and name in _BARE:
        raise Invalid(f"Codex's /{name} takes no text after it. Send it alone.")
    if not rest and name in ("goal", "rename"):
        raise Invalid(f"Codex's /{name} needs text after it. Add that, and send it again.")


def call_for(name: str, rest: str) -> tuple[str, dict[str, Any]]:
    """The server's method for a built-in command, and its arguments besides the thread."""
    match name, rest:
        case "review", "":
            return "review/start", {"target": {"type": "uncommittedChanges"}}
        case "review", _:
            return "review/start", {"target": {"type": "custom", "instructions": rest}}
        case "rename", _:
            return "thread/name/set", {"name": rest}
        case "goal", "clear":
            return "thread/goal/clear", {}
        case "goal", "pause" | "resume":
            return "thread/goal/set", {"status": "paused" if rest == "pause" else "active", "origin": "user"}
        case "goal", _:
            return "thread/goal/set", {"objective": rest, "status": "active", "origin": "user"}
        case "stop", _:
            return "thread/backgroundTerminals/clean", {}
    return "thread/compact/start", {}


async def listed(rpc: Rpc, cwd: str) -> list[Command]:
    commands = [Command(name, description) for name, description in BUILT_IN.items()]
    for name, skill in (await _skills(rpc, cwd)).items():
        short = text_in(object_in(skill.get("interface")).get("shortDescription"))
        commands.append(Command(name, short or text_in(skill.get("description"))))
    return commands


async def skill_input(rpc: Rpc, cwd: str, name: str) -> dict[str, Any] | None:
    """The part of a message that gives the model this skill. None for a path, as in `/tmp is full`."""
    if not (skill := (await _skills(rpc, cwd)).get(name)):
        if os.path.exists(f"/{name}"):
            return None
        raise Invalid(f"Codex has no command or skill /{name}. Type / to see those that it has.")
    return {"type": "skill", "name": skill["name"], "path": skill["path"]}


async def _skills(rpc: Rpc, cwd: str) -> dict[str, dict[str, Any]]:
    """The enabled skills, by their command's name. Of two with one name, Codex lists the project's first."""
    found = (await rpc.call("skills/list", cwds=[cwd], forceReload=True))["data"]
    skills, taken = dict[str, dict[str, Any]](), {*BUILT_IN, *_TERMINAL_ONLY.split()}
    for skill in (skill for folder in found for skill in folder["skills"] if skill.get("enabled", True)):
        name = "-".join(skill["name"].split())
        skills.setdefault(f"skill:{name}" if name in taken else name, skill)
    return skills
