"""Make the proxy's certificate and accounts. What is there already stays."""

import argparse
import base64
import hashlib
import ipaddress
import os
import re
import secrets
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509.oid import ExtendedKeyUsageOID

OWNER, COLLEAGUE = "gabari", "colleague"
DAYS = 825
"""The longest life that macOS accepts."""


def _name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host.encode("idna").decode().lower())


def make_certificate(folder: Path, host: str) -> None:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    public, subject = key.public_key(), x509.Name.from_rfc4514_string("CN=gabari")
    names = [_name(one) for one in dict.fromkeys([host, "localhost", "proxy", "127.0.0.1"])]
    # It starts a day early for the sake of colleagues whose clocks are behind.
    start = now - timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(
            subject, subject, public, x509.random_serial_number(), start, start + timedelta(days=DAYS)
        )
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(public), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(public), critical=False)
        .sign(key, hashes.SHA256())
    )
    (folder / "key.pem").write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    (folder / "certificate.pem").write_bytes(certificate.public_bytes(Encoding.PEM))


def certificate_fault(file: Path, host: str) -> str:
    """Why clients would refuse this certificate, or nothing."""
    try:
        certificate = x509.load_pem_x509_certificate(file.read_bytes())
        listed = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except (ValueError, x509.DuplicateExtension, x509.ExtensionNotFound):
        return "is malformed"
    if certificate.not_valid_after_utc < datetime.now(UTC):
        return "has expired"
    wanted = str(_name(host).value)
    if {wanted, f"*.{wanted.partition('.')[2]}"}.isdisjoint(str(name.value).lower() for name in listed):
        return f"is not for {host}"
    return ""


def password_file(folder: Path, user: str) -> Path:
    return folder / ("password" if user == OWNER else f"password-{user}")


def set_password(users: Path, user: str) -> None:
    """Give an account a random password, in place of any that it had."""
    password, salt = secrets.token_hex(24), secrets.token_bytes(16)
    # A slow hash would gain nothing on 192 random bits, and nginx knows this one on every system.
    digest = base64.b64encode(hashlib.sha1(password.encode() + salt).digest() + salt).decode()
    others = [line for line in users.read_text().splitlines() if not line.startswith(f"{user}:")]
    password_file(users.parent, user).write_text(f"{password}\n")
    # Written in place, because the running proxy has this very file mounted.
    users.write_text("\n".join([*others, f"{user}:{{SSHA}}{digest}\n"]))


def add_user(folder: Path, user: str) -> str | None:
    """Add an account, or give it a new password. Returns an error's message, if there is one."""
    users = folder / "users"
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]*", user):
        return f"error: {user!r} cannot be a user's name. Use a-z, 0-9, dots, - and _."
    if not users.is_file():
        return f"error: there is no {users}. Name the folder that deploy/up made: deploy/secrets."
    set_password(users, user)
    print(f"The password of {user} is in {password_file(folder, user)}.", file=sys.stderr)
    return None


def make_missing(folder: Path, host: str) -> str | None:
    """Make the certificate and the two usual accounts. Returns an error's message, if there is one."""
    users, certificate = folder / "users", folder / "certificate.pem"
    folder.mkdir(parents=True, exist_ok=True)
    if not certificate.exists() or not certificate.stat().st_size:
        make_certificate(folder, host)
    if fault := certificate_fault(certificate, host):
        return f"error: {certificate} {fault}. Delete it to have a new one made."
    users.touch()
    if not users.stat().st_size:
        set_password(users, OWNER)
    accounts = [line.partition(":")[0] for line in users.read_text().splitlines()]
    # If its password is there and the account is not, the owner has removed it.
    if COLLEAGUE not in accounts and not password_file(folder, COLLEAGUE).exists():
        set_password(users, COLLEAGUE)
    # The proxy's workers and the client read these two as other users. The folder keeps the host's users out.
    for file in (certificate, users):
        file.chmod(0o644)
    return None


def main() -> str | None:
    parser = argparse.ArgumentParser("make-secrets", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("host", nargs="?", default="localhost", help="the name in the certificate")
    parser.add_argument("--user", metavar="NAME", help="only add this account, or give it a new password")
    given = parser.parse_args()
    os.umask(0o077)
    if given.user:
        return add_user(given.folder, given.user)
    return make_missing(given.folder, given.host)


if __name__ == "__main__":
    sys.exit(main())
