"""Mistral Vibe, in its real TUI: a provider file like those that users write, which the tests run."""

from dataclasses import replace
from pathlib import Path

from roost.providers.custom import Custom, definition

_VIBE = Custom("vibe", definition.read(Path(__file__).with_name("vibe.toml")))
_VIBE.info = replace(
    _VIBE.info,
    support="verified",
    tested_version="3.0.2",
    notes=["Replies and approvals stay in the terminal, and there is no resume. `vibe-acp` has a full chat."],
)
PROVIDERS = [_VIBE]
