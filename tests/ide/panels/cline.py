"""Cline. `TEST_CLINE` names the folder of a real one."""

import json
import os
from pathlib import Path

from tests.ide.panels.bench import KEY
from tests.ide.panels.task_panel import TaskPanel, messages_of, only, tool

_REQUEST_BEGAN = 2
_SWITCH = "roost-togglePlanActModeProto"


def _call(method, **message):
    request = {"service": "cline.TaskService", "method": method, "message": message, "request_id": "panel"}
    return {"type": "grpc_request", "grpc_request": request}


class Cline(TaskPanel):
    id, provider, built = "saoudrizwan.claude-dev", "cline", os.environ.get("TEST_CLINE")
    counter = "epoch"
    empty = {"clineMessages": [], "epoch": 0, "stateVersion": 1, "turnState": {"phase": "idle", "seq": 0}}  # noqa: RUF012
    clear = _call("clearTask")
    shell, reader, writer, other_mode = "run_commands", "read_files", "editor", "plan"

    def configure(self):
        state = {"welcomeViewCompleted": True, "mode": "act", "telemetrySetting": "disabled"}
        state["openAiBaseUrl"] = f"{self.ide.model_url}/v1"
        state["autoApprovalSettings"] = {"version": 1, "actions": {"readFiles": False, "editFiles": False}}
        state["vscodeTerminalExecutionMode"] = (
            "backgroundExec"  # in a terminal it would ask for the clipboard
        )
        for mode in ("plan", "act"):
            state |= {f"{mode}ModeApiProvider": "openai", f"{mode}ModeOpenAiModelId": "mock-a"}
        (folder := Path(self.ide.env["HOME"], ".cline/data")).mkdir(parents=True, exist_ok=True)
        (folder / "globalState.json").write_text(json.dumps(state))
        (folder / "secrets.json").write_text(json.dumps({"openAiApiKey": KEY}))

    def finish(self, text):
        return f"@@say {text}"

    def run(self, command):
        return tool(self.shell, commands=[command])

    def read(self, path):
        return tool(self.reader, files=[{"path": str(path)}])

    def write(self, path, text):
        return tool(self.writer, path=str(path), new_text=text)

    def question(self, text, *options):
        return tool("ask_question", question=text, options=options)

    def edit(self, prompt, text):
        return _call("editMessageAndRegenerate", messageTs=prompt["ts"], text=text, images=[], files=[])

    @staticmethod
    def command_in(message):
        request = message.get("grpc_request", {})
        is_roosts = request.get("request_id", "").startswith("roost-")
        return is_roosts and request["method"] != "getLatestState" and only(request, "method", "message")

    @staticmethod
    def trimmed(message):
        response = message.get("grpc_response", {})
        if response.get("request_id", "").startswith(_SWITCH):
            return {"posted": {"reply_to": _SWITCH}}
        match response.get("message"):
            case {"stateJson": text}:
                state = json.loads(text)
                kept = only(state, "epoch", "stateVersion", "turnState", "mode", "queuedPrompts")
                kept["clineMessages"] = messages_of(state)
                kept["apiConfiguration"] = only(state["apiConfiguration"], "openAiApiKey")
                kept["taskHistory"] = [only(each, "id", "task") for each in state["taskHistory"]]
                if task := state.get("currentTaskItem"):
                    kept["currentTaskItem"] = only(task, "id")
                return {"state": kept}
            case {"ts": _, "partial": _} as said:
                names = ("ts", "type", "ask", "say", "partial", "seq", "epoch")
                return {"posted": only(said, *names, *["text"] * (said["say"] != _REQUEST_BEGAN))}

    @staticmethod
    def as_posted(record):
        message = record.get("posted") or {"stateJson": json.dumps(record["state"])}
        request = message.get("reply_to", "panel")
        return {"type": "grpc_response", "grpc_response": {"request_id": request, "message": message}}
