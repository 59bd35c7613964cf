"""What the soak says to each agent, and the record of what the agents really got.

Each message ends with a mark, such as `m2-17x` for the 17th message to session 2.
"""

import json
import re
import shutil
from collections import defaultdict
from pathlib import Path

from tests.opencode.rig import calm
from tests.rig import scripted_model

REAL = ("claude", "codex", "pi", "opencode", "gemini")
_MARK = re.compile(r"\bm(\d+)-\d+x\b")


def prepare(roost):
    calm(roost)
    (extensions := roost.user_home / ".pi/agent/extensions").mkdir()
    shutil.copy(Path(__file__).parents[1] / "pi/asking_extension.js", extensions)  # Pi itself never asks


def text_for(agent, session_number, number, *, asks):
    """A message that leads to an approval, or else one whose keys would allow one that is open."""
    mark = f"m{session_number}-{number}x"
    if agent == "demo":
        reply = "long" if number % 10 else "say"  # a streamed one costs far more
        return f"approve touch {mark}" if asks else f"{reply} 1\n{mark}"
    return f"@@sudo touch gated ;; @@say No. {mark}" if asks else f"1\nyes {mark}"


class ModelRecord:
    """The messages that the scripted model received, by session number. It keeps no request."""

    def __init__(self):
        self.received = defaultdict(list)
        self._last = defaultdict(list)

    def observe(self, record):
        """A request repeats its conversation, so only what differs from the one before is new."""
        if "body" not in record or scripted_model.is_side_request(record["body"]):
            return
        parts = scripted_model.flatten(record["body"])
        said = [text.strip() for kind, text in parts if kind == "user" and _MARK.search(text)]
        if said:
            last = self._last[number := int(_MARK.search(said[0])[1])]
            known = 0
            while known < min(len(last), len(said)) and last[known] == said[known]:
                known += 1
            self.received[number] += said[known:]
            self._last[number] = said


def in_demo_file(path):
    """The messages in the demo agent's own record."""
    with Path(path).open() as file:
        return [json.loads(line)["text"] for line in file if '"kind": "user"' in line and line.endswith("\n")]
