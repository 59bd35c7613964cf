"""Who may use the daemon: whoever has the token, and devices that signed in with it or a pairing code."""

import hashlib
import secrets
import time
from collections import deque
from dataclasses import dataclass, replace
from functools import partial

from roost.model import limits
from roost.model.errors import NotFound, TooMany, Unauthorized
from roost.model.requests import Device
from roost.store.log import Log

PAIRING_SECONDS = 300
_DEVICE = "device"
_SAVE_SEEN_EVERY = 600
_EXPLAIN_SECONDS = 24 * 3600  # how long a spent pairing code is still told from a wrong one
_BROWSERS = {"Edg": "Edge", "Firefox": "Firefox", "Chrome": "Chrome", "CriOS": "Chrome", "Safari": "Safari"}
_SYSTEMS = ("iPhone", "iPad", "Android", "Windows", "Mac", "Linux")


@dataclass
class _Credential:
    device: Device
    digest: str
    """A hash of the secret in the cookie. The secret itself is not stored."""


@dataclass
class _Pairing:
    expires_at: float
    used: bool = False


class Auth:
    """Checks the token and devices' cookies, and signs devices in and out."""

    def __init__(self, log: Log, token: str) -> None:
        self.cookie_name = (
            f"roost_{log.tables.identity.machine}"  # cookies ignore ports, so daemons could clash
        )
        self._log = log
        self._token = _digest(token)
        self._credentials = log.tables.records.all(_DEVICE, _Credential)
        self._pairings: dict[str, _Pairing] = {}
        # Counted apart, so that a stranger on a way in cannot lock the user out at the machine itself.
        self._failures = {
            by_way: deque[float](maxlen=limits.LOGIN_FAILURES_PER_MINUTE) for by_way in (False, True)
        }

    def is_token(self, text: str) -> bool:
        return secrets.compare_digest(_digest(text), self._token)

    def device_of(self, cookie: str) -> Device | None:
        device_id, _, secret = cookie.partition(".")
        known = self._credentials.get(device_id)
        if known is None or not secrets.compare_digest(known.digest, _digest(secret)):
            return None
        self.saw(device_id)
        return known.device

    def saw(self, device_id: str) -> None:
        """Note that a device is here now. That is written down only once in a while."""
        if known := self._credentials.get(device_id):
            earlier, known.device.seen_at = known.device.seen_at, time.time()
            if earlier // _SAVE_SEEN_EVERY != known.device.seen_at // _SAVE_SEEN_EVERY:
                self._log.append(partial(self._log.tables.records.put, _DEVICE, device_id, known))

    def sign_in(self, secret: str, user_agent: str, *, by_way: bool = False) -> str:
        """Exchange the token or a pairing code for a new device's cookie."""
        now, failures = time.time(), self._failures[by_way]
        if len(failures) == failures.maxlen and now - failures[0] < 60:
            raise TooMany("There were too many wrong sign-ins. Wait a minute, then try again.")
        if not self.is_token(secret):
            self._spend_pairing(secret, now, failures)
        device, key = (
            Device(secrets.token_hex(4), _device_name(user_agent), now, now),
            secrets.token_urlsafe(),
        )
        credential = self._credentials[device.id] = _Credential(device, _digest(key))
        self._log.append(partial(self._log.tables.records.put, _DEVICE, device.id, credential))
        return f"{device.id}.{key}"

    def _spend_pairing(self, code: str, now: float, failures: deque[float]) -> None:
        pairing = self._pairings.get(_digest(code))
        if pairing is None:
            failures.append(now)
            raise Unauthorized("That token or link is wrong, used or expired. Run `roost` for a new link.")
        if pairing.used:
            raise Unauthorized("That pairing link was used already, and works only once. Make a new one.")
        if pairing.expires_at < now:
            raise Unauthorized("That pairing link has expired: it lasts five minutes. Make a new one.")
        pairing.used = True

    def new_pairing(self) -> tuple[str, float]:
        """A code that works once, and when it expires."""
        code, now = secrets.token_urlsafe(18), time.time()
        self._pairings = {
            digest: known
            for digest, known in self._pairings.items()
            if known.expires_at + _EXPLAIN_SECONDS > now
        }
        self._pairings[_digest(code)] = _Pairing(now + PAIRING_SECONDS)
        return code, now + PAIRING_SECONDS

    def devices(self, current: str | None) -> list[Device]:
        return [replace(known.device, current=key == current) for key, known in self._credentials.items()]

    def revoke(self, device_id: str) -> None:
        if device_id not in self._credentials:
            raise NotFound(f"There is no device {device_id!r}. `roost devices` lists them.")
        self._log.commit(partial(self._log.tables.records.remove_key, device_id), durable=True)
        del self._credentials[device_id]


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _device_name(user_agent: str) -> str:
    browser = next((name for mark, name in _BROWSERS.items() if mark in user_agent), "Browser")
    system = next((name for name in _SYSTEMS if name in user_agent), None)
    return f"{browser} on {system}" if system else browser
