"""Codex CLI: its real TUI and Roost are two clients of one private `codex app-server`.

    TUI --remote--> app-server <--JSON-RPC-- driver
                        '--> rollout file --> reader

The server runs under the holder, so it outlives the daemon. It gives state, streaming text and
`approvals`, and takes messages, `commands` and `settings` (`rpc`). No message is ever typed into the
terminal, where Enter would answer an open dialog. Stored items come from the `rollout`, through the
reader that history uses too: their ids agree, and catching up after a crash is just reading on.

The TUI makes its own threads, so the user's `arguments` keep their meaning. What only the TUI
knows, the thread that it shows and its `menus`, is read from its screen and changed with keys (`tui`).
"""

from pathlib import Path
from typing import Any

from roost.model.item import one_line
from roost.model.provider import ProviderInfo
from roost.providers.base import CHAT, EXTRAS, HOSTED, HostedDriver, Launch, Provider
from roost.providers.codex import arguments, offers, trust
from roost.providers.codex.history import CodexHistory, codex_home
from roost.providers.codex.modes import BUILT_IN, GATES, gate_of
from roost.providers.reporter import Reporter
from roost.terminal.runtime import Runtime
from roost.terminal.spec import Companion, Spec


class Codex(Provider):
    info = ProviderInfo(
        name="codex",
        title="Codex",
        description="OpenAI's Codex CLI",
        command="codex",
        install_hint="npm install -g @openai/codex",
        support="verified",
        tested_version="0.177.3",
        capabilities=[*CHAT, *EXTRAS, "resume", "fork", "fork_at", *HOSTED],
        notes=[
            "The chat runs skills, `/clear`, `/compact`, `/goal`, `/init`, `/new`, `/plan`, `/rename`, "
            "`/review` and `/stop`. Type other commands, and `!`, in the terminal.",
            "The mode `default` has the permissions that the session started with. `read-only`, `workspace`, "
            "`auto-review` and `full-access` are the levels of `/permissions`, for this session only.",
            "Codex keeps a to-do list only with `tools.update_plan.enabled = true` in its settings.",
            "Edit and retry and Fork from here need a message that began a turn. Codex cannot edit one that "
            "has an image: fork from it.",
            "Edit and retry, a change of permissions, `/clear`, `/init` and `/new` use the terminal's keys, "
            "and need it to have no draft.",
            "Signing in and secret answers show as blocked, and are answered in the terminal.",
            "Codex cannot share a session started with `--add-dir`, `--worktree`, `--oss`, `--cloud`, "
            "`--remote`, or a profile that sets more than the model and permissions. Such a session has its "
            "terminal and state only, and `codex exec` only its output.",
            "A denial carries no reason, and `/side` is not shown.",
            "After a subagent's approval is answered from Roost, the TUI still shows its dialog.",
            "Outside Roost, a command that runs and one that awaits approval both show as `unknown`.",
            "If its app-server dies the TUI cannot go on either: stop the session, then resume it.",
        ],
    )
    history = CodexHistory()
    home_variables = ("CODEX_HOME",)
    parent_markers = ("CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_SANDBOX*", "CODEX_CI")
    inside_marker = "CODEX_THREAD_ID"
    list_models = staticmethod(offers.list_models)
    modes = BUILT_IN
    gates = GATES
    gate_of = staticmethod(gate_of)
    project_settings = (".codex",)
    flags = arguments.FLAGS

    async def prepare_fork(self, launch: Launch) -> None:
        if launch.before and launch.resume:
            from roost.providers.codex.going_back import fork_before  # brings a WebSocket client

            launch.resume, launch.fork = await fork_before(launch, launch.resume, launch.before), False

    def plan(self, launch: Launch) -> Spec:
        args = self._args(launch)
        if obstacle := arguments.obstacle(args, codex_home(launch.env)):
            return self._alone(launch, obstacle)
        socket = launch.folder.socket_path(arguments.SOCKET)
        trusting = trust.inherited(Path(launch.cwd).resolve(), codex_home(launch.env))
        server = Companion(
            [launch.program, *arguments.for_server(args, socket), *trusting], ready_path=socket
        )
        argv = [launch.program, *arguments.for_tui(args, socket, launch.cwd)]
        return Spec(argv, launch.cwd, launch.env, companions=[server])

    def fallback(self, launch: Launch, problem: str) -> Spec:
        cause = one_line(problem.removeprefix(launch.program), 300)
        return self._alone(launch, f"Codex's app-server did not start ({cause})")

    def driver(self, report: Reporter, runtime: Runtime, memory: dict[str, Any]) -> HostedDriver:
        from roost.providers.codex.driver import CodexDriver  # brings a WebSocket client

        return CodexDriver(report, runtime, memory)

    def _alone(self, launch: Launch, reason: str) -> Spec:
        launch.memory["alone"] = reason
        return Spec([launch.program, *self._args(launch)], launch.cwd, launch.env)

    def _args(self, launch: Launch) -> list[str]:
        if not launch.resume:
            return launch.args
        return ["fork" if launch.fork else "resume", launch.resume, *self.flags.on_resume(launch.args)]


PROVIDERS = [Codex()]
