"""Stand-ins for the panels of the Claude Code and Codex extensions. The real agents write the transcripts."""

import html
import subprocess
import uuid

from tests.ide.panels.bench import chat_of, session_of
from tests.rig.ide_extension import Panel
from tests.rig.waiting import PATIENCE, until

PAGE = """<main></main><div %s contenteditable="true"></div><footer></footer><script>
const api = acquireVsCodeApi(), input = document.querySelector("[contenteditable]");
addEventListener("message", ({ data }) => {
  document.querySelector("main").innerHTML = data.main;
  document.querySelector("footer").innerHTML = data.footer;
});
addEventListener("click", ({ target }) => {
  api.postMessage({ clicked: target.textContent, text: input.textContent });
  input.textContent = "";
});
api.postMessage({});
</script>"""


class AgentPanel(Panel):
    def __init__(self, ide, roost):
        self.roost, self.turns = roost, []
        super().__init__(ide)

    def run(self, prompt):
        done = subprocess.run(
            self.command(prompt),
            env=self.roost.env,
            cwd=self.roost.work,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=3 * PATIENCE,
        )
        assert done.returncode == 0, done

    def draw(self, footer=None):
        main = "".join(self.turn.format(html.escape(prompt), reply) for prompt, reply in self.turns)
        self.post({"main": main, "footer": footer or self.idle})

    def hear(self, message):
        if message.get("clicked") == "Send":
            self.turns.append((message["text"], ""))
            self.draw(self.working)
        elif message.get("clicked") == "1Yes":
            self.draw(self.working)
        elif not message:
            self.draw()

    def finish(self):
        self.run(prompt := self.turns[-1][0])
        self.turns[-1] = prompt, "The page's own rendering"
        self.draw()


class ClaudePanel(AgentPanel):
    id, provider, agent = "Anthropic.claude-code", "claude-extension", "claude"
    html = PAGE % 'role="textbox" class="messageInput_a1"'
    turn = """<div class="messagesContainer_b2"><div class="userMessageContainer_b2">{}</div>
        <div class="timelineMessage_b2">{}</div></div>"""
    idle = '<button class="sendButton_c3">Send</button>'
    working = '<button class="sendButton_c3"><i class="stopIcon_c3">Stop</i></button>'
    asking = """<div class="permissionRequestContainer_d4"><p class="permissionRequestContent_d4">rm -r a</p>
        <div class="buttonContainer_d4"><button><b class="shortcutNum_d4">1</b>Yes</button>
        <button>Yes, allow all edits</button><button>No</button></div></div>"""
    conversation = str(uuid.uuid4())

    def command(self, prompt):
        return [
            "claude",
            "-p",
            "--resume" if len(self.turns) > 1 else "--session-id",
            self.conversation,
            prompt,
        ]


class CodexPanel(AgentPanel):
    id, provider, agent = "openai.chatgpt", "codex-extension", "codex"
    html = PAGE % 'class="ProseMirror"'
    turn = """<div data-content-search-turn-key="t"><div data-content-search-unit-key="t:0:user">{}</div>
        <div data-content-search-unit-key="t:1:assistant">{}</div></div>"""
    idle = '<button class="size-token-button-composer">Send</button>'
    working = '<button class="size-token-button-composer" aria-label="Stop">Stop</button>'

    def command(self, prompt):
        return ["codex", "exec", "--skip-git-repo-check", prompt]


def everywhere(roost, panel):
    sessions = roost.client.sessions(history=True)
    return [(s.id, s.provider, s.kind) for s in sessions if s.provider in (panel.agent, panel.provider)]


class TestAgentPanels:
    def test_a_claude_chat_that_history_found_first_is_one_extension_session(self, bench):
        roost, client, panel = bench.roost, bench.client, bench.panels["claude-extension"]
        panel.run("@@say From the **transcript**")
        until(lambda: everywhere(roost, panel))
        panel.turns = [("@@say From the transcript", "The page's own rendering")]
        panel.open().draw()
        session = session_of(roost, panel.provider, lambda s: s.native_id == panel.conversation)
        assert everywhere(roost, panel) == [(session, "claude-extension", "extension")]

        client.send(session, "@@say 둘째\nline")
        roost.wait(session, "working")
        panel.draw(panel.asking)
        approval = roost.answer(session, "allow")
        assert (approval.text, [choice.label for choice in approval.choices]) == ("rm -r a", ["Yes", "No"])
        until(lambda: panel.received[-1].get("clicked") == "1Yes")
        panel.finish()
        roost.wait(session, "idle")
        assert chat_of(roost, session) == [
            ("user", "@@say From the **transcript**"),
            ("assistant", "From the **transcript**"),
            ("user", "@@say 둘째\nline"),
            ("assistant", "둘째\nline"),
        ]
        assert everywhere(roost, panel) == [(session, "claude-extension", "extension")]

        panel.turns = []
        panel.draw()
        assert "resume" in roost.wait(session, "ended").capabilities
        assert (session, "claude", "cli") in everywhere(roost, panel)

    def test_a_codex_chat_that_begins_in_roost_is_one_extension_session(self, bench):
        roost, panel = bench.roost, bench.panels["codex-extension"].open()
        session = session_of(roost, panel.provider)
        bench.client.send(session, "@@say From the rollout")
        roost.wait(session, "working")
        panel.finish()
        roost.wait(session, "idle")
        assert chat_of(roost, session) == [
            ("user", "@@say From the rollout"),
            ("assistant", "From the rollout"),
        ]

        panel.run("@@say In a terminal")  # once history lists this one, it has seen the other too
        until(lambda: len(everywhere(roost, panel)) > 1)
        assert sorted(each[1:] for each in everywhere(roost, panel)) == [
            ("codex", "cli"),
            ("codex-extension", "extension"),
        ]

        other = next(each[0] for each in everywhere(roost, panel) if each[0] != session)
        panel.turns = [("@@say In a terminal", "The page's own rendering")]
        panel.draw()
        roost.wait(other, "idle")
        assert {*everywhere(roost, panel)} == {
            (session, "codex", "cli"),
            (other, "codex-extension", "extension"),
        }
