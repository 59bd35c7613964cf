import json


def calm(roost):
    """Spare OpenCode what costs most CPU: animations, and trying to install its package for plugins."""
    (state := roost.user_home / ".local/state/opencode").mkdir(parents=True, exist_ok=True)
    (state / "kv.json").write_text(json.dumps({"animations_enabled": False}))
    spare_install(roost.user_home / ".config/opencode")


def spare_install(config_folder):
    (config_folder / "node_modules").mkdir(parents=True)
    lock = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
    (config_folder / "package-lock.json").write_text(json.dumps(lock))


def install_censor(config_folder):
    """A plugin of the user's, which refuses each prompt that says "forbidden"."""
    (folder := config_folder / "plugins").mkdir()
    (folder / "censor.js").write_text("""export const Censor = async () => ({
      "chat.message": async (_, { parts }) => {
        if (parts.some(({ text }) => text?.includes("forbidden"))) throw new Error("Not that word");
      },
    });""")
