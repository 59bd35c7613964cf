"""Real nginx with HTTPS, set up with the very blocks that docs/phone.md gives."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.rig.roost import CHECKOUT
from tests.rig.waiting import until

OWN_HOST, SUB_PATH = re.findall(r"```nginx\n(.*?)```", (CHECKOUT / "docs/phone.md").read_text(), re.S)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def nginx(folder, block, port, daemon_url):
    _write_certificate(folder)
    block = block.replace("listen 443", f"listen 127.0.0.1:{port}").replace("/etc/ssl/roost", str(folder))
    block = block.replace("http://127.0.0.1:7667", re.match(r"http://[\d.:]+", daemon_url)[0])
    buffers = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(
        "user root; daemon off; master_process off; pid nginx.pid;\n"
        f"events {{}} http {{ access_log off; {' '.join(f'{b}_temp_path {b};' for b in buffers)}\n{block}}}"
    )
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            until(lambda: (folder / "nginx.pid").exists() or process.poll() is not None)
            assert process.poll() is None, "nginx did not start"
            yield
        finally:
            process.kill()


def _write_certificate(folder):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=example.com")
    now, day = datetime.now(UTC), timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem = serialization.Encoding.PEM
    (folder / "fullchain.pem").write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
    plain = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / "privkey.pem").write_bytes(plain)
