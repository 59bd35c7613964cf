"""The webhook, against a real ntfy server."""

import json
import socket
import subprocess

import httpx
import pytest

from roost.model.errors import Unavailable
from roost.model.notification import Notification
from roost.model.requests import WorkspaceEdit
from roost.model.workspace import Settings
from roost.sessions.attention import webhook
from tests.rig.roost import TOOLS
from tests.rig.waiting import until

pytestmark = pytest.mark.slow

NTFY = TOOLS / "ntfy/bin/ntfy"
PASSWORD = "p@ss wörd"
TOKEN = "5f0c1b7e" * 6


class Ntfy:
    """Topics that begin with `open` are everyone's, and the others only the user `me`'s."""

    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.host = f"127.0.0.1:{probe.getsockname()[1]}"
        self.config = folder / "server.yml"
        settings = {
            "listen-http": self.host,
            "auth-file": str(folder / "users.db"),
            "auth-default-access": "deny-all",
            "auth-access": ["*:open*:rw"],
        }
        self.config.write_text(json.dumps(settings))
        self.env = {"HOME": str(folder), "NTFY_CONFIG_FILE": str(self.config), "NTFY_PASSWORD": PASSWORD}

    def run(self, *arguments):
        done = subprocess.run([NTFY, *arguments], env=self.env, capture_output=True, text=True, check=True)
        return done.stdout + done.stderr

    def is_up(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", int(self.host.partition(":")[2]))) == 0

    def messages(self, topic, **options):
        """What a subscriber gets."""
        answer = httpx.get(f"http://{self.host}/{topic}/json?poll=1", trust_env=False, **options)
        return [json.loads(line) for line in answer.raise_for_status().content.splitlines()]


@pytest.fixture(scope="module")
def ntfy(tmp_path_factory):
    ntfy = Ntfy(tmp_path_factory.mktemp("ntfy"))
    with subprocess.Popen([NTFY, "serve"], env=ntfy.env) as server:
        try:
            until(ntfy.is_up)
            yield ntfy
        finally:
            server.kill()


def test_a_long_korean_approval_arrives_as_text_with_no_credential_and_no_button(roost, ntfy):
    settings = Settings(webhook_url=f"http://{ntfy.host}/open-real")
    roost.client.request("PATCH", "workspace", WorkspaceEdit(settings=settings))
    long, short = roost.new("demo", name="로그인 고치기 " * 12), roost.new("demo", name="Deploy")
    roost.client.send(long, f"approve echo {roost.token} {'배포합니다 ' * 2000}")
    until(lambda: ntfy.messages("open-real"))
    roost.client.send(short, "approve API_KEY=sk-12345 make 배포")
    first, second = until(lambda: len(got := ntfy.messages("open-real")) == 2 and got)

    assert first["title"] == f"Needs you: {('로그인 고치기 ' * 12)[:79]}…"
    assert first["message"].startswith("Bash: echo *** 배포합니다 배포합니다") and first["message"].endswith(
        "…"
    )
    assert (first["click"], first["priority"], first["tags"]) == (f"{roost.url}/s/{long}", 4, ["approval"])
    assert second["message"] == "Bash: API_KEY=*** make 배포"
    assert not {"attachment", "actions"} & {*first, *second}


@pytest.mark.parametrize(
    "text",
    [
        "😀" * 300,
        '{"topic": "other", "message": "x"}',
        "=?UTF-8?B?aGk=?=",
        r"printf 'a\nb' {{.x}} **bold** 100%",
        "semi; colon, \"quoted\" 'too'",
        "escape \x1b[31m and bell \x07",
    ],
    ids=["emoji", "json", "encoded-word", "templates", "punctuation", "controls"],
)
async def test_text_and_title_arrive_as_they_are(ntfy, request, text):
    topic, title = f"open-{request.node.callspec.id}", f"Done: {text[:80]}"
    await webhook.send(f"http://{ntfy.host}/{topic}", Notification("id", title, text), "http://x", TOKEN, ())
    [message] = ntfy.messages(topic)
    assert (message["title"], message["message"]) == (title, text)


async def test_a_protected_topic_takes_a_password_or_a_token_and_a_refusal_names_its_cause(ntfy):
    ntfy.run("user", "add", "--role=admin", "me")
    [token] = [word for word in ntfy.run("token", "add", "me").split() if word.startswith("tk_")]

    async def send(address):
        await webhook.send(f"http://{address}", Notification("id", "Roost", "Hello"), "http://x", TOKEN, ())

    await send(f"me:p%40ss%20w%C3%B6rd@{ntfy.host}/mine")
    await send(f":{token}@{ntfy.host}/mine")
    assert len(ntfy.messages("mine", auth=("me", PASSWORD))) == 2
    for stranger in ("", "me:wrong@"):
        with pytest.raises(Unavailable, match="password or token") as refusal:
            await send(f"{stranger}{ntfy.host}/mine")
        assert "wrong" not in str(refusal.value)
    for no_topic in ("", "/", "/open-slash/", "/open-한글"):
        with pytest.raises(Unavailable, match="topic's name"):
            await send(f"{ntfy.host}{no_topic}")


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        (f"roost printed {TOKEN[:20]}…", "roost printed ***…"),
        ("Open https://example.com/?token=AbC-123_x now", "Open https://example.com/?token=*** now"),
        ('PASSWORD="two words and mo…', "PASSWORD=***"),
        ("psql postgres://me:hunter2@db/app", "psql postgres://me:***@db/app"),
        ("Wait… it said 'done'", "Wait… it said 'done'"),
    ],
)
async def test_secrets_are_masked_also_where_the_text_was_cut_off(ntfy, text, sent):
    await webhook.send(
        f"http://{ntfy.host}/open-masks", Notification("id", text, text), "http://x", TOKEN, ()
    )
    message = ntfy.messages("open-masks")[-1]
    assert (message["title"], message["message"]) == (sent, sent)
