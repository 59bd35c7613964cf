"""What passed between Roo Code or Cline and its panel in one scenario, as a file of JSON lines.

Each line has one field: `state` or `posted` from the extension, `heard` by it from Roost, or `meanwhile`,
which names something that the scenario did. A state is stored as what differs from the one before,
and not at all where that is only its number.
"""

import json
from itertools import takewhile
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "recordings"
_MESSAGES = "clineMessages"
_COUNTERS = {"clineMessagesSeq", "stateVersion"}


def write(path, records, placeholders):
    lines, before = [], {}
    for record in records:
        if (state := record.get("state")) is not None:
            record = {"state": _difference(before, state)}
            if record["state"].keys() <= _COUNTERS and not lines[-1].startswith('{"meanwhile"'):
                continue
            before = state
        lines.append(json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n")
    text = "".join(lines)
    for placeholder, value in placeholders.items():
        text = text.replace(value, placeholder)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def read(path, placeholders):
    text = path.read_text(encoding="utf-8")
    for placeholder, value in placeholders.items():
        text = text.replace(placeholder, value)
    records, state = [json.loads(line) for line in text.splitlines()], {}
    for record in records:
        if "state" in record:
            record["state"] = state = _applied(state, record["state"])
    return records


def _difference(before, state):
    """Null stands for a field that has gone. Messages begin with the number of those that are as before."""
    changed = {name: state.get(name) for name in before | state if state.get(name) != before.get(name)}
    if changed.get(_MESSAGES) is not None:
        pairs = zip(before.get(_MESSAGES, []), state[_MESSAGES], strict=False)
        same = len([*takewhile(lambda pair: pair[0] == pair[1], pairs)])
        changed[_MESSAGES] = [same, *state[_MESSAGES][same:]]
    return changed


def _applied(before, changed):
    state = {name: value for name, value in (before | changed).items() if value is not None}
    if changed.get(_MESSAGES):
        same, *rest = changed[_MESSAGES]
        state[_MESSAGES] = before.get(_MESSAGES, [])[:same] + rest
    return state
