"""What a person does in each golden case. `record` plays it on the real agent."""

import json
from dataclasses import dataclass, field

ESCAPE, UP, ENTER = "\x1b", "\x1b[A", "\r"


@dataclass
class See:
    """Wait until the screen shows this text."""

    text: str


@dataclass
class Case:
    """A step is keys to type, a `See`, or seconds to wait."""

    steps: list
    settings: dict = field(default_factory=dict)


def change_settings(path, **changes):
    """A section keeps the keys that it is not given."""
    settings = json.loads(path.read_text())
    for key, value in changes.items():
        settings[key] = settings.get(key, {}) | value if isinstance(value, dict) else value
    path.write_text(json.dumps(settings))


def claude(text):
    return [f"\x1b[200~{text}\x1b[201~", 0.4, ENTER]


def gemini(text):
    return [f"\x1b[200~{text}\x1b[201~", 0.6, "\x05", 0.4, ENTER]


def qwen(text):
    return [f"\x1b[200~{text}\x1b[201~", 1.5, ENTER]


SETTINGS = {agent: f".{agent}/settings.json" for agent in ("claude", "gemini", "qwen")}
READY = {"claude": [See("❯"), 1.5], "gemini": [See("\n >   "), 3], "qwen": [See("Ask permissions"), 3]}
REFUSING = {"type": "command", "command": "grep -q forbidden && echo 'No such words' >&2 && exit 2; exit 0"}
SERVER = '@@tool Bash {"command":"sleep 6","run_in_background":true} ;; @@say Started.'

CASES = {
    "claude/turn": Case([*claude("@@think Hm. @@slow 3 0.2 @@sh echo one ;; @@say Done."), See("● Done.")]),
    "claude/allowed": Case([*claude("@@sh touch a ;; @@say Ran."), See("proceed?"), 1.5, "1", See("● Ran.")]),
    "claude/denied": Case([*claude("@@sh touch a ;; @@say Ran."), See("proceed?"), 1.5, ESCAPE]),
    "claude/interrupted": Case([*claude("@@slow 30"), See("line-01"), ESCAPE]),
    "claude/dropped": Case(
        [*claude("use port 8123 @@wait 20"), 2, ESCAPE, 2, "\x03", 1, *claude("@@say Next."), See("● Next.")]
    ),
    "claude/failed": Case([*claude("@@error 400"), See("API Error")]),
    "claude/retrying": Case([*claude("@@error 429"), 6, ESCAPE]),
    "claude/background": Case([*claude(f"go {SERVER}"), See("● Started."), 9]),
    "claude/refused": Case(
        [*claude("forbidden"), See("No such words"), 2, "\x03", 1, *claude("@@say Next."), See("● Next.")],
        {"hooks": {"UserPromptSubmit": [{"hooks": [REFUSING]}]}},
    ),
    "claude/dropped-later": Case(
        [
            *(*claude("@@say One."), See("● One."), 1, *claude("use port 8123 @@wait 20"), 2, ESCAPE, 2),
            *("\x03", 1, *claude("@@say Next."), See("● Next.")),
        ]
    ),
    "claude/picker": Case([*claude("/model"), See("Select model"), 1.5, ESCAPE]),
    "claude/commands": Case([*claude("/context"), 3, *claude("/deploy @@say Deployed."), See("● Deployed.")]),
    "claude/rewound": Case(
        [
            *(*claude("@@say One."), See("● One."), 1, *claude("@@say Two."), See("● Two."), 1),
            *(*claude("/rewind"), See("Rewind"), 1, UP, 0.5, ENTER, See("Restore conversation"), 1, ENTER),
            *(3, "\x03", 1, *claude("@@say Three."), See("● Three.")),
        ]
    ),
    "claude/vim": Case([*claude("@@slow 30"), See("line-01"), ESCAPE, 1.5, ESCAPE, 2], {"editorMode": "vim"}),
    "gemini/allowed": Case(
        [*gemini("@@sh touch a ;; @@say Ran."), See("Allow once"), 1.5, "1", See("✦ Ran.")]
    ),
    "gemini/denied": Case([*gemini("@@sh touch a ;; @@say Ran."), See("Allow once"), 1.5, ESCAPE]),
    "gemini/interrupted": Case([*gemini("@@slow 30"), See("line-01"), ESCAPE]),
    "gemini/failed": Case([*gemini("@@error 400"), See("API Error")]),
    "gemini/vim": Case(
        [*gemini("@@slow 30"), See("line-01"), ESCAPE, 1.5, ESCAPE, 2],
        {"general": {"vimMode": True, "enableAutoUpdate": False, "enableAutoUpdateNotification": False}},
    ),
    "gemini/picker": Case([*gemini("/model"), See("Select Model"), 1.5, ESCAPE]),
    "qwen/allowed": Case(
        [*qwen("@@think Hm. @@sh touch a ;; @@say Ran."), See("allow once"), 1.5, "1", See("◆ Ran."), 1]
    ),
    "qwen/denied": Case(
        [*qwen("@@sh touch a ;; @@say Ran."), See("allow once"), 1.5, ESCAPE, See("Type your")]
    ),
    "qwen/dropped": Case(
        [*qwen("@@say One."), See("◆ One."), 2, *qwen("use port 8123 @@wait 20"), See("(3s"), ESCAPE, 4]
    ),
    "qwen/failed": Case([*qwen("@@error 400"), See("API Error"), 1]),
    "qwen/untitled": Case(
        [*qwen("@@wait 6 @@say Late."), See("◆ Late."), 1], {"ui": {"showStatusInTitle": False}}
    ),
    "qwen/rewound": Case(
        [
            *(*qwen("@@say One."), See("◆ One."), 2, *qwen("@@say Two."), See("◆ Two."), 2),
            *(ESCAPE, 0.6, ESCAPE, See("Rewind Conversation"), 2, ENTER, See("Rewind to:"), 3, ENTER, 4),
            *("\x15", 1, *qwen("@@say Three."), See("◆ Three."), 1),
        ]
    ),
}
