"""The product's settings in a scratch home. DATABASE_URL moves the suite to PostgreSQL."""

import atexit
import os
import shutil
import tempfile

SCRATCH = tempfile.mkdtemp(prefix="memory-admin-tests-")
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)
for name in [name for name in os.environ if name.startswith("MEMORY_ADMIN_") or name in ("REDIS_URL", "EMAIL_URL")]:
    del os.environ[name]
os.environ |= {
    "MEMORY_ADMIN_HOME": SCRATCH,
    "MEMORY_ADMIN_LEDGER": f"{SCRATCH}/ledger",
    "MEMORY_ADMIN_SECRET_KEY": "5e" * 32,
    "MEMORY_ADMIN_RECEIPT_KEY": "7a" * 32,
}

from memory_admin.settings import *  # noqa: E402, F403
from memory_admin.settings import DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
DATABASES["default"]["CONN_MAX_AGE"] = 0
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A real file, so that threads lock as they do in production and tests can read the raw bytes.
    DATABASES["default"]["TEST"] = {"NAME": f"{SCRATCH}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
else:
    DATABASES["default"]["TEST"] = {"NAME": f"test_memory_admin_{os.getpid()}"}
