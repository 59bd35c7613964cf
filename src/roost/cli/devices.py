"""Commands that pair and revoke devices."""

from argparse import ArgumentParser, Namespace

from roost.cli import inside
from roost.cli.commands import Run, add_json
from roost.cli.output import age, print_json, print_table
from roost.client import Client
from roost.client.transport import route
from roost.model.requests import Device, Pairing


def pair_command(parser: ArgumentParser) -> Run:
    add_json(parser)
    inside.add_override(parser)

    def run(arguments: Namespace) -> None:
        import segno

        inside.refuse_inside(arguments, "sign in a device")
        pairing = Client.local().call(Pairing, "POST", "pairings")
        if arguments.json:
            return print_json(pairing)
        segno.make(pairing.url).terminal(compact=True)
        print(f"{pairing.url}\nThis link signs in one device, within five minutes.")
        if not pairing.reachable:
            print("Only this machine can open it. For a phone, serve with --public-url; see docs/phone.md.")
        return None

    return run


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
