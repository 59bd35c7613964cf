"""A profile: where in a page the parts of a chat are. The user's file replaces the keys that it has."""

import difflib
from pathlib import Path

import msgspec

from roost.model.errors import Invalid
from roost.model.health import Check
from roost.system import toml_file

FILE_NAME = "selectors.toml"
CURE = "Correct or remove the file."
_REQUIRED = ("panel", "input", "idle", "user")
_BUILT_IN = Path(__file__).with_name("profiles")
_TYPES = {str: "a string", bool: "true or false"}


class Profile(msgspec.Struct):
    """The selectors and settings for one IDE's chat. docs/selectors.md describes each key."""

    panel: str = ""
    input: str = ""
    draft: str = ""
    send: str = ""
    stop: str = ""
    idle: str = ""
    working: str = ""
    dialog: str = ""
    chat_id: str = ""
    title: str = ""
    model: str = ""
    row: str = ""
    user: str = ""
    assistant: str = ""
    thinking: str = ""
    tool: str = ""
    error: str = ""
    ignore: str = ""
    approval: str = ""
    approval_text: str = ""
    button: str = ""
    question: str = ""
    question_text: str = ""
    option: str = ""
    allow: list[str] = []
    allow_always: list[str] = []
    deny: list[str] = []
    chat_id_attribute: str = "id"
    row_attribute: str = ""
    user_attribute: str = ""
    paste_needs_focus: bool = False
    transcript: bool = True
    live_model: bool = True

    @property
    def selectors(self) -> dict[str, str]:
        given = msgspec.structs.asdict(self).items()
        return {k: v for k, v in given if v and isinstance(v, str) and not k.endswith("_attribute")}


def checks(provider: str, folder: Path) -> list[Check]:
    """Whether the user's file can be read, with or without an IDE."""
    if not ((folder / FILE_NAME).exists() and (_BUILT_IN / f"{provider}.toml").exists()):
        return []
    try:
        load(provider, folder / FILE_NAME)
    except Invalid as error:
        return [Check(provider, "problem", str(error), CURE)]
    return [Check(provider, "note", f"Its selectors are overridden by {folder / FILE_NAME}")]


def load(provider: str, override: Path | None = None) -> Profile:
    """A built-in profile with the user's changes. Raises Invalid with the file, the key and the cause."""
    profile = _overridden(Profile(), _BUILT_IN / f"{provider}.toml")
    return _overridden(profile, override) if override and override.exists() else profile


def _overridden(profile: Profile, path: Path) -> Profile:
    types = {field.name: field.type for field in msgspec.structs.fields(Profile)}
    with toml_file.reading(path) as table:
        for key, value in table.items():
            if key not in types:
                similar = difflib.get_close_matches(key, types, 1)
                hint = f"did you mean `{similar[0]}`?" if similar else f"known: {', '.join(types)}"
                raise ValueError(f"key `{key}` is unknown ({hint})")
            try:
                msgspec.convert(value, types[key])
            except msgspec.ValidationError:
                kind = _TYPES.get(types[key], "a list of strings")
                raise ValueError(f"key `{key}` must be {kind}") from None
        profile = msgspec.structs.replace(profile, **table)
        if missing := [key for key in _REQUIRED if not getattr(profile, key).strip()]:
            raise ValueError(f"key `{missing[0]}` must not be empty")
        if both := {*profile.allow, *profile.allow_always} & {*profile.deny}:
            raise ValueError(f"key `deny` has {min(both)!r}, which also allows")
        return profile
