"""The real settings, on a throwaway data folder, and never on the database that DATABASE_URL names."""

import atexit
import os
import shutil
import tempfile

os.environ["XVAD_DATA"] = tempfile.mkdtemp(prefix="xvad-tests-")
for name in ("XVAD_URL", "EMAIL_URL", "XVAD_ENCRYPTION_KEY"):
    os.environ.pop(name, None)
for name in ("DATABASE_URL", "REDIS_URL"):
    os.environ[name] = os.environ.get(f"XVAD_TEST_{name}", "")
atexit.register(shutil.rmtree, os.environ["XVAD_DATA"], ignore_errors=True)

from portal.settings import *  # noqa: E402, F403
from portal.settings import DATA, DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if not os.environ["DATABASE_URL"]:
    # A file, as in use: an in-memory database locks differently, and a worker's child couldn't open it.
    DATABASES["default"]["TEST"] = {"NAME": DATABASES["default"]["NAME"]}
    assert DATABASES["default"]["NAME"].is_relative_to(DATA)
