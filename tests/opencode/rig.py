import json


def calm(roost):
    """Spare OpenCode what costs most CPU: animations, and trying to install its package for plugins."""
    files = {
        ".local/state/opencode/kv.json": {"animations_enabled": False},
        ".config/opencode/package-lock.json": {
            "packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}
        },
    }
    for name, content in files.items():
        (file := roost.user_home / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(content))
    (roost.user_home / ".config/opencode/node_modules").mkdir()
