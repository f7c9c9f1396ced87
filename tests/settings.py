"""The product's settings, pointed at a throwaway data folder. TEST_DATABASE_URL runs the suite on PostgreSQL."""

import atexit
import os
import shutil
import tempfile

# A developer's own settings must never lead a test to real data.
for name in [name for name in os.environ if name.startswith("SLOPEASSET_") or name == "REDIS_URL"]:
    del os.environ[name]
os.environ["SLOPEASSET_DATA_DIR"] = tempfile.mkdtemp(prefix="slopeasset-test-")
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
os.environ["SLOPEASSET_TIME_ZONE"] = "Asia/Shanghai"
atexit.register(shutil.rmtree, os.environ["SLOPEASSET_DATA_DIR"], ignore_errors=True)

from slopeasset.project.settings import *  # noqa: E402, F403
from slopeasset.project.settings import DATA_DIR, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, as in use: threads share an in-memory database under other locking rules.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
DATABASES["default"]["CONN_MAX_AGE"] = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
