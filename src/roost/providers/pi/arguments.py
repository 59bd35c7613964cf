"""Pi's command line: which arguments still apply when a conversation is continued."""

from pathlib import Path

from roost.model.errors import Conflict
from roost.providers.base import Launch
from roost.providers.driving.arguments import Flags

# Any other option takes a value, as Pi assumes for those that extensions add.
FLAGS = Flags(
    switches="""--continue --resume --print --no-session --verbose --offline --approve -a --no-approve -na
        --no-tools -nt --no-builtin-tools -nbt --no-mcp --no-extensions -ne --no-skills -ns --no-themes
        --no-prompt-templates -np --no-context-files -nc""",
    valued="--system-prompt --append-system-prompt --api-key",
    once="--continue --resume --session --session-id --fork --print --mode --name",
    headless="--print --mode=json",
    errands="--export --list-models",
    subcommands="install remove uninstall update list config auth mcp",
    short={"-c": "--continue", "-r": "--resume", "-p": "--print", "-n": "--name"},
)
_KEPT_IN_TRANSCRIPT = ("--model", "--provider", "--thinking")


def for_launch(launch: Launch) -> list[str]:
    """Pi's arguments for a launch. A continued conversation keeps the options, but not its first prompt."""
    if launch.resume is None:
        return launch.args
    # An @FILE belongs to the first prompt, even where it follows an extension's switch.
    kept = FLAGS.split(FLAGS.on_resume(launch.args))
    for option in kept.options:
        if option.value.startswith("@") and option.name not in FLAGS.valued.split():
            del option.words[1:]
    if launch.transcript_path and Path(launch.transcript_path).is_file():
        options = kept.words(without=() if kept.find("--api-key") else _KEPT_IN_TRANSCRIPT)  # needs --model
        return ["--fork" if launch.fork else "--session", launch.transcript_path, *options]
    if launch.fork:
        raise Conflict("This conversation has no file to fork from. Start a new session instead.")
    # Pi writes no file until there is a message.
    return [*([] if kept.find("--no-session") else ["--session-id", launch.resume]), *kept.words()]
