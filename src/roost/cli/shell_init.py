"""`roost shell-init`: shell functions that make an agent's own command start a hosted session.

A function takes two steps. `--start` starts the session and prints its id, and `--attach` shows it. If the
first prints no id, for whatever reason, the shell runs the agent itself: so a broken Roost stops nobody.
"""

import os
import shlex
import shutil
import signal
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from string import Template

import roost
from roost.cli.commands import Run
from roost.model import wire
from roost.model.errors import Invalid, RoostError, Unavailable
from roost.providers.driving.arguments import Flags
from roost.system.files import private_folder, write_private
from roost.system.home import Home

_PATIENCE_SECONDS = 20
_MAY_HAVE_STARTED = 75
_INTERRUPTED = 130

# The helper's name has no leading underscore: an agent that copies the user's functions drops those.
_BASH_OR_ZSH = r"""function roost_agent {
    local roost_id= roost_status=0
    if [ -t 0 ] && [ -t 1 ] && [ -t 2 ] && [ -z "${ROOST_SESSION-}" ] && [ -x %python ]; then
        roost_id=$(%roost --start -- "$@") || roost_status=$?
    fi
    case $roost_status:$roost_id in
        0:?*) %roost --attach "$roost_id" ;;
        %{unsure}:* | %{interrupted}:*) return $roost_status ;;
        *) command "$@" ;;
    esac
}
for roost_name in %names; do
    roost_alias=${%aliases[$roost_name]-}
    case ${roost_alias%%%% *} in
        *=*) ;;
        */$roost_name | */${roost_name}[\"\']) alias "$roost_name=roost_agent $roost_alias" ;;
    esac
    typeset -f "$roost_name" >/dev/null || eval "function $roost_name { roost_agent $roost_name \"\$@\"; }"
done
unset roost_name roost_alias"""

# An alias is a function here, so its one line is rewritten.
_FISH = r"""function roost_agent
    if isatty stdin; and isatty stdout; and isatty stderr; and test -z "$ROOST_SESSION" -a -x %python
        set -l roost_id (%roost --start -- $argv)
        switch "$status:$roost_id"
            case 0:
            case '0:*'
                %roost --attach $roost_id
                return
            case '%{unsure}:*'
                return %unsure
            case '%{interrupted}:*'
                return %interrupted
        end
    end
    command $argv
end
for roost_name in %names
    if not functions -q $roost_name
        echo "function $roost_name; roost_agent $roost_name \$argv; end" | source
    else if functions $roost_name | string match -qr "^function .* --description 'alias "
        functions $roost_name |
            string replace -r "^\s+(?:command )?((?:[^\s=]*/)?$roost_name )" ' roost_agent $1' | source
    end
end
set -e roost_name"""


class _Script(Template):
    delimiter = "%"


@dataclass
class Agent:
    """What a provider declares about its command."""

    provider: str
    flags: Flags
    inside_marker: str


def shell_init_command(parser: ArgumentParser) -> Run:
    parser.add_argument("shell", nargs="?", choices=["bash", "zsh", "fish"])
    parser.add_argument("--start", action="store_true", help=SUPPRESS)
    parser.add_argument("--attach", help=SUPPRESS)
    parser.set_defaults(takes_rest=True)
    parser.epilog = 'End ~/.bashrc with `eval "$(roost shell-init bash)"`; for fish, pipe it to `source`.'

    def run(arguments: Namespace) -> int:
        if arguments.start and arguments.rest:
            return _start(arguments.rest[0], arguments.rest[1:])
        if arguments.attach:
            from roost.cli.attach.attachment import attach
            from roost.client import Client

            client = Client.local()
            return attach(client, client.session(arguments.attach), launched=True)
        if not arguments.shell:
            raise Invalid("Name the shell: bash, zsh or fish.")
        print(_script(arguments.shell))
        return 0

    return run


def _script(shell: str) -> str:
    return _Script(_FISH if shell == "fish" else _BASH_OR_ZSH).substitute(
        python=shlex.quote(sys.executable),
        roost=shlex.join([sys.executable, "-E", "-P", "-m", "roost", "shell-init"]),
        names=shlex.join(name for name in _agents() if name.replace("-", "").isalnum()),
        aliases="BASH_ALIASES" if shell == "bash" else "aliases",
        unsure=_MAY_HAVE_STARTED,
        interrupted=_INTERRUPTED,
    )


def _agents() -> dict[str, Agent]:
    """The agents by command. Loading providers would slow each shell, so it is kept until packages change.

    They are kept in a file until packages change, since loading the providers would slow each new shell.
    """
    path = Home.from_environment().path / "shell-agents.json"
    packages = Path(roost.__file__).parents[1]
    installation = f"{roost.__version__} {packages} {packages.stat().st_mtime_ns}"
    with suppress(OSError, KeyError, wire.DecodeError):
        return wire.decode(path.read_bytes(), dict[str, dict[str, Agent]])[installation]
    from roost.providers import registry

    agents = {
        each.info.command: Agent(each.info.name, each.flags, each.inside_marker)
        for each in registry.load().values()
        if each.info.command and each.inside_marker
    }
    with suppress(OSError):
        private_folder(path.parent)
        write_private(path, wire.encode({installation: agents}))
    return agents


def _is_for_hosting(agent: Agent, args: list[str], markers: list[str]) -> bool:
    """Whether a command line starts a conversation that Roost can host.

    What `<(...)` names, and bytes that are no text, cannot be handed to a hosted program.

    What `<(...)` names, and bytes that are no text, cannot be handed to a hosted program.
    """
    return (
        agent.flags.converses(args)
        and not any(map(os.environ.get, markers))
        and not any("/dev/fd/" in word or "/proc/self/" in word for word in args)
        and all(wire.whole_characters(word) == word for word in args)
    )


def _start(command: str, args: list[str]) -> int:
    agents = _agents()
    agent, program = agents.get(os.path.basename(command)), shutil.which(command)
    if not (agent and program and _is_for_hosting(agent, args, [a.inside_marker for a in agents.values()])):
        return 0
    from roost.cli.attach.display import own_size
    from roost.cli.lifecycle import shell_environment
    from roost.cli.output import plain
    from roost.client import Client
    from roost.model.requests import NewSession

    request = NewSession(provider=agent.provider, cwd=os.getcwd(), args=args, env=shell_environment())
    request.program = os.path.abspath(program) if os.sep in command else None
    request.cols, request.rows = own_size(sys.stdin.fileno()) or (request.cols, request.rows)
    request.attach, is_asked = True, False
    try:
        signal.signal(signal.SIGALRM, _give_up)
        signal.alarm(_PATIENCE_SECONDS)
        client = Client.local()
        client.inbox()  # any answer shows that it is not frozen
        signal.alarm(0)
        is_asked = True
        print(client.start(request).id)
    except (RoostError, OSError) as error:
        if is_asked and error.__cause__:  # no answer came, and a second agent would repeat its prompt
            print("roost: The daemon went away. `roost ls` shows whether it started.", file=sys.stderr)
            return _MAY_HAVE_STARTED
        print(f"roost: {plain(str(error))} The agent runs without Roost.", file=sys.stderr)
    return 0


def _give_up(*_: object) -> None:
    raise Unavailable("The daemon does not answer.")
