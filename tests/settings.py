"""The product's own settings, in a throwaway home and with every outside address off."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

_home = tempfile.mkdtemp(prefix="toponymist-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
os.environ |= {"TOPONYMIST_HOME": _home, "TOPONYMIST_TILES": "off", "TOPONYMIST_NOMINATIM": ""}
# No test may download weights; one that wants a model sets these to a folder.
os.environ |= {"TOPONYMIST_MODEL_EN": "off", "TOPONYMIST_MODEL_AR": "off"}
# Kept between runs, so that the offline gazetteer is built once.
os.environ.setdefault("TOPONYMIST_CACHE", str(Path(__file__).parents[1] / ".venv" / "test-cache"))
# Never the developer's own database or broker.
for _name in ("DATABASE_URL", "CELERY_BROKER_URL", "TOPONYMIST_FILES", "TOPONYMIST_URL"):
    os.environ[_name] = os.environ.get(f"TEST_{_name}", "")

from annotator.settings import *  # noqa: E402, F403
from annotator.settings import DATABASES, HOME  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}  # a file, so that threads really contend
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
