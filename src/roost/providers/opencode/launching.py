"""OpenCode's command line and environment for one launch."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from roost.model import wire
from roost.model.errors import Conflict, Invalid
from roost.model.item import Item
from roost.providers.base import Launch
from roost.providers.bridge import bridged
from roost.providers.driving.arguments import Flags
from roost.providers.fields import object_in, text_in
from roost.providers.opencode import store
from roost.system.files import write_private
from roost.terminal.spec import Spec

FLAGS = Flags(
    valued="""--log-level --port --hostname --mdns-domain --cors --replay-limit --model --session --prompt
        --agent""",
    once="--continue --session --prompt --fork --agent --model",  # a conversation remembers the last two
    headless="run serve web acp",
    subcommands="""completion acp mcp attach run debug providers auth agent upgrade uninstall serve web models
        stats export import github pr session plugin plug db""",
    short={"-m": "--model", "-s": "--session", "-c": "--continue"},
)
_PLUGIN = Path(__file__).with_name("plugin")
_ENTRY = "roost.js"
_STRING = r'("(?:[^"\\]|\\.)*")'


def plan(launch: Launch) -> Spec:
    args = _continuing(launch) if launch.resume else launch.args
    if obstacle := _obstacle(args, launch.env):
        if launch.fork and (launch.before or _changes_folder(launch)):
            raise Conflict(f"{obstacle} can fork only a whole conversation, in the same folder.")
        launch.memory["fallen_back"] = f"{obstacle} loads no plugin of Roost's, so only its terminal works."
        fork = ["--session", launch.resume, "--fork"] if launch.resume and launch.fork else []
        return Spec([launch.program, *args, *fork], launch.cwd, launch.env)
    spec, given = bridged([launch.program, *args], launch), FLAGS.split(args).find
    opens = (
        "surely"
        if launch.fork or given("--session")
        else "perhaps"
        if given("--continue", "--prompt")
        else ""
    )
    spec.env |= {"OPENCODE_TUI_CONFIG": str(_install_plugin(launch)), "ROOST_OPENCODE_OPENS": opens}
    before = [_message_of(launch.before, launch.env)] if launch.before else []
    spec.env["ROOST_OPENCODE_FORKS"] = (
        " ".join([launch.resume, *before]) if launch.resume and launch.fork else ""
    )
    return spec


def _continuing(launch: Launch) -> list[str]:
    """The arguments of a resume or a fork.

    A fork names no conversation: the plugin makes the copy. Its original may still have the port.
    """
    folder = [] if FLAGS.subcommand(launch.args) else FLAGS.split(launch.args).positional
    options = FLAGS.split(FLAGS.on_resume(launch.args)).words(without=["--port"] if launch.fork else [])
    return [*folder, *options, *([] if launch.fork else ["--session", str(launch.resume)])]


def _changes_folder(launch: Launch) -> bool:
    with suppress(OSError), store.opened(store.path(launch.env)) as database:
        if folder := text_in(object_in(database.session(str(launch.resume))).get("directory")):
            return not Path(folder).resolve().is_relative_to(Path(launch.cwd).resolve())
    return False


def _message_of(prompt: Item, env: dict[str, str]) -> str:
    """The id of the message that has this prompt.

    Given a message that it does not have, OpenCode would fork the whole conversation.
    """
    with suppress(OSError), store.opened(store.path(env)) as database:
        if message := database.message_of(prompt.id):
            return message
    raise Conflict("The agent keeps no record of that command. Choose a message.")


def _obstacle(args: list[str], env: dict[str, str]) -> str | None:
    option = FLAGS.split(args).find("--pure", "--mini")
    if word := FLAGS.subcommand(args) or (option and option.name):
        return f"`opencode {word}`"
    return "With OPENCODE_PURE, OpenCode" if env.get("OPENCODE_PURE", "").lower() in ("1", "true") else None


def _install_plugin(launch: Launch) -> Path:
    installed = {file.name: launch.folder.install(file) for file in _PLUGIN.glob("*.js")}
    own = launch.env.get("OPENCODE_TUI_CONFIG")
    config = _own_config(Path(launch.cwd, own)) if own else {}
    config["plugin"] = [*config.get("plugin", []), str(installed[_ENTRY])]
    write_private(path := installed[_ENTRY].with_name("tui.json"), wire.encode(config))
    return path


def _own_config(path: Path) -> dict[str, Any]:
    """The user's own TUI configuration.

    The variable names one file, so ours must hold what the user's did. OpenCode ignores a missing one.
    """
    text = path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    text = re.sub(rf"{_STRING}|//[^\n]*|/\*.*?\*/", r"\1", text, flags=re.S)
    text = re.sub(r"\{file:(?![/~])", lambda start: f"{start[0]}{path.parent}/", text)
    config = wire.foreign_object(re.sub(rf"{_STRING}|,(?=\s*[\]}}])", r"\1", text).strip() or "{}")
    if config is None or not isinstance(plugins := config.get("plugin", []), list):
        raise Invalid(
            f"OPENCODE_TUI_CONFIG names {path}, which is not a valid TUI configuration. Correct it."
        )

    def anchored(plugin: object) -> object:
        if isinstance(plugin, list) and plugin:  # with its options
            return [anchored(plugin[0]), *plugin[1:]]
        return str(path.parent / plugin) if isinstance(plugin, str) and plugin.startswith(".") else plugin

    sounds = object_in(object_in(config.get("attention")).get("sounds"))
    sounds |= {name: str(path.parent / file) for name, file in sounds.items() if text_in(file)}
    # Started from inside a hosted OpenCode, the file is that launch's.
    return config | {"plugin": [anchored(each) for each in plugins if not str(each).endswith(f"/{_ENTRY}")]}
