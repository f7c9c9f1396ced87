"""Settings that take more than a look-up to read. A bad value is reported with its fix."""

import os
import re
import secrets
import tempfile
from contextlib import suppress
from datetime import time
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.core.exceptions import ImproperlyConfigured


def data_folder(path: str) -> Path:
    folder = Path(path).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"cannot use {folder} ({error.strerror}). Set SLOPEASSET_DATA_DIR to a folder you can write to."
        ) from error
    return folder


def backup_folder(path: str | Path, files: Path) -> Path:
    folder = Path(path).expanduser().resolve()
    if folder.is_relative_to(files.resolve()):
        raise ImproperlyConfigured(f"SLOPEASSET_BACKUP_DIR is inside {files}, which is backed up. Choose another.")
    return folder


def count(variable: str, default: int) -> int:
    text = os.environ.get(variable) or str(default)
    if not text.isdecimal():
        raise ImproperlyConfigured(f"{variable} is {text!r}. Use a whole number such as {default}.")
    return int(text)


def stored_secret_key(folder: Path) -> str:
    path = folder / "secret_key"
    if not path.exists():
        # Linked into place whole, so processes that start together all read the same key.
        with tempfile.TemporaryDirectory(dir=folder) as drafts, suppress(FileExistsError):
            draft = Path(drafts, path.name)
            draft.touch(0o600)
            draft.write_text(secrets.token_urlsafe(50))
            path.hardlink_to(draft)
    return path.read_text().strip()


def time_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (ZoneInfoNotFoundError, ValueError) as error:
        raise ImproperlyConfigured(f"SLOPEASSET_TIME_ZONE is {name!r}. Use a name such as Asia/Shanghai.") from error


def site_url(text: str) -> str:
    if text and not re.fullmatch(r"https?://[^/\s]+/?", text):
        raise ImproperlyConfigured(
            f"SLOPEASSET_SITE_URL is {text!r}. Use an address such as https://slopes.example.org."
        )
    return text.rstrip("/")


def time_of_day(variable: str, default: str) -> time:
    text = os.environ.get(variable) or default
    try:
        return time.fromisoformat(text)
    except ValueError as error:
        raise ImproperlyConfigured(f"{variable} is {text!r}. Use a time such as 02:00.") from error


def single_sign_on() -> tuple[str, str, str]:
    """The issuer, the client's id and its secret. All are blank where single sign-on is off."""
    names = ["SLOPEASSET_OIDC_ISSUER", "SLOPEASSET_OIDC_CLIENT_ID", "SLOPEASSET_OIDC_CLIENT_SECRET"]
    issuer, client_id, secret = (os.environ.get(name, "").strip() for name in names)
    if any((issuer, client_id, secret)) and not all((issuer, client_id, secret)):
        raise ImproperlyConfigured(f"single sign-on needs all of {', '.join(names)}. Set them all, or none.")
    # Over plain HTTP, anybody on the network could answer in the provider's name.
    if issuer and not re.fullmatch(r"https://\S+|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/\S*)?", issuer):
        raise ImproperlyConfigured(
            f"SLOPEASSET_OIDC_ISSUER is {issuer!r}. Use an address such as https://login.example.org/realms/roads."
        )
    return issuer, client_id, secret
