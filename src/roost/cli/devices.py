"""Commands that let a phone in, and pair and revoke devices."""

import os
import sys
import textwrap
from argparse import ArgumentParser, Namespace
from typing import get_args

from roost.cli import inside
from roost.cli.commands import Run, add_json
from roost.cli.output import age, plain, print_json, print_table
from roost.client import Client
from roost.client.transport import route
from roost.model.errors import Forbidden
from roost.model.requests import Device
from roost.model.ways import Pairing, Via, WayChoice, WayIn, WayOffer, Ways
from roost.system import daemon, way
from roost.system.home import Home


def pair_command(parser: ArgumentParser) -> Run:
    parser.add_argument(
        "--via",
        choices=get_args(Via),
        help="open this way in for phones, and remember it; none closes it. "
        "With cloudflared, Cloudflare can read all the traffic",
    )
    add_json(parser)
    inside.add_override(parser)

    def run(arguments: Namespace) -> None:
        home, via = Home.from_environment(), arguments.via
        is_hosted = bool(os.environ.get("ROOST_SESSION"))
        if via and is_hosted:
            raise Forbidden("A session that Roost hosts may not change the way in. Do this outside it.")
        inside.refuse_inside(arguments, "sign in a device")
        if via == "none" and not daemon.is_locked(home):
            way.forget(home)  # or the daemon would open it once more as it starts
        client, offers = Client.local(home), []
        if via is None:
            ways = client.call(Ways, "GET", "ways")
            offers = [] if ways.chosen.url or ways.other_url else ways.offers
            may_ask = sys.stdin.isatty() and sys.stdout.isatty() and not (arguments.json or is_hosted)
            if may_ask and any(offer.obstacle is None for offer in offers):
                via, offers = _ask(ways), []
        if via:
            client.call(WayIn, "POST", "ways", WayChoice(via))
        pairing = client.call(Pairing, "POST", "pairings")
        if arguments.json:
            print_json(pairing)
        elif via == "none":
            print("The way in is closed.")
            if pairing.reachable:
                print(f"By its --public-url or --host, Roost is still at {pairing.url.partition('?')[0]}")
        else:
            _show(pairing, offers)

    return run


def _ask(ways: Ways) -> Via | None:
    """The way that the user picks, if any."""
    _tell_problem(ways.chosen)
    print("How should the phone reach this machine? Whoever signs in can run commands as you.\n")
    usable = [offer for offer in ways.offers if offer.obstacle is None]
    for offer in ways.offers:
        _print_offer(f"{usable.index(offer) + 1}. " if offer in usable else "   ", offer)
    answers = {key: offer.via for at, offer in enumerate(usable, 1) for key in (str(at), offer.via)}
    while True:
        print("\nType a number, or press Enter to open nothing: ", end="", flush=True)
        answer = sys.stdin.readline().strip().lower()
        if not answer or answer in answers:
            return answers.get(answer)


def _print_offer(prefix: str, offer: WayOffer) -> None:
    heading = f"  {prefix}{offer.via:<13}"
    text = plain(f"Not available. {offer.obstacle}" if offer.obstacle else offer.text)
    print(textwrap.fill(text, 80, initial_indent=heading, subsequent_indent=" " * len(heading)))


def _tell_problem(chosen: WayIn) -> None:
    if chosen.problem:
        print(plain(f"The way in via {chosen.via} does not work now. {chosen.problem}"))


def _show(pairing: Pairing, offers: list[WayOffer]) -> None:
    if pairing.reachable:
        import segno

        segno.make(pairing.url).terminal(compact=True)
    print(f"{pairing.url}\nThis link signs in one device, within five minutes.")
    _tell_problem(pairing.way)
    if pairing.way.fingerprint:
        print(f"SHA-256 fingerprint: {pairing.way.fingerprint}")
    if pairing.way.url:
        print("", *pairing.way.notes, "It stays open until `roost pair --via none`.", sep="\n")
    if not pairing.reachable:
        print("Only this machine can open it. For a phone, run `roost pair` with --via, or use --public-url.")
        for offer in offers:
            _print_offer("--via ", offer)


def devices_command(parser: ArgumentParser) -> Run:
    parser.add_argument("--revoke", metavar="DEVICE", help="sign this device out")
    add_json(parser)

    def run(arguments: Namespace) -> None:
        client = Client.local()
        if arguments.revoke is not None:
            client.request("DELETE", route("devices", arguments.revoke))
        devices = client.call(list[Device], "GET", "devices")
        if arguments.json:
            return print_json(devices)
        rows = [
            (d.id, d.name, f"{age(d.created_at)} ago", "now" if d.connected else f"{age(d.seen_at)} ago")
            for d in devices
        ]
        return print_table(("ID", "DEVICE", "ADDED", "SEEN"), rows, "No device is signed in.")

    return run
