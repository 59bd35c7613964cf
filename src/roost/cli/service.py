"""The command that makes the daemon a service."""

import os
import sys
from argparse import ArgumentParser, Namespace

from roost.cli.commands import Run
from roost.cli.daemon import SERVE_OPTIONS, add_serve_options
from roost.client import launcher
from roost.system import service
from roost.system.files import private_folder
from roost.system.home import Home


def service_command(parser: ArgumentParser) -> Run:
    parser.add_argument(
        "action", choices=["install", "uninstall", "print"], help="`print` shows what `install` would write"
    )
    add_serve_options(parser)

    def run(arguments: Namespace) -> None:
        manager, home = service.for_this_system(), Home.from_environment()
        if arguments.action == "uninstall":
            _uninstall(manager)
        elif arguments.action == "print":
            sys.stdout.buffer.write(_definition(manager, home, arguments))
        else:
            _install(manager, home, _definition(manager, home, arguments))

    return run


def _definition(manager: service.Service, home: Home, arguments: Namespace) -> bytes:
    given = {option: getattr(arguments, option.replace("-", "_")) for option in SERVE_OPTIONS}
    options = [f"--{option}={value}" for option, value in given.items() if value is not None]
    env = {"ROOST_HOME": str(home.path)} | {n: os.environ[n] for n in ("PATH", "LANG") if n in os.environ}
    return manager.definition([*launcher.SERVE, *options], env, home)


def _install(manager: service.Service, home: Home, definition: bytes) -> None:
    private_folder(home.path)
    manager.path.parent.mkdir(parents=True, exist_ok=True)
    manager.path.write_bytes(definition)
    try:
        manager.enable()
    except BaseException:
        manager.path.unlink()
        raise
    launcher.shut_down(home)
    manager.start()
    address = launcher.wait_until_running(home, f"Look at what the service logged: {manager.logs}")
    print(f"Installed {manager.path}. Roost is serving {address.public_url}/\n{manager.advice}")


def _uninstall(manager: service.Service) -> None:
    if manager.path.exists():
        manager.remove()
        print(f"Removed {manager.path}. Agents keep running; `roost` brings them back.")
    else:
        print("No service is installed.")
