"""Commands about the daemon itself."""

import gc
import os
import sys
from argparse import ArgumentParser, Namespace

from roost.cli import inside
from roost.cli.commands import Run, add_json
from roost.cli.output import plain, print_json
from roost.client import launcher
from roost.system import daemon, way
from roost.system.home import Home

SERVE_OPTIONS = ("host", "port", "base-path", "public-url")


def open_command(parser: ArgumentParser) -> Run:
    parser.add_argument("--no-browser", action="store_true", help="only print the link")
    inside.add_override(parser)

    def run(arguments: Namespace) -> None:
        home = Home.from_environment()
        address = launcher.ensure_running(home)
        if inside.is_guarded(arguments):
            print(f"{address.public_url}/")
            return
        print(f"{address.public_url}/?token={daemon.token(home)}", flush=True)
        if not arguments.no_browser:
            _open_browser(home, address)

    return run


def _open_browser(home: Home, address: daemon.Address) -> None:
    # Without a display `webbrowser` would start a text browser in this terminal.
    if sys.platform == "darwin" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}:
        import webbrowser

        from roost.client import Client
        from roost.model.ways import Pairing

        # Other users can read a command line, so the browser gets a code that works once.
        query = Client.local(home).call(Pairing, "POST", "pairings").url.partition("?")[2]
        webbrowser.open(f"{address.url}/?{query}")


def add_serve_options(parser: ArgumentParser) -> None:
    env = os.environ.get
    parser.add_argument("--host", default=env("ROOST_HOST", "127.0.0.1"), help="the address to listen on")
    parser.add_argument("--port", type=int, default=env("ROOST_PORT"), help="default: the last one, or 7667")
    parser.add_argument("--base-path", default=env("ROOST_BASE_PATH"), help="serve under this path")
    parser.add_argument(
        "--public-url", default=env("ROOST_PUBLIC_URL"), help="the address of a proxy in front"
    )


def serve_command(parser: ArgumentParser) -> Run:
    add_serve_options(parser)

    def run(arguments: Namespace) -> None:
        gc.disable()  # as in `main`
        from roost.server.serve import serve

        gc.freeze()
        gc.enable()
        serve(
            Home.from_environment(), arguments.host, arguments.port, arguments.base_path, arguments.public_url
        )

    return run


def status_command(parser: ArgumentParser) -> Run:
    add_json(parser)

    def run(arguments: Namespace) -> None:
        home = Home.from_environment()
        address, chosen = daemon.running(home), way.read(home)
        if arguments.json:
            own = {"running": bool(address), "pid": address and address.pid, "url": address and address.url}
            phones = {"via": chosen.via, "via_url": chosen.url, "via_problem": chosen.problem}
            return print_json(
                own if chosen.via == "none" else own | phones | {"fingerprint": chosen.fingerprint}
            )
        print(f"Running at {address.url} (pid {address.pid})" if address else "Not running")
        if chosen.via != "none":
            closed = "not open" if chosen.problem else "opening" if address else "opens when Roost starts"
            print(f"Phones, via {chosen.via}: {chosen.url or closed}")
            for line in (chosen.problem, chosen.fingerprint and f"SHA-256 fingerprint: {chosen.fingerprint}"):
                if line:
                    print(plain(line))
        return None

    return run


def token_command(parser: ArgumentParser) -> Run:
    inside.add_override(parser)

    def run(arguments: Namespace) -> None:
        inside.refuse_inside(arguments, "print the token")
        print(daemon.token(Home.from_environment()))

    return run


def shutdown_command(parser: ArgumentParser) -> Run:
    def run(arguments: Namespace) -> None:
        stopped = launcher.shut_down(Home.from_environment())
        print("Stopped. Agents keep running; `roost` brings them back." if stopped else "Not running")

    return run
