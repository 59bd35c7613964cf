"""A local stand-in for ntfy and for a push service, and the browser's half of Web Push (RFC 8291)."""

import hmac
import json
import os
import queue
import threading
from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import dataclass
from email.header import decode_header, make_header
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from tests.rig.waiting import PATIENCE


@dataclass
class Posted:
    path: str
    headers: Message
    body: bytes

    @property
    def title(self):
        return str(make_header(decode_header(self.headers["Title"])))


class Receiver:
    def __init__(self):
        self.statuses = []
        """The next answers; after them, 200."""
        self.answering = threading.Event()
        self.answering.set()
        self.posts = queue.Queue()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                status = receiver.statuses.pop(0) if receiver.statuses else 200
                body = self.rfile.read(int(self.headers["Content-Length"]))
                receiver.posts.put(Posted(self.path, self.headers, body))
                receiver.answering.wait()
                self.send_response(status)
                self.end_headers()

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *failure):
        self.answering.set()
        self._server.shutdown()
        self._server.server_close()

    def next(self):
        return self.posts.get(timeout=PATIENCE)


class Subscriber:
    def __init__(self, endpoint):
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._public = self._key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        self._secret = os.urandom(16)
        keys = {"p256dh": _base64(self._public), "auth": _base64(self._secret)}
        self.subscription = {"endpoint": endpoint, "expirationTime": None, "keys": keys}

    def decrypt(self, body):
        salt, sender, sealed = body[:16], body[21 : 21 + body[20]], body[21 + body[20] :]
        shared = self._key.exchange(ec.ECDH(), _point(sender))
        material = _hkdf(self._secret, shared, b"WebPush: info\0" + self._public + sender)
        key = _hkdf(salt, material, b"Content-Encoding: aes128gcm\0")[:16]
        nonce = _hkdf(salt, material, b"Content-Encoding: nonce\0")[:12]
        padded = AESGCM(key).decrypt(nonce, sealed, None).rstrip(b"\0")
        assert padded.endswith(b"\x02")
        return json.loads(padded[:-1])


def public_key(text):
    return _point(urlsafe_b64decode(f"{text}=="))


def _point(data):
    return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), data)


def _hkdf(salt, secret, info):
    return hmac.digest(hmac.digest(salt, secret, "sha256"), info + b"\x01", "sha256")


def _base64(data):
    return urlsafe_b64encode(data).rstrip(b"=").decode()
