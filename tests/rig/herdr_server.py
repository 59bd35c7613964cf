"""A stand-in for a Herdr 0.8.2 server. It shares no code with `roost.herdr`, so that it can judge it.

Like Herdr it answers ok to reports that it ignores: assert on `pane()`, and on `requests()` only for
what Herdr discards. It leaves out screen detection, metadata tokens and TTLs, and agents' aliases.

    with HerdrServer() as herdr:
        start_something(env=herdr.env())
        herdr.wait_for_pane(agent_status="working")
"""

import contextlib
import json
import re
import shutil
import socket
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path

PANE = "w1:p1"
FULL_LIFECYCLE = {"pi", "omp", "mastracode", "opencode", "kilo", "kimi"}
STATE_DISCARDED = {
    "claude",
    "codex",
    "copilot",
    "devin",
    "droid",
    "qodercli",
    "qwen",
    "cursor",
    "grok",
    "hermes",
}
BUILT_IN = {(f"herdr:{name}", name) for name in FULL_LIFECYCLE | STATE_DISCARDED} | {
    ("herdr:antigravity_cli", "agy")
}
KNOWN = {name for _, name in BUILT_IN} | {"gemini", "cline", "kiro", "amp", "maki"}
REQUIRED = {
    "ping": "",
    "pane.report_agent": "pane_id source agent state",
    "pane.report_agent_session": "pane_id source agent",
    "pane.release_agent": "pane_id source agent",
    "pane.report_metadata": "pane_id source",
    "pane.get": "pane_id",
    "pane.read": "pane_id source",
    "pane.send_input": "pane_id",
    "agent.list": "",
    "agent.get": "target",
    "agent.read": "target source",
    "agent.prompt": "target text",
    "events.subscribe": "",
}
SHOWN = ("title", "display_agent", "state_labels")


class Refusal(Exception):
    """Carries Herdr's error code."""


@dataclass
class Pane:
    """A test sets the first five through `set_pane`; reports and input fill the rest."""

    detected: str | None = None  # the known agent in the foreground
    status: str = "unknown"  # what its screen says
    session: dict | None = None  # {"source", "agent", "kind": "id" or "path", "value"}
    screen: str = ""
    cwd: str = "/"
    holder: dict | None = None  # the state report in force
    seqs: dict = field(default_factory=dict)
    metadata: dict = field(default_factory=dict)
    metadata_seqs: dict = field(default_factory=dict)
    typed: list = field(default_factory=list)  # (text, keys)

    def accept(self, params):
        source, seq = params["source"], params.get("seq")
        if source in self.seqs and (seq is None or seq <= self.seqs[source]):
            return False
        if seq is not None:
            self.seqs[source] = seq
        return True

    def report(self, params):
        agent = params["agent"]
        if (params["source"], agent) in BUILT_IN:
            if agent not in FULL_LIFECYCLE:
                return self.report_session(params)
            if self.detected != agent:
                return None
        elif self.session or (agent in KNOWN and self.detected not in (None, agent)):
            return None
        if self.accept(params):
            self.holder = params
            self.session = _session(params) or self.session
        return None

    def report_session(self, params):
        if (session := _session(params)) and self.accept(params):
            self.session = session

    def release(self, params):
        pair = (params["source"], params["agent"])
        held = self.holder and (self.holder["source"], self.holder["agent"]) == pair
        if held and pair not in BUILT_IN and self.accept(params):
            self.holder = None

    def report_metadata(self, params):
        source, seq = params["source"], params.get("seq")
        if not re.fullmatch(r"[\w:.-]{1,80}", source, re.ASCII):
            raise Refusal("invalid_metadata_source")
        labels = params.get("state_labels", {})
        if not set(labels) <= {"idle", "working", "blocked", "done", "unknown"}:
            raise Refusal("invalid_state_label")
        given = {key: _tidy(params.get(key)) for key in ("title", "display_agent")}
        given["state_labels"] = {status: _tidy(text) for status, text in labels.items() if _tidy(text)}
        given = {key: value for key, value in given.items() if value}
        cleared = [key for key in SHOWN if params.get(f"clear_{key}")]
        if any(params.get(key) not in (None, {}) for key in cleared) or not (given or cleared):
            raise Refusal("invalid_metadata_request")
        if seq is not None:
            if seq <= self.metadata_seqs.get(source, -1):
                return
            self.metadata_seqs[source] = seq
        old = self.metadata.pop(source, {}) if given else self.metadata.get(source, {})  # newest text last
        entry = {key: value for key, value in old.items() if cleared and key not in cleared}
        if "state_labels" in given:
            given["state_labels"] = entry.get("state_labels", {}) | given["state_labels"]
        guards = {key: params[key] for key in ("agent", "applies_to_source") if params.get(key)}
        self.metadata[source] = entry | given | guards

    def record(self, pane_id):
        holder = self.holder or {}
        agent = holder.get("agent", self.detected)
        record = {
            "pane_id": pane_id,
            "terminal_id": f"term_{pane_id}",
            "workspace_id": "w1",
            "tab_id": "w1:t1",
        }
        record |= {"focused": False, "revision": 0, "cwd": self.cwd, "agent": agent}
        record |= {"agent_status": holder.get("state", self.status), "agent_session": self.session}
        for entry in self.metadata.values():
            source = holder.get("source")
            if entry.get("agent", agent) == agent and entry.get("applies_to_source", source) == source:
                labels = (record.get("state_labels") or {}) | entry.get("state_labels", {})
                record |= {key: entry[key] for key in SHOWN if key in entry}
                record["state_labels"] = labels or None
        return {key: value for key, value in record.items() if value is not None}


