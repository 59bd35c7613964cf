import json
import time

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from roost.model.errors import Unauthorized
from roost.server import auth
from roost.store.log import Log
from tests.rig.waiting import PATIENCE
from tests.workspace.device import Device


def open_socket(roost, device, path):
    cookie = "; ".join(f"{name}={value}" for name, value in device.cookies.items())
    url = roost.client.socket_url(path)
    return connect(url, additional_headers={"Cookie": cookie}, proxy=None, open_timeout=PATIENCE)


def test_a_pairing_link_signs_in_one_device_which_stays_signed_in(roost):
    link, _, warning, *_ = roost.cli("pair").splitlines()
    assert "Only this machine" in warning
    assert roost.token not in link
    phone, latecomer = Device(roost), Device(roost)
    opened = phone.get(link)
    assert (opened.status_code, opened.headers["location"]) == (303, "/")
    assert latecomer.get(link).status_code == latecomer.get("sessions").status_code == 401

    roost.kill()
    roost.start()
    [listed] = json.loads(roost.cli("devices", "--json"))
    assert (listed["id"], listed["name"]) == (phone.id, "Safari on iPhone")


async def test_a_pairing_code_expires(tmp_path, monkeypatch):
    log = Log(tmp_path / "db", "machine")
    devices = auth.Auth(log, "token")
    (early, expires_at), (late, _) = devices.new_pairing(), devices.new_pairing()
    assert expires_at <= time.time() + 300
    monkeypatch.setattr(time, "time", lambda: expires_at - 1)
    assert devices.device_of(devices.sign_in(early, ""))
    monkeypatch.setattr(time, "time", lambda: expires_at + 1)
    with pytest.raises(Unauthorized, match="expired"):
        devices.sign_in(late, "")
    log.close()


def test_revoking_a_device_closes_its_sockets_and_no_others(roost):
    session = roost.new("shell", "cat", ready="unknown")
    lost, kept = Device(roost).sign_in(roost.token), Device(roost).sign_in(roost.token)
    terminal = f"sessions/{session}/terminal"
    with (
        open_socket(roost, lost, "events") as events,
        open_socket(roost, lost, terminal) as keys,
        open_socket(roost, kept, terminal) as other,
    ):
        roost.cli("devices", "--revoke", lost.id)
        for socket in (events, keys):
            with pytest.raises(ConnectionClosed, match="signed out"):
                while True:
                    socket.recv(PATIENCE)
        other.send(b"still here\n")
        roost.wait_for_screen(session, "still here")
    assert "no device" in roost.refused("devices", "--revoke", "nothing")

    roost.kill()
    roost.start()
    assert lost.get("sessions").status_code == 401
    with pytest.raises(InvalidStatus, match="401"):
        open_socket(roost, lost, "events")
    assert [device["id"] for device in kept.get("devices").json()] == [kept.id]
