"""Pi's command line: which arguments still apply when a conversation is continued."""

from collections.abc import Iterator
from pathlib import Path

from roost.model.errors import Conflict
from roost.providers.base import Launch

_SUBCOMMANDS = {"install", "remove", "uninstall", "update", "list", "config", "auth", "mcp"}
# Any other option takes a value, as Pi assumes for those that extensions add.
_SWITCHES = {
    *("--continue", "-c", "--resume", "-r", "--print", "-p", "--no-session", "--verbose", "--offline"),
    *(
        "--approve",
        "-a",
        "--no-approve",
        "-na",
        "--no-tools",
        "-nt",
        "--no-builtin-tools",
        "-nbt",
        "--no-mcp",
    ),
    *("--no-extensions", "-ne", "--no-skills", "-ns", "--no-prompt-templates", "-np", "--no-themes"),
    *("--no-context-files", "-nc"),
}
_FREE_TEXT = {"--system-prompt", "--append-system-prompt", "--api-key"}
_FIRST_RUN_ONLY = {
    *("--continue", "-c", "--resume", "-r", "--session", "--session-id", "--fork"),
    *("--print", "-p", "--mode", "--name", "-n"),
}
_KEPT_IN_TRANSCRIPT = {"--model", "--provider", "--thinking"}


def is_subcommand(args: list[str]) -> bool:
    return bool(args) and args[0] in _SUBCOMMANDS


def is_headless(args: list[str]) -> bool:
    return any(option in (["-p"], ["--print"], ["--mode", "json"]) for option in _options(args))


def for_launch(launch: Launch) -> list[str]:
    """A continued conversation keeps the options, but must not be given its first prompt again."""
    if launch.resume is None:
        return launch.args
    options = list(_options(launch.args))
    names, dropped = {option[0] for option in options}, _FIRST_RUN_ONLY
    if launch.transcript_path and Path(launch.transcript_path).is_file():
        session = ["--fork" if launch.fork else "--session", launch.transcript_path]
        if "--api-key" not in names:  # which needs its --model
            dropped = dropped | _KEPT_IN_TRANSCRIPT
    elif launch.fork:
        raise Conflict("This conversation has no file to fork from. Start a new session instead.")
    else:  # Pi writes no file until there is a message
        session = [] if "--no-session" in names else ["--session-id", launch.resume]
    return [*session, *(part for option in options if option[0] not in dropped for part in option)]


def _options(args: list[str]) -> Iterator[list[str]]:
    """Each option with its value, without the messages and @files."""
    at = 0
    while at < len(args) and (name := args[at]) != "--":
        following = args[at + 1] if at + 1 < len(args) else None
        is_option = name.startswith("-") and not name.startswith("---")
        takes_value = is_option and name not in _SWITCHES and "=" not in name and following is not None
        length = 2 if takes_value and (name in _FREE_TEXT or not args[at + 1].startswith(("-", "@"))) else 1
        if is_option:
            yield args[at : at + length]
        at += length
