"""Roost's own TLS certificates: one for each address, so that an address keeps its fingerprint.

Each signs itself and can sign no other, so a phone that trusts one trusts nothing more.
"""

import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import IPv4Address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from roost.system.files import private_folder, write_private

_LIFETIME = timedelta(days=820)  # Apple's systems refuse more than 825
_RENEWED_WITH = timedelta(days=90)


def load(folder: Path, address: IPv4Address) -> tuple[ssl.SSLContext, str]:
    """The TLS context for an address, and its certificate's SHA-256 fingerprint.

    A certificate that is missing, damaged or old is made anew.
    """
    path = private_folder(folder) / f"{address}.pem"
    with suppress(FileNotFoundError, ValueError, ssl.SSLError):
        if _read(path).not_valid_after_utc - datetime.now(UTC) > _RENEWED_WITH:
            return _served(path)
    write_private(path, _new(address))
    return _served(path)


def _read(path: Path) -> x509.Certificate:
    return x509.load_pem_x509_certificate(path.read_bytes())


def _served(path: Path) -> tuple[ssl.SSLContext, str]:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(path)
    return context, _read(path).fingerprint(hashes.SHA256()).hex(":").upper()


def _new(address: IPv4Address) -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, f"Roost at {address}")])
    since = datetime.now(UTC) - timedelta(days=1)  # the phone's clock may be behind
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(since)
        .not_valid_after(since + _LIFETIME)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(address)]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    secret = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return certificate.public_bytes(Encoding.PEM) + secret
