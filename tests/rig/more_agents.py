"""The further agents on the scripted model: Copilot CLI, Qwen Code, Cline, Kilo, Oh My Pi and Mistral Vibe.

Each function writes one agent's settings into a `Roost`'s scratch home and adds its variables to `roost.env`.
The agent then has the models `mock-1` and `mock-2`, and asks before it runs `touch ...`.
"""

import json

COMMANDS = ("copilot", "qwen", "cline", "kilo", "omp", "vibe", "vibe-acp")
MODELS = ("mock-1", "mock-2")


def _write(roost, name, content):
    file = roost.user_home / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content if isinstance(content, str) else json.dumps(content))


def _api(roost):
    return f"{roost.model.url}/v1"


def copilot(roost):
    """It has one model only, as always with a provider of the user's own."""
    roost.env |= {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_TYPE": "openai",
        "COPILOT_PROVIDER_BASE_URL": _api(roost),
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_MODEL": MODELS[0],
    }


def qwen(roost):
    seeing = {"modalities": {"image": True}, "contextWindowSize": 128_000}
    model = {"baseUrl": _api(roost), "envKey": "OPENAI_API_KEY", "generationConfig": seeing}
    settings = {
        "security": {"auth": {"selectedType": "openai"}},
        "model": {"name": MODELS[0]},
        "modelProviders": {"openai": [{"id": name, "name": name, **model} for name in MODELS]},
        "tools": {"approvalMode": "default", "todoWrite": {"enabled": True}},
        "general": {"enableAutoUpdate": False},
        # Each of these sends the model requests that look like turns of the conversation.
        "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False},
        "ui": {"enableFollowupSuggestions": False},
        "privacy": {"usageStatisticsEnabled": False},
    }
    _write(roost, ".qwen/settings.json", settings)
    roost.env |= {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": _api(roost), "OPENAI_MODEL": MODELS[0]}


def spare_install(config_folder):
    """Keep Kilo from trying to install its package for plugins there."""
    (config_folder / "node_modules").mkdir(parents=True)
    lock = {"packages": {"": {"dependencies": {"@kilocode/plugin": "*"}}}}
    (config_folder / "package-lock.json").write_text(json.dumps(lock))


def kilo(roost):
    """It takes OpenCode's configuration."""
    _write(roost, ".config/kilo/kilo.json", (roost.user_home / ".config/opencode/opencode.json").read_text())
    spare_install(roost.user_home / ".config/kilo")
    roost.env |= {"KILO_DISABLE_AUTOUPDATE": "1", "KILO_DISABLE_MODELS_FETCH": "1"}


def omp(roost):
    """It takes Pi's table of providers. JSON is YAML too."""
    _write(roost, ".omp/agent/models.yml", (roost.user_home / ".pi/agent/models.json").read_text())
    settings = {
        "modelRoles": {"default": f"mock/{MODELS[0]}"},
        "todo": {"reminders": False},  # each would be answered with the script once more
    }
    _write(roost, ".omp/agent/config.yml", settings)


def vibe(roost):
    models = "".join(
        f'[[models]]\nname = "{name}"\nalias = "{name}"\nprovider = "mock"\nsupports_images = true\n'
        for name in MODELS
    )
    config = f"""\
active_model = "{MODELS[0]}"
enable_telemetry = false
enable_update_checks = false
enable_auto_update = false
[[providers]]
name = "mock"
api_base = "{_api(roost)}"
api_key_env_var = "MOCK_KEY"
api_style = "openai"
backend = "generic"
{models}"""
    _write(roost, ".vibe/config.toml", config)


def cline(roost):
    """Over ACP it takes a key of the user's own only from the environment, and only models that it lists."""
    name = "openai-compatible"
    settings = {"provider": name, "apiKey": "dummy", "model": MODELS[0], "baseUrl": _api(roost)}
    saved = {"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"}
    providers = {"version": 1, "lastUsedProvider": name, "providers": {name: saved}}
    _write(roost, ".cline/data/settings/providers.json", providers)
    models = {each: {"id": each, "name": each, "capabilities": ["tools", "images"]} for each in MODELS}
    _write(roost, ".cline/data/settings/models.json", {"version": 1, "providers": {name: {"models": models}}})
    roost.env |= {"CLINE_API_KEY": "dummy", "CLINE_PROVIDER": name, "CLINE_MODEL": MODELS[0]}
