import atexit
import os
import shutil
import tempfile

for _name in [
    name for name in os.environ if name.startswith("SADC_") and name not in ("SADC_SAMPLES", "SADC_CHROMIUM")
]:
    del os.environ[_name]
os.environ["SADC_DATA_DIR"] = tempfile.mkdtemp(prefix="sadc-tests-")
atexit.register(shutil.rmtree, os.environ["SADC_DATA_DIR"])

from sadc_platform.settings import *  # noqa: E402, F403
from sadc_platform.settings import DATA_DIR, DATABASES  # noqa: E402

# A file, as in production, so that a job's heartbeat thread has a connection of its own.
DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
