"""Roo Code. `TEST_ROO` names the folder of a real one."""

import json
import os

from tests.ide.panels.bench import KEY
from tests.ide.panels.task_panel import TaskPanel, messages_of, only, tool
from tests.rig.ide import CODE_SERVER

_COMMANDS = (
    "newTask",
    "askResponse",
    "cancelTask",
    "terminalOperation",
    "mode",
    "showTaskWithId",
    "clearTask",
)


class Roo(TaskPanel):
    id, provider, built = "RooVeterinaryInc.roo-cline", "roo", os.environ.get("TEST_ROO")
    counter = "clineMessagesSeq"
    empty = {"clineMessages": [], "clineMessagesSeq": 0}  # noqa: RUF012
    clear = {"type": "clearTask"}  # noqa: RUF012
    shell, reader, writer, other_mode = "execute_command", "read_file", "write_to_file", "ask"

    def configure(self):
        model = {"apiProvider": "openai", "openAiModelId": "mock-a", "openAiApiKey": KEY}
        model["openAiBaseUrl"] = f"{self.ide.model_url}/v1"
        profiles = {"currentApiConfigName": "mock", "apiConfigs": {"mock": {"id": "mock", **model}}}
        settings = {"mode": "code", "telemetrySetting": "disabled", "writeDelayMs": 0}
        path = self.ide.folder / "roo.json"
        path.write_text(json.dumps({"providerProfiles": profiles, "globalSettings": settings}))
        self.ide.settings["roo-cline.autoImportSettingsPath"] = str(path)
        # It hangs unless ripgrep is where older versions of VS Code had it.
        packages = CODE_SERVER / "lib/vscode/node_modules/@vscode"
        if not (packages / "ripgrep/bin").exists():
            system = "linux-arm64" if os.uname().machine == "aarch64" else "linux-x64"
            (packages / "ripgrep").mkdir(exist_ok=True)
            (packages / "ripgrep/bin").symlink_to(f"../ripgrep-universal/bin/{system}")

    def begin(self, scenario):
        super().begin(scenario)
        if self.built:  # it takes the focus at will, and with it what is being typed into the palette
            self.post({"type": "invoke", "invoke": "newChat"})

    def finish(self, text):
        return tool("attempt_completion", result=text)

    def run(self, command):
        return tool(self.shell, command=command)

    def read(self, path):
        return tool(self.reader, path=path.name)

    def write(self, path, text):
        return tool(self.writer, path=path.name, content=text)

    def question(self, text, *options):
        return tool("ask_followup_question", question=text, follow_up=[{"text": each} for each in options])

    def edit(self, prompt, text):
        return {"type": "editMessageConfirm", "messageTs": prompt["ts"], "text": text}

    @staticmethod
    def command_in(message):
        return message["type"] in _COMMANDS and message

    @staticmethod
    def trimmed(message):
        match message:
            case {"type": "state", "state": state}:
                names = ("clineMessagesSeq", "currentTaskId", "mode", "autoApprovalEnabled", "messageQueue")
                kept = only(state, *names)
                if "clineMessages" in state:
                    kept["clineMessages"] = messages_of(state)
                if task := state.get("currentTaskId"):
                    kept["currentTaskItem"] = {"id": task}
                if "apiConfiguration" in state:
                    kept["apiConfiguration"] = only(state["apiConfiguration"], "openAiApiKey")
                return {"state": kept}
            case {"type": "messageUpdated", "clineMessage": said}:
                return {"posted": message | {"clineMessage": messages_of({"clineMessages": [said]})[0]}}
            case {"type": "taskHistoryItemUpdated", "taskHistoryItem": item}:
                return {"posted": message | {"taskHistoryItem": only(item, "id", "task")}}
            case {"type": "interactionRequired" | "commandExecutionStatus"}:
                return {"posted": message}

    @staticmethod
    def as_posted(record):
        return record.get("posted") or {"type": "state", **record}
