"""Every route and socket refuses a missing token, a foreign Origin and a foreign Host."""

import http.client
import json
import re
import stat
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from roost.model import limits
from roost.server.app import ROUTERS

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
ROUTES = [
    *(
        (method, route.path.removeprefix("/api/v1"))
        for r in ROUTERS
        for route in r.routes
        for method in getattr(route, "methods", ["WS"])
    ),
    ("GET", "/openapi.json"),
]


def fetch(roost, method, path, headers=(), body=None):
    headers = dict(headers) | (UPGRADE if method == "WS" else {})
    with closing(http.client.HTTPConnection(urlsplit(roost.url).netloc, timeout=60)) as connection:
        connection.request("GET" if method == "WS" else method, path, body, headers)
        response = connection.getresponse()
        response.body = b"" if response.status == 101 else response.read()
        return response


def api(path):
    return "/api/v1" + re.sub(r"\{[^}]*\}", "nothing", path)


def cookie_of(roost):
    return fetch(roost, "GET", f"/?token={roost.token}").headers["set-cookie"]


def test_the_walk_finds_routes_and_sockets():
    assert {("WS", "/events"), ("WS", "/sessions/{id}/terminal"), ("GET", "/sessions")} <= set(ROUTES)


@pytest.mark.parametrize(
    "headers", [{}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer "}, {"Cookie": "roost=a.b"}]
)
def test_no_route_but_the_login_works_without_a_credential(shared_roost, headers):
    answers = {route: fetch(shared_roost, route[0], api(route[1]), headers).status for route in ROUTES}
    assert [route for route, status in answers.items() if status != 401] == [("POST", "/login")]


@pytest.mark.parametrize(
    "foreign",
    [
        {"Origin": "https://foreign.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "foreign.example"},
        {"Host": "localhost.foreign.example", "Origin": "http://localhost.foreign.example"},
    ],
)
def test_no_route_serves_a_foreign_origin_or_host_even_with_a_credential(shared_roost, foreign):
    headers = shared_roost.client.headers | foreign
    paths = [(method, api(path)) for method, path in ROUTES] + [("GET", "/"), ("GET", "/icon.svg")]
    assert {fetch(shared_roost, method, path, headers).status for method, path in paths} == {403}


def test_the_token_opens_no_socket_from_a_query(shared_roost):
    assert fetch(shared_roost, "WS", f"/api/v1/events?token={shared_roost.token}").status == 401
    assert fetch(shared_roost, "WS", "/api/v1/events", shared_roost.client.headers).status == 101


def test_the_link_becomes_a_cookie_that_holds_no_token(shared_roost):
    response = fetch(shared_roost, "GET", f"/inbox?token={shared_roost.token}")
    cookie = response.headers["set-cookie"]
    assert (response.status, response.headers["location"]) == (303, "/inbox")
    assert "HttpOnly" in cookie and shared_roost.token not in cookie
    signed_in = {"Cookie": cookie.partition(";")[0], "Origin": shared_roost.url}
    assert fetch(shared_roost, "GET", "/api/v1/sessions", signed_in).status == 200
    assert fetch(shared_roost, "WS", "/api/v1/events", signed_in).status == 101


def test_the_link_leads_to_no_other_site(shared_roost):
    for path in ("//foreign.example/", "/%2Fforeign.example", "/%5Cforeign.example"):
        onward = fetch(shared_roost, "GET", f"{path}?token={shared_roost.token}").headers["location"]
        assert re.fullmatch(r"/[^/\\].*", onward)


def test_pages_have_a_strict_policy_and_no_file_outside_the_dashboard_is_served(shared_roost):
    page = fetch(shared_roost, "GET", "/")
    assert page.status == 401 and "default-src 'self'" in page.headers["content-security-policy"]
    for path in ("/../__init__.py", "/%2e%2e/__init__.py", "/assets/..%2f..%2f__init__.py", "/%00"):
        response = fetch(shared_roost, "GET", path, shared_roost.client.headers)
        assert response.status < 500 and b"__version__" not in response.body


def test_wrong_sign_ins_are_limited_and_signed_in_devices_go_on(roost):
    cookie = {"Cookie": cookie_of(roost).partition(";")[0]}
    json_body = {"Content-Type": "application/json"}
    tries = limits.LOGIN_FAILURES_PER_MINUTE + 1
    answers = [fetch(roost, "POST", "/api/v1/login", json_body, '{"token": "x"}') for _ in range(tries)]
    assert [answer.status for answer in answers] == [401] * (tries - 1) + [429]
    assert "Wait a minute" in json.loads(answers[-1].body)["error"]
    assert fetch(roost, "GET", "/api/v1/sessions", cookie).status == 200


def test_files_are_private_and_hold_no_value_of_the_environment(roost):
    session = roost.new("demo", env=roost.env | {"SECRET_KEY": "not-for-the-disk"})
    roost.ask(session, "say hello")
    assert stat.S_IMODE(roost.home.path.stat().st_mode) == 0o700
    for path in (roost.home.token, roost.home.database, roost.home.log):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
    files = [path for path in roost.home.path.rglob("*") if path.is_file()]
    assert not [path for path in files if b"not-for-the-disk" in path.read_bytes()]


def test_an_agent_gets_no_token_and_no_marker_of_a_parent(shared_roost):
    parent = {"CLAUDECODE": "1", "TMUX_PANE": "%1", "HERDR_PANE_ID": "outer", "KEPT": "yes"}
    script = "env > seen.tmp; mv seen.tmp seen"
    shared_roost.new("shell", "sh", "-c", script, env=shared_roost.env | parent, ready="ended")
    seen = (shared_roost.work / "seen").read_text()
    assert "KEPT=yes" in seen and "ROOST_SESSION=" in seen
    assert not [word for word in (shared_roost.token, "CLAUDECODE", "TMUX_PANE", "=outer") if word in seen]


def test_inside_a_session_the_token_and_approvals_are_refused(shared_roost):
    inside = {"ROOST_SESSION": "any"}
    for command in (["token"], ["approve", "any"], ["deny", "any"], ["answer", "any", "yes"], ["pair"]):
        assert "may not" in shared_roost.refused(*command, env=inside)
    assert shared_roost.token not in shared_roost.cli("--no-browser", env=inside)
    assert shared_roost.cli("token", "--allow-inside", env=inside) == shared_roost.token
