"""The folder that holds an installation's SQLite database, secrets and uploads."""

import os
import secrets
from pathlib import Path
from tempfile import NamedTemporaryFile

from platformdirs import user_data_path

SECRET_NAMES = ("secret_key", "receipt_key")
# Marks a home as the demo's, which alone may be wiped. It stays empty until the seeding has finished.
DEMO_LOGIN = "demo-login.json"


def home_folder() -> Path:
    return Path(os.environ.get("MEMORY_ADMIN_HOME") or user_data_path("memory-admin")).expanduser().absolute()


def use_demo_home() -> None:
    """Points this process at the demo's own home, away from any real installation's data."""
    own = ("URL", "LEDGER", "LEDGER_BACKEND", "LEDGER_OPTIONS", "SECRET_KEY", "RECEIPT_KEY")
    for name in ("DATABASE_URL", "REDIS_URL", "EMAIL_URL", *(f"MEMORY_ADMIN_{each}" for each in own)):
        os.environ.pop(name, None)
    os.environ.setdefault("MEMORY_ADMIN_LOG_LEVEL", "warning")  # or requests would scroll the login away
    os.environ["MEMORY_ADMIN_HOME"] = os.environ.get("MEMORY_ADMIN_DEMO_HOME") or str(
        user_data_path("memory-admin-demo") / "home"
    )


def read_secret(home: Path, name: str) -> str:
    """The secret from the environment or else the home; empty before `init`."""
    path = home / name
    return given_secret(name) or (path.read_text().strip() if path.exists() else "")


def given_secret(name: str) -> str:
    return os.environ.get(f"MEMORY_ADMIN_{name.upper()}", "")


def waiting_secret(home: Path, name: str) -> Path:
    """Where a rotation keeps the new secret until the database has it."""
    return home / f"{name}.new"


def missing_secrets(home: Path) -> list[str]:
    return [name for name in SECRET_NAMES if not read_secret(home, name)]


def create_secret(home: Path, name: str) -> str:
    """The file is its owner's alone, and is on the disk whole or not at all."""
    secret = secrets.token_hex(32)
    with NamedTemporaryFile("w", dir=home, prefix=f".{name}-", delete=False) as file:
        file.write(secret + "\n")
        file.flush()
        os.fsync(file.fileno())
    rename_durably(Path(file.name), home / name)
    return secret


def rename_durably(path: Path, to: Path) -> None:
    path.replace(to)
    folder = os.open(to.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
