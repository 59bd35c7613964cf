"""Launching, finding and naming IDEs.

No desktop IDE installs here, so `code` is a script around Chromium, which opens the debug port as Electron
does. Its window is a bare workbench with no chat.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from roost.model.ide import Ide
from roost.providers.ide import catalog
from roost.providers.ide.discovery import Processes
from tests.rig.ide import BROWSER_FLAGS, chromium, free_port, get
from tests.rig.waiting import until

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "darwin", reason="would find the real IDEs in /Applications"),
]

CODE = """#!/bin/sh
echo "$$ $ELECTRON_RUN_AS_NODE$*" >> "$HOME/launches"
for given; do case $given in --remote-debugging-port=*) port=$given;; /*) folder=$given;; esac; done
mkdir "$HOME/running" || exit 0
[ "$port$PORT_FROM_ARGV_JSON" ] || {{ sleep 600; exit; }}
unset TMPDIR  # too long for a socket
"{chromium}" {flags} --user-data-dir="$HOME/.config/Code" \\
  ${{port:-$PORT_FROM_ARGV_JSON}} "{url}/?folder=$folder" &
wait
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("site")).joinpath("index.html").write_text(
        '<p class="monaco-workbench">'
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


class Code:
    def __init__(self, roost, site):
        self.home, self.path = roost.user_home, roost.folder / "bin/code"
        self.path.parent.mkdir(exist_ok=True)
        self.path.write_text(CODE.format(chromium=chromium(), flags=BROWSER_FLAGS, url=f"http://{site}"))
        self.path.chmod(0o755)
        self.env = roost.env | {"PATH": f"{self.path.parent}:{roost.env['PATH']}"}
        (self.home / "launches").write_text("")
        for left_over in ("running", ".config/Code"):
            shutil.rmtree(self.home / left_over, ignore_errors=True)

    @property
    def launches(self):
        return [line.split(" ", 1) for line in (self.home / "launches").read_text().splitlines()]

    def start(self, *arguments, **env):
        process = subprocess.Popen([self.path, *arguments], env=self.env | env, stderr=subprocess.DEVNULL)
        until(lambda: (self.home / "running").exists())
        return process

    def quit(self):
        for pid, _ in self.launches[:1]:
            with suppress(psutil.NoSuchProcess):
                for process in [*psutil.Process(int(pid)).children(recursive=True), psutil.Process(int(pid))]:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()


@pytest.fixture
def roost(shared_roost):
    return shared_roost


@pytest.fixture
def code(roost, site):
    yield (code := Code(roost, site))
    code.quit()
    until(lambda: not ides(roost))


def ides(roost):
    return roost.client.call(list[Ide], "GET", "ides")


def folders(roost):
    return [window.folder for ide in ides(roost) for window in ide.windows]


def test_launch_opens_a_port_once_and_a_restarted_daemon_finds_it(roost, code):
    env = code.env | {"ELECTRON_RUN_AS_NODE": "1"}
    (launched,) = json.loads(roost.cli("ide", "--json", "launch", "vscode", ".", env=env))
    assert launched["connected"] and not launched["added"]
    until(lambda: folders(roost) == [str(roost.work)])
    assert launched["address"] in roost.cli("ide", "launch", "code", "..", env=env)
    port = launched["address"].removeprefix("127.0.0.1:")
    expected = [f"--remote-debugging-port={port} {roost.work}", str(roost.folder)]
    until(lambda: [arguments for _, arguments in code.launches] == expected, lambda: code.launches)
    roost.kill()
    roost.start()
    until(lambda: folders(roost) == [str(roost.work)])


def test_an_ide_that_runs_without_a_port_is_left_running(roost, code):
    running = code.start()
    assert "Save your work and quit it" in roost.refused("ide", "launch", "vscode", env=code.env)
    assert running.poll() is None and len(code.launches) == 1


def test_a_port_file_is_found_and_only_from_the_same_home(roost, code, tmp_path, monkeypatch):
    code.start("/project", PORT_FROM_ARGV_JSON="--remote-debugging-port=0")
    until(lambda: folders(roost) == ["/project"])
    monkeypatch.setenv("HOME", str(tmp_path / "another"))
    assert Processes().ides() == []


def test_an_added_address_is_remembered_until_it_is_removed(roost, code):
    address = f"127.0.0.1:{(port := free_port())}"
    code.start(PORT_FROM_ARGV_JSON=f"--remote-debugging-port={port}")  # where nothing can find it
    until(lambda: any("?folder=" in page["url"] for page in get(f"http://{address}/json/list") or []))
    assert address in roost.cli("ide", "add", f"http://localhost:{port}/")
    code.quit()
    roost.kill()
    (roost.home.path / "providers/vscode/addresses.json").write_text(json.dumps([address]))  # as in format 1
    roost.start()
    until(
        lambda: (
            [(ide.address, ide.added, bool(ide.problem)) for ide in ides(roost)] == [(address, True, True)]
        )
    )
    assert f"Nothing answers at {address}" in roost.run("doctor", "--json", env={"PATH": os.defpath}).stdout
    assert roost.cli("ide", "--json", "remove", address) == "[]"


def test_a_proxy_in_the_environment_is_not_used(roost, code, monkeypatch):
    with socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))
        for name in ("http_proxy", "https_proxy", "ws_proxy", "all_proxy"):
            monkeypatch.setitem(roost.env, name, f"http://127.0.0.1:{dead_end.getsockname()[1]}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delitem(roost.env, name, raising=False)
        roost.kill()
        roost.start()
        code.start(f"--remote-debugging-port={free_port()}", "/project")
        until(lambda: folders(roost) == ["/project"])


def test_each_mistake_names_its_cause(roost, site, tmp_path):
    refused = partial(roost.refused, "ide")
    assert "HOST:PORT" in refused("add", "localhost:99999")
    assert "no debug port" in refused("add", site)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        assert "Nothing answers" in refused("add", str(reserved.getsockname()[1]))
    assert "was not added" in refused("remove", site)
    assert "Use one of: vscode" in refused("launch", "emacs")
    assert "does not exist" in refused("launch", "kiro", "nowhere")
    env = {"PATH": str(tmp_path)}
    assert "no `kiro` on PATH" in refused("launch", "kiro", env=env)
    (tmp_path / "kiro").write_text("#!/bin/sh\necho 'Missing X server' >&2\nexit 3\n")
    (tmp_path / "kiro").chmod(0o755)
    assert "status 3 (Missing X server)" in refused("launch", "kiro", env=env)
    assert ides(roost) == []


@pytest.mark.parametrize(
    ("product", "name"),
    [
        ("codium", "vscodium"),
        ("cursor", "cursor"),
        ("devin-desktop", "windsurf"),
        ("Mozilla/5.0 (Macintosh) Kiro/1.0.2 Chrome/140.0 Electron/38.1", "kiro"),
        ("Mozilla/5.0 (X11; Linux x86_64) HeadlessChrome/156.0", "vscode"),
    ],
)
def test_a_window_is_known_by_its_product(product, name):
    assert catalog.app_of(product).name == name
