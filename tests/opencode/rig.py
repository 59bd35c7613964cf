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


def install_censor(config_folder):
    """A plugin of the user's, which refuses each prompt that says "forbidden"."""
    (folder := config_folder / "plugins").mkdir()
    (folder / "censor.js").write_text("""export const Censor = async () => ({
      "chat.message": async (_, { parts }) => {
        if (parts.some(({ text }) => text?.includes("forbidden"))) throw new Error("Not that word");
      },
    });""")
