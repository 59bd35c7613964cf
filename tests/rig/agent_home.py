"""A scratch HOME and environment in which five real agents talk to the scripted model.

Nothing is inherited from the caller's environment, so no real key or setting reaches an agent.
Each agent is set to ask before it runs `touch ...`, except Pi, which has no approval gate.
"""

import json
from pathlib import Path

_SEEING = {
    "modalities": {"input": ["text", "image"], "output": ["text"]},
    "limit": {"context": 128_000, "output": 8_000},
}


def prepare(home: Path, work: Path, model_url: str, path: str) -> dict[str, str]:
    """Write the agents' settings under `home`, trusting `work`; return the whole environment."""

    def write(name: str, content: object) -> None:
        file = home / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))

    write(
        ".claude.json",
        {
            "hasCompletedOnboarding": True,
            "hasSeenAutoDefaultNudge": True,
            "projects": {str(work): {"hasTrustDialogAccepted": True}},
        },
    )
    write(".claude/settings.json", {"permissions": {"defaultMode": "default"}})
    write(
        ".codex/config.toml",
        f"""\
model = "mock-model"
model_provider = "mock"
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false
[model_providers.mock]
name = "mock"
base_url = "{model_url}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
[projects.{json.dumps(str(work), ensure_ascii=False)}]
trust_level = "trusted"
""",
    )
    write(
        ".pi/agent/models.json",
        {
            "providers": {
                "mock": {
                    "baseUrl": f"{model_url}/v1",
                    "api": "openai-completions",
                    "apiKey": "dummy",
                    "models": [
                        {"id": "mock-1", "reasoning": True, "input": ["text", "image"]},
                        {"id": "mock-2", "reasoning": True, "input": ["text", "image"]},
                        {"id": "mock-blind"},
                    ],
                }
            }
        },
    )
    write(".pi/agent/settings.json", {"defaultProvider": "mock", "defaultModel": "mock-1"})
    write(
        ".config/opencode/opencode.json",
        {
            "model": "mock/mock-1",
            "permission": {"bash": {"*": "allow", "touch *": "ask"}},
            "provider": {
                "mock": {
                    "npm": "@ai-sdk/openai-compatible",
                    "options": {"baseURL": f"{model_url}/v1", "apiKey": "dummy"},
                    "models": {"mock-1": {"reasoning": True, **_SEEING}, "mock-2": _SEEING, "mock-blind": {}},
                }
            },
        },
    )
    write(
        ".gemini/settings.json",
        {
            "model": {"name": "gemini-2.5-flash"},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        },
    )
    write(
        ".gemini/policies/echo.toml",
        '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "echo"\n'
        'decision = "allow"\npriority = 1\n',
    )
    scratch = home / "tmp"
    scratch.mkdir(mode=0o700, exist_ok=True)
    return {
        "HOME": str(home),
        "PATH": path,
        "TERM": "xterm-256color",
        "LANG": "C.UTF-8",
        "SHELL": "/bin/bash",
        "TMPDIR": str(scratch),
        "XDG_RUNTIME_DIR": str(scratch),
        "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={scratch}/no-bus",
        "ANTHROPIC_BASE_URL": model_url,
        "ANTHROPIC_AUTH_TOKEN": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_TMPDIR": str(scratch),
        "MOCK_KEY": "dummy",
        "PI_OFFLINE": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "GEMINI_API_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": model_url,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }
