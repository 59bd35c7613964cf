"""`roost shell-init` in real bash, zsh and fish."""

import shutil
import sys
from contextlib import contextmanager
from itertools import count

import pytest

from roost.providers import registry
from roost.system import daemon
from tests.rig.user_terminal import UserTerminal
from tests.rig.waiting import until

SHELLS = {"bash": ["--norc", "-i"], "zsh": ["-f", "-i"], "fish": ["--no-config", "-i"]}
_marks = count()


class Shell:
    def __init__(self, name, terminal):
        self.name, self.terminal = name, terminal

    def begin(self, line):
        self._mark = f"mark{next(_marks)}"
        self.terminal.type(f'{line}; echo {self._mark}"="{"$status" if self.name == "fish" else "$?"}.\r')

    def status(self):
        self.terminal.wait_for(f"{self._mark}=")
        return int(self.terminal.contents().rpartition(f"{self._mark}=")[2].partition(".")[0])

    def run(self, line):
        self.begin(line)
        return self.status()

    def init(self, through=""):
        script = f"roost shell-init {self.name}{through}"
        assert self.run(f"{script} | source" if self.name == "fish" else f'eval "$({script})"') == 0


@contextmanager
def shell_in(roost, name, **env):
    with UserTerminal(
        roost, *SHELLS[name], command=[shutil.which(name)], env=env, size=(200, 40)
    ) as terminal:
        yield Shell(name, terminal)


def stand_in(path):
    """A program that notes how it was called, and whether Roost hosts it."""
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        f'#!/bin/sh\nprintf "%s|" {path.parent.name} "${{ROOST_SESSION:+hosted}}" "$@" > ~/called\nexit 7\n'
    )
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(
    ("line", "converses"),
    [
        *[(line, True) for line in ("claude", "claude -c", "claude --model mcp", "claude --resume x hello")],
        *[(line, True) for line in ("codex resume --last", "codex fork", "codex -m exec", "codex -p work")],
        *[(line, True) for line in ("pi -c", "opencode .", "gemini -i hello")],
        *[(f"claude {rest}", False) for rest in ("-p hi", "mcp list", "--verbose doctor", "-v", "--bg hi")],
        *[(f"codex {rest}", False) for rest in ("login", "e hi", "-c a=b exec", "resume --help", "-V")],
        *[(line, False) for line in ("pi --list-models", "opencode run hi", "gemini --acp", "gemini -h")],
    ],
)
def test_only_a_conversation_is_hosted(line, converses):
    name, *args = line.split()
    provider = registry.load()[name]
    assert provider.inside_marker and provider.flags.converses(args) == converses


@pytest.mark.slow
@pytest.mark.parametrize("name", SHELLS)
def test_each_way_of_calling_reaches_the_agent(stopped_roost, name):
    roost = stopped_roost
    usual, other = stand_in(roost.folder / "bin/claude"), stand_in(roost.user_home / "own/claude")
    path = f"{usual.parent}:{roost.env['PATH'].partition(':')[2]}"  # without the real agents
    with shell_in(roost, name, PATH=path) as shell:

        def called(line):
            (roost.user_home / "called").unlink(missing_ok=True)
            assert shell.run(line) == 7, shell.terminal.contents()
            return (roost.user_home / "called").read_text()

        shell.run("function pi; return 9; end" if name == "fish" else "pi() { return 9; }")
        shell.run("alias claude='claude --verbose'")
        shell.init()
        shell.init()
        assert called("claude mcp 'a b' ''") == "bin||--verbose|mcp|a b||"
        for line in ("claude -p hi", "echo | claude", "claude > out", "claude 2> out", "CLAUDECODE=1 claude"):
            assert called(line).startswith("bin||--verbose|"), line
        assert (shell.run("pi"), shell.run("gemini")) == (9, 127)
        assert not daemon.last_address(roost.home)

        roost.start()
        assert called("claude --name 'a $b'").startswith("bin|hosted|")
        assert (roost.user_home / "called").read_text().endswith("|--verbose|--name|a $b|")
        shell.run("alias claude='~/own/claude -c'")
        shell.init()
        assert called("claude -v") == "own||-c|-v|"
        assert called("claude").startswith("own|hosted|")
        assert [s.program for s in roost.client.sessions(history=True)] == [None, str(other)]

        assert called("ROOST_HOME=/dev/null/none claude") == "own||-c|"
        for broken in ("/bin/false", "/no/such/python"):
            shell.init(f" | sed 's,{sys.executable},{broken},g'")
            assert called("claude") == "own||-c|"


@pytest.mark.slow
def test_real_agents_become_sessions_though_the_daemons_own_shell_runs_the_script(stopped_roost):
    roost = stopped_roost
    profile = f'PATH={roost.env["PATH"]}\neval "$(roost shell-init bash)"\nclaude --version > ~/version\n'
    (roost.user_home / ".bash_profile").write_text(profile)
    roost.start()
    for name, line, leave in (
        ("bash", "claude '@@say First.'", "/exit"),
        ("fish", "claude --continue '@@say Second.'", "/exit"),
        ("zsh", "codex '@@say Third.'", "/quit"),
    ):
        with shell_in(roost, name) as shell:
            shell.init()
            shell.begin(line)
            reply = line.split()[-1].strip("'")
            [session] = until(
                lambda reply=reply: [s for s in roost.client.sessions() if s.last_line == reply],
                shell.terminal.contents,
            )
            assert not roost.wait(session.id, "idle").external
            assert ("First." in roost.model.conversation()) == line.startswith("claude")
            shell.terminal.type(f"\x1b[200~{leave}\x1b[201~\r")
            assert shell.status() == 0
    assert "Claude Code" in (roost.user_home / "version").read_text()
