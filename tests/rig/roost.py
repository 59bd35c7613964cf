"""A real daemon in a scratch home, with real agents on the scripted model."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from roost.client import Client
from roost.client.transport import route
from roost.model.approval import Answer
from roost.model.requests import NewSession
from roost.system import daemon
from roost.system.home import Home
from roost.terminal.folder import RuntimeFolder
from tests.rig import agent_home, scripted_model
from tests.rig.waiting import PATIENCE, until

CHECKOUT = Path(__file__).parents[2]
TOOLS = CHECKOUT / ".tools"
ROOST = str(Path(sys.executable).with_name("roost"))
_PROGRAMS = ("agents/node_modules/.bin", "more-agents/node_modules/.bin", "vibe/bin", "bin")
if os.environ.get("NEWEST_AGENTS"):
    _PROGRAMS = ("newest/bin", *_PROGRAMS)
PATH = ":".join([*(f"{TOOLS}/{folder}" for folder in _PROGRAMS), str(Path(ROOST).parent), "/usr/bin:/bin"])


class Model:
    """The scripted model, and its log of requests."""

    def __init__(self):
        self.log = []
        self.server = scripted_model.serve(observe=self.log.append)
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    @property
    def requests(self):
        """The bodies of the requests that belong to a conversation."""
        bodies = [record["body"] for record in self.log if "body" in record]
        return [body for body in bodies if not scripted_model.is_side_request(body)]

    @property
    def aborted(self):
        return any(record.get("aborted") for record in self.log)

    def conversation(self):
        """All that the newest request tells the model on the user's side: prompts and tool results."""
        parts = scripted_model.flatten(self.requests[-1])
        return "\n".join(text for kind, text in parts if kind not in ("assistant", "model", "call"))

    def close(self):
        self.server.shutdown()
        self.server.server_close()


class Roost:
    def __init__(self, folder):
        self.folder = folder
        self.user_home, self.work = folder / "home", folder / "work"
        self.work.mkdir(parents=True)
        self.home = Home(folder / "roost")
        self.model = Model()
        self.env = agent_home.prepare(self.user_home, self.work, self.model.url, PATH)
        self.env["ROOST_HOME"] = str(self.home.path)
        self.command = [ROOST]
        self.expects_faults = False
        """Otherwise a traceback in the daemon's log fails the test."""
        self._process = None

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.kill()
        holders = [RuntimeFolder(path) for path in self.home.runtimes.glob("*")]
        for pid in filter(None, (holder.holder_pid() for holder in holders)):
            with suppress(psutil.NoSuchProcess):
                for process in [*psutil.Process(pid).children(recursive=True), psutil.Process(pid)]:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
        for holder in holders:
            holder.remove()
        self.model.close()
        log = self.home.log.read_text() if self.home.log.exists() else ""
        assert self.expects_faults or "Traceback" not in log, log

    def start(self, *options):
        """Start the daemon; a restart gets the same port."""
        port = () if daemon.last_address(self.home) or "--port" in options else ("--port", "0")
        argv = [*self.command, "serve", *port, *options]
        self._process = subprocess.Popen(argv, env=self.env, cwd=self.folder, stdout=subprocess.DEVNULL)
        until(lambda: daemon.running(self.home) or self._process.poll() is not None)
        assert self._process.poll() is None, "the daemon did not start"
        return self

    def kill(self):
        if address := daemon.running(self.home):
            os.kill(address.pid, signal.SIGKILL)
        if self._process:
            self._process.kill()
            self._process.wait()
        until(lambda: not daemon.is_locked(self.home))

    @property
    def url(self):
        return daemon.last_address(self.home).url

    @property
    def token(self):
        return daemon.token(self.home)

    @property
    def client(self):
        return Client(self.url, self.token)

    def run(self, *arguments, input=None, env=None):
        """Run the command line, whatever its outcome."""
        return subprocess.run(
            [*self.command, *arguments],
            env=self.env | (env or {}),
            cwd=self.work,
            input=input or "",
            capture_output=True,
            text=True,
            timeout=PATIENCE * 2,
        )

    def cli(self, *arguments, **options):
        """The output of a command that must succeed."""
        done = self.run(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def refused(self, *arguments, **options):
        """The one line of error of a command that must fail."""
        done = self.run(*arguments, **options)
        assert done.returncode != 0 and len(done.stderr.splitlines()) == 1, done
        return done.stderr.strip()

    def new(self, provider, *args, ready="idle", **fields):
        """Start a session, wait until its state is `ready`, and give its id."""
        fields = {"cwd": str(self.work), "env": self.env, "args": list(args)} | fields
        session = self.client.start(NewSession(provider=provider, **fields)).id
        if ready:
            self.wait(session, ready)
        return session

    def until(self, session, condition):
        """The first true value of `condition()`; a timeout shows the session."""
        return until(condition, lambda: self.describe(session))

    def wait(self, session, wanted):
        """The session, once it has this state (`idle`: with no message on its way) or meets this test."""

        def reached():
            now = self.client.session(session)
            if callable(wanted):
                return wanted(now) and now
            return now.state == wanted and not (wanted == "idle" and now.sending) and now

        return self.until(session, reached)

    def ask(self, session, text):
        """Send a message, wait for its turn to end, and give the session."""
        self.client.send(session, text)
        return self.rest(session)

    def rest(self, session):
        """The session, once it is idle and no message is left."""
        return self.wait(
            session, lambda now: now.state == "idle" and not now.sending and not now.queue_length
        )

    def approval(self, session):
        return self.wait(session, lambda now: now.approvals).approvals[0]

    def answer(self, session, effect, **fields):
        """Wait for an approval, and make its choice that has this effect."""
        approval = self.approval(session)
        choice = next(choice.id for choice in approval.choices if choice.effect == effect)
        self.client.answer(session, approval.id, Answer(choice, **fields))
        return approval

    def items(self, session, kind=None):
        return [item for item in self.client.items(session) if kind in (None, item.kind)]

    def texts(self, session, kind):
        return [item.text for item in self.items(session, kind)]

    def holder_pid(self, session):
        return RuntimeFolder(self.home.runtimes / session).holder_pid()

    def wait_for_screen(self, session, text):
        self.until(session, lambda: text in self.client.screen(session))

    @contextmanager
    def terminal(self, session):
        with self.client.socket(route("sessions", session, "terminal")) as socket:
            yield socket

    def type(self, session, keys):
        """Type as a person at the session's terminal does."""
        with self.terminal(session) as socket:
            socket.send(keys.encode())
            socket.send("{}")  # refused, which shows that the keys before it were taken
            while '"error"' not in (frame := str(socket.recv(PATIENCE))) and '"exit"' not in frame:
                pass

    def describe(self, session):
        client = self.client
        parts = [client.session(session), *client.queue(session), *client.items(session)]
        with suppress(Exception):
            parts.append(client.screen(session))
        return "\n".join(str(part)[:6000] for part in [*parts, self.home.log.read_text()])
