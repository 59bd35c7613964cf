import json


def calm(roost):
    """Switch off OpenCode's animations, which cost more CPU than all else that it does in a test."""
    state = roost.user_home / ".local/state/opencode"
    state.mkdir(parents=True, exist_ok=True)
    (state / "kv.json").write_text(json.dumps({"animations_enabled": False}))