def _session(params):
    source, agent = params["source"], params["agent"]
    for kind in ("path", "id") if agent in ("pi", "omp") else ("id",):
        if (source, agent) in BUILT_IN and (value := params.get(f"agent_session_{kind}")):
            return {"source": source, "agent": agent, "kind": kind, "value": value}
    return None


def _tidy(text):
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "", (text or "").strip())[:80].strip()


def _parse(line):
    try:
        request = json.loads(line)
        json.dumps(request, ensure_ascii=False).encode()  # Herdr refuses lone surrogates
        params = request["params"]
        seq = params.get("seq")
        texts = [request["id"], *(params[name] for name in REQUIRED[request["method"]].split())]
        if (
            all(isinstance(text, str) for text in texts)
            and (seq is None or (type(seq) is int and 0 <= seq < 2**64))
            and params.get("state", "idle") in ("idle", "working", "blocked", "unknown")
        ):
            return request
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    return None


class HerdrServer:
    """Serves from the moment it is made, with one empty pane, `PANE`."""

    def __init__(self, socket_path=None):
        # Not pytest's tmp_path: a socket's path is limited to about 100 bytes.
        self._folder = tempfile.mkdtemp(prefix="herdr", dir="/tmp")
        self.socket_path = Path(socket_path or Path(self._folder, "herdr.sock"))
        self.panes = {PANE: Pane()}
        self.log = []  # every well-formed request, in the order of arrival
        self.refused = []  # (line, error code)
        self.intercept = None  # f(request), before it is applied: may wait, or return bytes to answer instead
        self.on_input = None  # f(pane_id, text, keys), after a prompt or input
        self._changed = threading.Condition()
        self._subscribers = {}
        self._connections = set()
        self._closed = False
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(str(self.socket_path))
        self._listener.listen(128)
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def close(self):
        if self._closed:
            return
        self._closed = True
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as waker:
            waker.connect(str(self.socket_path))
            self._thread.join()
        self._listener.close()
        for connection in list(self._connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.socket_path.unlink(missing_ok=True)
        shutil.rmtree(self._folder)

    def env(self, pane_id=PANE):
        return {"HERDR_ENV": "1", "HERDR_SOCKET_PATH": str(self.socket_path), "HERDR_PANE_ID": pane_id}

    def pane(self, pane_id=PANE):
        """What `pane.get` gives, plus the `message` that Herdr stores and never shows."""
        with self._changed:
            pane = self.panes[pane_id]
            absent = dict.fromkeys(("agent", "agent_session", *SHOWN))
            return absent | pane.record(pane_id) | {"message": (pane.holder or {}).get("message")}

    def requests(self, method):
        return [request["params"] for request in list(self.log) if request["method"] == method]

    def wait_for(self, condition, timeout=60):
        with self._changed:
            assert self._changed.wait_for(condition, timeout), f"timed out; {self.panes}; {self.log[-5:]}"

    def wait_for_pane(self, pane_id=PANE, **expected):
        self.wait_for(lambda: all(self.pane(pane_id)[key] == value for key, value in expected.items()))

    def set_pane(self, pane_id=PANE, **fields):
        """Make a pane or change one, and tell subscribers."""
        with self._changed:
            if pane_id not in self.panes:
                self.panes[pane_id] = Pane()
                self._emit("pane.created", pane_id, {"pane": self.panes[pane_id].record(pane_id)})
            with self._watching(pane_id) as pane:
                for name, value in fields.items():
                    getattr(pane, name)  # a misspelt field is an error
                    setattr(pane, name, value)

    def close_pane(self, pane_id):
        with self._changed:
            del self.panes[pane_id]
            self._emit("pane.closed", pane_id, {"pane_id": pane_id, "workspace_id": "w1"})

    def _accept(self):
        with contextlib.suppress(OSError):
            while not self._closed:
                connection, _ = self._listener.accept()
                self._connections.add(connection)
                threading.Thread(target=self._serve, args=(connection,), daemon=True).start()

    def _serve(self, connection):
        with contextlib.suppress(OSError), connection, connection.makefile("rb") as stream:
            line = stream.readline(2**20 + 1)
            if line.endswith(b"\n") and line.strip():
                self._answer(connection, line)
                if connection in self._subscribers:
                    stream.read()
        with self._changed:
            self._subscribers.pop(connection, None)
            self._connections.discard(connection)

    def _answer(self, connection, line):
        if request := _parse(line):
            with self._changed:
                self.log.append(request)
                self._changed.notify_all()
            if self.intercept and (instead := self.intercept(request)) is not None:
                connection.sendall(instead)
                return
        with self._changed:
            try:
                if not request:
                    raise Refusal("invalid_request")
                reply = {"result": self._call(connection, request["method"], dict(request["params"]))}
            except Refusal as refusal:
                self.refused.append((line, str(refusal)))
                reply = {"error": {"code": str(refusal), "message": str(refusal).replace("_", " ")}}
            self._changed.notify_all()
            connection.sendall(json.dumps({"id": request["id"] if request else "", **reply}).encode() + b"\n")

    def _call(self, connection, method, params):
        if method == "ping":
            return {"type": "pong", "version": "0.8.2", "protocol": 20}
        if method == "agent.list":
            records = [pane.record(pane_id) for pane_id, pane in self.panes.items()]
            return {"type": "agent_list", "agents": [record for record in records if "agent" in record]}
        if method == "events.subscribe":
            wanted = {(each["type"], each.get("pane_id")) for each in params["subscriptions"]}
            if any(pane_id and pane_id not in self.panes for _, pane_id in wanted):
                raise Refusal("pane_not_found")
            self._subscribers[connection] = wanted
            return {"type": "subscription_started"}
        noun, verb = method.split(".")
        pane_id = params["target" if noun == "agent" else "pane_id"]
        if pane_id not in self.panes or (noun == "agent" and not self.pane(pane_id)["agent"]):
            raise Refusal(f"{noun}_not_found")
        with self._watching(pane_id) as pane:
            record = pane.record(pane_id)
            if verb == "get":
                return {"type": f"{noun}_info", noun: record}
            if verb == "read":
                text = "".join(pane.screen.splitlines(keepends=True)[-(params.get("lines") or 0) :])
                read = {key: record[key] for key in ("pane_id", "workspace_id", "tab_id", "revision")}
                read |= {"source": params["source"], "format": params.get("format", "text")}
                return {"type": "pane_read", "read": read | {"text": text, "truncated": text != pane.screen}}
            if verb == "prompt":
                if not params["text"]:
                    raise Refusal("empty_agent_prompt")
                if record["agent_status"] == "blocked":
                    raise Refusal("agent_blocked")
                if record["agent"] != pane.detected:
                    raise Refusal("agent_not_ready")
                self._type(pane_id, params["text"], ["enter"])
                return {"type": "agent_prompted", "agent": record}
            if verb == "send_input":
                self._type(pane_id, params.get("text", ""), params.get("keys", []))
                return {"type": "ok"}
            if params.get("agent") is not None:
                params["agent"] = params["agent"].strip()
                if not params["agent"]:
                    raise Refusal("invalid_agent")
            {
                "report_agent": pane.report,
                "report_agent_session": pane.report_session,
                "release_agent": pane.release,
                "report_metadata": pane.report_metadata,
            }[verb](params)
            return {"type": "ok"}

    def _type(self, pane_id, text, keys):
        self.panes[pane_id].typed.append((text, keys))
        if self.on_input:
            self.on_input(pane_id, text, keys)

    @contextlib.contextmanager
    def _watching(self, pane_id):
        before = self.pane(pane_id)
        yield self.panes[pane_id]
        after = self.pane(pane_id)
        data = {key: after[key] for key in ("pane_id", "workspace_id", "agent")}
        if before["agent"] != after["agent"]:
            self._emit("pane.agent_detected", pane_id, data)
        if any(before[key] != after[key] for key in ("agent_status", *SHOWN)):
            self._emit("pane.agent_status_changed", pane_id, data | {"agent_status": after["agent_status"]})
        self._changed.notify_all()

    def _emit(self, kind, pane_id, data):
        if kind == "pane.agent_status_changed":
            key, event = (kind, pane_id), {"event": kind, "data": data}
        else:
            name = kind.replace(".", "_")
            key, event = (kind, None), {"event": name, "data": {"type": name, **data}}
        for connection, wanted in self._subscribers.items():
            if key in wanted:
                with contextlib.suppress(OSError):
                    connection.sendall(json.dumps(event).encode() + b"\n")
