"""What settings take from this machine: the data folder, its secret key, and the address people use."""

import hashlib
import os
import secrets
import socket
from pathlib import Path
from urllib.parse import urlsplit

import ifaddr
from filelock import FileLock
from platformdirs import user_data_path

from annotation.core.errors import InvalidInput

PACKAGE = Path(__file__).resolve().parent.parent
LOOPBACK = ["localhost", "127.0.0.1", "[::1]"]


def shipped(folder: str) -> Path:
    """`frontend` or `fixtures`: inside the package when installed, beside it in a checkout."""
    return PACKAGE / folder if (PACKAGE / folder).is_dir() else PACKAGE.parent / folder


def data_folder() -> Path:
    folder = Path(os.environ.get("LONGTAKE_DATA") or user_data_path("longtake")).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    with FileLock(folder / "secret-key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


def public_url() -> str:
    """`LONGTAKE_URL` as an origin, the way a browser writes it, or nothing."""
    given = os.environ.get("LONGTAKE_URL", "").strip().lower().rstrip("/")
    if not given:
        return ""
    try:
        parts = urlsplit(given)
        usual_port = {"http": 80, "https": 443}[parts.scheme]
        if parts.hostname and given == f"{parts.scheme}://{parts.netloc}" and parts.port != 0:
            return given.removesuffix(f":{usual_port}")
    except (KeyError, ValueError):
        pass
    raise InvalidInput(f"LONGTAKE_URL must look like http://lab-server:8000, without a path. It is {given}.")


def url_host(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def own_hosts() -> list[str]:
    """The names and addresses by which a local network knows this machine."""
    name = socket.gethostname().lower()
    short = name.partition(".")[0]
    addresses = (address.ip for adapter in ifaddr.get_adapters() for address in adapter.ips)
    return [name, short, f"{short}.local", *(ip if isinstance(ip, str) else f"[{ip[0]}]" for ip in addresses)]


def fingerprint(folder: Path) -> str:
    """Changes with any file in the folder, so that browsers may keep scripts and styles for good."""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*.*")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:10]
