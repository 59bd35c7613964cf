"""The demo has scenes in place of a model, and its own file in place of the model's request log."""

import json
from pathlib import Path

from tests.contract.subject import Subject


class DemoSubject(Subject):
    tool = "Bash"
    stalls = False
    allow_keys, deny_keys, dialog = "1", "3", "needs your answer"
    model, mode = "demo-thoughtful", "auto"
    command_file = ".demo/commands/errand.md"

    def say(self, text):
        return f"say {text}"

    carry = say

    def think(self, text):
        return f"think {text}"

    def hold(self, gate):
        return f"hold {gate}"

    def command(self, command):
        return f"tool {command}"

    def guarded(self, command):
        return f"approve {command}"

    def error(self):
        return "error mock failure"

    def todos(self, *texts):
        return f"todo {', '.join(texts)}"

    def raise_dialog(self, run):
        run.client.send(session := run.roost.new(self.provider, *run.subject.args), "dialog")
        return session

    def received(self, run):
        return "\n".join(line["prompt"] for line in prompts(run))

    def received_images(self, run):
        return [Path(image["path"]).read_bytes() for image in prompts(run)[-1]["images"]]

    def has_run(self, run, name):
        return any(name in line["text"] for line in kept(run) if line.get("kind") == "terminal")

    def used_model(self, run):
        return kept(run)[-1]["model"] == self.model


def prompts(run):
    live = {}
    for line in kept(run):
        while line.get("undoes") in live:
            live.popitem()
        if line.get("kind") == "user":
            live[line["id"]] = line
    return list(live.values())


def kept(run):
    return [json.loads(line) for line in Path(run.session.transcript_path).read_text().split("\n")[:-1]]
