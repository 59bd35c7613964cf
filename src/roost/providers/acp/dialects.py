"""What is particular to an agent's use of the protocol, by the name that it gives for itself."""

import re
from dataclasses import dataclass
from typing import Literal

from roost.model.session import Capability


@dataclass(frozen=True)
class Dialect:
    """One agent's habits, where the protocol leaves room for them."""

    sign_in: str = ""
    """The command with which a person signs in."""
    shell: str = ""
    """The name of its tool for commands, where its calls do not tell it."""
    usage_since: Literal["prompt", "launch", "beginning"] = "prompt"
    """From when the tokens in its response to a prompt are counted."""
    failure: re.Pattern[str] | None = None
    """It ends a failed turn like any other, with the error as its reply's last chunk, which this matches.
    With `^`, that chunk must be the whole reply."""
    forgets_cut_turns: bool = False
    """It drops a turn that fails before its first call, or that is stopped outside of one."""
    key_advice: str = ""
    """What to say in place of the usual advice on signing in, where that cannot help with a key."""
    feigns: tuple[Capability, ...] = ()
    """What it offers, but does not do as Roost promises. Its preset's notes say how."""


_DIALECTS = {
    "@mistralai/mistral-vibe": Dialect("vibe --setup", usage_since="beginning", feigns=("models",)),
    "cline": Dialect(
        key_advice="Choose an account, or set `CLINE_API_KEY` and `CLINE_PROVIDER` and start a new session.",
        feigns=("images", "modes"),
    ),
    "Copilot": Dialect("copilot login", "bash", "launch", re.compile(r"Error: \S")),
    "gemini-cli": Dialect("gemini", forgets_cut_turns=True),
    "Kilo": Dialect("kilo auth login"),
    "oh-my-pi": Dialect("omp", "bash", failure=re.compile(r"^[45]\d\d \S")),
    "OpenCode": Dialect("opencode auth login"),
    "qwen-code": Dialect("qwen"),
}


def dialect_of(agent: str) -> Dialect:
    return _DIALECTS.get(agent, Dialect())
