import atexit
import os
import shutil
import tempfile

from tests.support.server import clean_environment

_folder = tempfile.mkdtemp(prefix="sadc-tests-")
atexit.register(shutil.rmtree, _folder)
_kept = {
    name: os.environ[name]
    for name in ("SADC_SAMPLES", "SADC_CHROMIUM", "SADC_TEST_SERVICES", "DJANGO_SETTINGS_MODULE")
    if name in os.environ
}
_environment = clean_environment(_folder) | _kept
os.environ.clear()
os.environ.update(_environment)

from sadc_platform.settings import *  # noqa: E402, F403
from sadc_platform.settings import DATA_DIR, DATABASES  # noqa: E402

if "DATABASE_URL" not in os.environ:
    # A file, as in production, so that a job's heartbeat thread has a connection of its own.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
