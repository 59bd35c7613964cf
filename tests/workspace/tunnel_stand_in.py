"""Stands in for `tailscale` or `cloudflared`, whichever name it is copied to. It forwards nothing.

It prints what the real programs print: Tailscale 1.102.5 against its test control server, and cloudflared as
its published logs show. Files beside the copy steer it, and it leaves its command line in `NAME.ran`.
"""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

NAME = "desk.tail1234.ts.net"
PUBLIC = "https://calm-green-river-stone.trycloudflare.com"


def given(name, default):
    path = Path(sys.argv[0]).with_name(name)
    return path.read_text() if path.exists() else default


def entries():
    """The user's, and that of a `serve` that still runs."""
    config = json.loads(given("entries", "{}"))
    with suppress(KeyError, OSError):
        ran = json.loads(given("tailscale.ran", "{}"))
        if Path(f"/proc/{ran['pid']}/cmdline").read_bytes():
            port = ran["argv"][1].removeprefix("--https=")
            config.setdefault("Foreground", {})["own"] = {"TCP": {port: {"HTTPS": True}}}
    return config


def forward(said):
    if failure := given("failure", ""):
        sys.exit(failure)
    ran = {"pid": os.getpid(), "argv": sys.argv[1:], "env": dict(os.environ)}
    Path(f"{sys.argv[0]}.new").write_text(json.dumps(ran))
    os.replace(f"{sys.argv[0]}.new", f"{sys.argv[0]}.ran")
    print(said, flush=True)
    time.sleep(3600)


if __name__ == "__main__":
    match Path(sys.argv[0]).name, *sys.argv[1:]:
        case "tailscale", "status", "--json":
            running = {"BackendState": "Running", "Self": {"DNSName": f"{NAME}."}, "CertDomains": [NAME]}
            print(json.dumps(running | json.loads(given("status", "{}"))))
        case "tailscale", "serve", "status", "--json":
            print(json.dumps(entries()))
        case "tailscale", "serve", flag, target if flag.startswith("--https="):
            origin = f"https://{NAME}:{flag.removeprefix('--https=')}".removesuffix(":443")
            forward(
                f"Available within your tailnet:\n\n{origin}/\n|-- proxy {target}\n\nPress Ctrl+C to exit."
            )
        case "cloudflared", "tunnel", *_:
            forward(
                "2026-01-01T00:00:00Z INF Requesting new quick Tunnel on trycloudflare.com...\n"
                f"2026-01-01T00:00:01Z INF |  {PUBLIC}  |\n"
                "2026-01-01T00:00:02Z INF Registered tunnel connection connIndex=0 protocol=quic"
            )
        case _:
            sys.exit(f"Roost must not run {sys.argv}")
