import httpx

from tests.rig.waiting import PATIENCE

IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 Safari/604.1"


class Device(httpx.Client):
    """What a browser is to the API: a jar of cookies."""

    def __init__(self, roost):
        limits = httpx.Limits(max_keepalive_connections=0)
        options = {"timeout": PATIENCE, "trust_env": False, "verify": False, "limits": limits}
        super().__init__(base_url=f"{roost.url}/api/v1/", headers={"User-Agent": IPHONE}, **options)

    def sign_in(self, secret):
        assert self.post("login", json={"token": secret}).status_code == 204
        return self

    @property
    def id(self):
        return next(device["id"] for device in self.get("devices").json() if device["current"])
