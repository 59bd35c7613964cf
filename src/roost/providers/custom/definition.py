"""A provider file: its keys, and a message that names the key when one is wrong."""

import re
import shlex
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from roost.system import toml_file

_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")


class Rule(msgspec.Struct, forbid_unknown_fields=True):
    """A pattern of the screen or the title, and the state that it shows."""

    state: Literal["idle", "working", "blocked"]
    screen: str | None = None
    title: str | None = None
    lines: Annotated[int, msgspec.Meta(ge=1)] = 5
    label: str | None = None

    def matches(self, title: str, lines: list[str]) -> bool:
        if self.title and not re.search(self.title, title):
            return False
        return not self.screen or bool(re.search(self.screen, "\n".join(lines[-self.lines :]), re.MULTILINE))


class Definition(msgspec.Struct, forbid_unknown_fields=True):
    """The keys of a provider file."""

    command: str | list[str]
    title: str = ""
    description: str = ""
    install: str = ""
    protocol: Literal["terminal", "acp"] = "terminal"
    start: str | list[str] = []
    resume: str | list[str] | None = None
    interrupt: Literal["escape", "ctrl-c"] | None = None
    env: dict[str, str] = {}
    rules: list[Rule] = []


def words(value: str | list[str]) -> list[str]:
    return shlex.split(value) if isinstance(value, str) else value


def read(path: Path) -> Definition:
    """The definition in a file. Raises Invalid with the file, the key and the cause."""
    with toml_file.reading(path) as table:
        if not _NAME.fullmatch(path.stem):
            raise ValueError("its name may have only lower-case letters, digits, - and _")
        try:
            definition = msgspec.convert(table, Definition)
        except msgspec.ValidationError as error:
            raise ValueError(_in_toml_terms(str(error))) from None
        _check(definition)
    return definition


def _check(definition: Definition) -> None:
    for key in ("command", "start", "resume"):
        try:
            given = words(getattr(definition, key) or [])
        except ValueError as error:
            raise ValueError(f"key `{key}`: {error}") from None
        if key == "command" and not (given and given[0]):
            raise ValueError("key `command` is empty")
    if "{id}" in str(definition.resume) and "{id}" not in str(definition.start):
        raise ValueError("key `resume` uses {id}, so key `start` must give it to the program")
    for key in ("start", "resume", "interrupt", "rules"):
        if definition.protocol == "acp" and getattr(definition, key):
            raise ValueError(f'key `{key}` has no use with protocol = "acp"')
    for index, rule in enumerate(definition.rules):
        if not (rule.screen or rule.title):
            raise ValueError(f"key `rules[{index}]` needs `screen` or `title`")
        for key in ("screen", "title"):
            try:
                re.compile(getattr(rule, key) or "")
            except (re.error, OverflowError) as error:
                raise ValueError(f"key `rules[{index}].{key}` is not a regular expression: {error}") from None


def _in_toml_terms(error: str) -> str:
    cause, _, place = error.partition(" - at `$.")
    place = place.rstrip("`")
    if field := re.fullmatch(r"Object (contains unknown|missing required) field `(.*)`", cause, re.S):
        key = f"{place}.{field[2]}" if place else field[2]
        if field[1] == "missing required":
            return f"key `{key}` is missing"
        known = ", ".join((Rule if place else Definition).__struct_fields__)
        return f"key `{key}` is unknown (known: {known})"
    choices = {"state": "idle, working, blocked", "protocol": "terminal, acp", "interrupt": "escape, ctrl-c"}
    if allowed := choices.get(place.rpartition(".")[2]):
        cause = f"must be one of {allowed}"
    return f"key `{place}`: {cause.replace('`object`', '`table`').replace(' | null', '')}"
