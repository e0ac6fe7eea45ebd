"""Reads and checks the environment variables, and finds the data folder and this machine's addresses."""

import hashlib
import os
import re
import secrets
import shlex
import socket
from pathlib import Path
from urllib.parse import urlsplit

import ifaddr
from filelock import FileLock
from platformdirs import user_data_path

from annotation.core.errors import InvalidInput
from segmentation_model.catalogue import FAMILIES, PRETRAINED

PACKAGE = Path(__file__).resolve().parent.parent
LOOPBACK = ["localhost", "127.0.0.1", "[::1]"]


def shipped(folder: str) -> Path:
    """`frontend` or `fixtures`: inside the package when installed, beside it in a checkout."""
    return PACKAGE / folder if (PACKAGE / folder).is_dir() else PACKAGE.parent / folder


def text(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def data_folder() -> Path:
    folder = Path(os.environ.get("LONGTAKE_DATA") or user_data_path("longtake")).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def named_folder(variable: str) -> Path | None:
    given = text(variable)
    return Path(given).expanduser().resolve() if given else None


def pools() -> list[str]:
    """The folders and S3 prefixes from which any project's admin may add videos in the browser."""
    places = [place.strip().rstrip("/") for place in text("LONGTAKE_POOLS").split(",") if place.strip()]
    if not all(place.startswith(("s3://", "/", "~")) for place in places):
        raise InvalidInput("LONGTAKE_POOLS must look like /mnt/footage,s3://bucket/prefix, with full paths.")
    return [
        place if place.startswith("s3://") else str(Path(place).expanduser().resolve()) for place in places
    ]


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    with FileLock(folder / "secret-key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


def public_url() -> str:
    """`LONGTAKE_URL` as an origin, the way a browser writes it, or nothing."""
    given = text("LONGTAKE_URL").lower().rstrip("/")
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


def model_endpoint() -> tuple[str, str]:
    """The URL and the name of the language model that makes suggestions, or two empty strings."""
    url, name = text("LONGTAKE_MODEL_URL"), text("LONGTAKE_MODEL")
    if url and not url.lower().startswith(("http://", "https://")):
        raise InvalidInput("LONGTAKE_MODEL_URL must look like http://localhost:11434/v1.")
    if bool(url) != bool(name):
        raise InvalidInput(
            "Set both LONGTAKE_MODEL_URL and LONGTAKE_MODEL, the model's name there, or neither."
        )
    return url, name


def segmenter(pretrained: bool = False) -> tuple[str, str]:
    """The family of the model that suggests boundaries, and the model's name or folder if it has one."""
    family = FAMILIES[one_of("LONGTAKE_SEGMENTER", *FAMILIES)]
    if pretrained and not text("LONGTAKE_SEGMENTER"):
        family = PRETRAINED
    if not family.url_variable:
        return family.name, name_or_path(family.model_variable, family.default_model)
    if not os.environ.get(family.url_variable, "").strip().lower().startswith(("http://", "https://")):
        raise InvalidInput(
            f"LONGTAKE_SEGMENTER={family.name} needs {family.url_variable}, like http://gpu-box:8000/v1."
        )
    return family.name, os.environ.get(family.model_variable, "").strip() or family.default_model


def name_or_path(variable: str, default: str) -> str:
    """A path is made absolute, since a trainer runs in a folder of its own."""
    given = text(variable) or default
    path = Path(given).expanduser()
    return str(path.absolute()) if given != default and path.exists() else given


def arguments(variable: str) -> list[str]:
    try:
        return shlex.split(os.environ.get(variable, ""))
    except ValueError as error:
        raise InvalidInput(f"{variable} cannot be split into arguments: {error}.") from None


def whole_number(variable: str, default: int, least: int, most: int) -> int:
    given = text(variable) or str(default)
    if not given.isdecimal() or not least <= int(given) <= most:
        raise InvalidInput(f"{variable} must be a whole number from {least} to {most}. It is {given}.")
    return int(given)


def one_of(variable: str, default: str, *others: str) -> str:
    given = text(variable).lower() or default
    if given not in (default, *others):
        choices = f"{', '.join((default, *others[:-1]))} or {others[-1]}"
        raise InvalidInput(f"{variable} must be {choices}. It is {given}.")
    return given


def metrics_token() -> str:
    token = text("LONGTAKE_METRICS_TOKEN")
    if token and not re.fullmatch("[!-~]{16,}", token):
        raise InvalidInput(
            "LONGTAKE_METRICS_TOKEN needs at least 16 ASCII characters, and no spaces. "
            "`openssl rand -hex 24` makes one."
        )
    return token


def url_host(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def own_hosts() -> list[str]:
    """The names and addresses by which a local network knows this machine."""
    name = socket.gethostname().lower()
    short = name.partition(".")[0]
    addresses = (address.ip for adapter in ifaddr.get_adapters() for address in adapter.ips)
    return [name, short, f"{short}.local", *(ip if isinstance(ip, str) else f"[{ip[0]}]" for ip in addresses)]


def content_hash(folder: Path) -> str:
    """Changes with any file in the folder, so that browsers may keep scripts and styles for good."""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*.*")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:10]
