"""Everything that an operator sets comes from the environment: see docs/configuration.md."""

import os
import secrets
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from csp.constants import NONCE, NONE, SELF
from filelock import FileLock

env = os.environ.get
PACKAGE = Path(__file__).resolve().parent
# A wheel holds templates/ and static/ inside the package; a checkout holds them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

HOME = Path(env("TOPONYMIST_HOME") or "~/.toponymist").expanduser().resolve()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
# Only what can be built again, such as the offline gazetteer.
CACHE_DIR = Path(env("TOPONYMIST_CACHE") or HOME / "cache").expanduser().resolve()
MEDIA_ROOT = Path(env("TOPONYMIST_FILES") or HOME / "files").expanduser().resolve()


def _stored_secret() -> str:
    """Kept with the stored files, which every machine shares and every backup holds."""
    MEDIA_ROOT.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = MEDIA_ROOT / "secret_key"
    with FileLock(MEDIA_ROOT / ".secret_key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


SECRET_KEY = env("TOPONYMIST_SECRET_KEY") or _stored_secret()
DEBUG = False

SITE_URL = env("TOPONYMIST_URL", "").rstrip("/")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *filter(None, [urlsplit(SITE_URL).hostname])]
CSRF_TRUSTED_ORIGINS = [SITE_URL] if SITE_URL else []
if SITE_URL.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# An app imports only from those before it.
APPS = [
    "projects", "jobs", "posts", "gazetteer", "workflow", "learning", "crowd", "workbench",
    "importing", "releases", "experiments", "reports", "operations", "site",
]  # fmt: skip
FORMER_APPS = ["assignments", "linking", "dashboards"]
INSTALLED_APPS = [
    *(f"annotator.{app}" for app in APPS),
    *(f"annotator.former_apps.{app}" for app in FORMER_APPS),
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "leaflet",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "annotator.crowd.confinement.Confinement",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "annotator.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "annotator.projects.access.page_context",
            ],
            "builtins": [
                "django.templatetags.static",
                "django.templatetags.i18n",
                "django.contrib.humanize.templatetags.humanize",
                "annotator.projects.tags",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
STORAGES = {
    "default": {"BACKEND": "annotator.operations.storage.Storage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

DATABASES: dict[str, Any] = {
    "default": dj_database_url.parse(env("DATABASE_URL") or "sqlite://", conn_max_age=None, conn_health_checks=True)
}
if not env("DATABASE_URL"):
    DATABASES["default"]["NAME"] = HOME / "toponymist.sqlite3"
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["ENGINE"] = "annotator.sqlite3"
    # SQLite ignores row locks, so a transaction takes the write lock as it starts.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL",
    }
else:
    # A database that has vanished from the network is noticed in seconds, not in a quarter of an hour.
    _patience = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 25_000}
    DATABASES["default"]["OPTIONS"] = _patience | DATABASES["default"].get("OPTIONS", {})
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

BROKER_URL = env("CELERY_BROKER_URL") or "filesystem://"
# A hub name, a folder or "off" for each language; empty for our choice.
BASE_MODELS = {"en": env("TOPONYMIST_MODEL_EN", ""), "ar": env("TOPONYMIST_MODEL_AR", "")}
TUNE_AFTER = int(env("TOPONYMIST_TUNE_AFTER") or 100)  # decided posts of a language, before its first transformer
UNCERTAINTY = env("TOPONYMIST_UNCERTAINTY") or "least-confidence"

AUTH_USER_MODEL = "projects.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign_in"
LOGIN_REDIRECT_URL = "home"
SESSION_COOKIE_AGE = 90 * 24 * 3600
# Cookies ignore the port, so the usual names would clash with other Django sites on localhost.
SESSION_COOKIE_NAME = "toponymist_session"

TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("ar", "العربية")]
LOCALE_PATHS = [PACKAGE / "locale"]

_tiles = env("TOPONYMIST_TILES", "https://tile.openstreetmap.org/{z}/{x}/{y}.png")
TILES_URL = "" if _tiles == "off" else _tiles
TILES_CREDIT = env("TOPONYMIST_TILES_CREDIT", "© OpenStreetMap contributors")
NOMINATIM_URL = env("TOPONYMIST_NOMINATIM", "")
# static/js/map.js adds the tiles itself, with the Referer that tile servers ask for.
LEAFLET_CONFIG = {"TILES": [], "RESET_VIEW": False, "SCALE": "metric", "NO_GLOBALS": True}

_tile_host = [urlsplit(TILES_URL.replace("{s}", "*"))._replace(path="", query="").geturl()] if TILES_URL else []
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "script-src": [SELF, NONCE],
        "style-src": [SELF, NONCE],
        "img-src": [SELF, "data:", *_tile_host],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator.projects.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "annotator.projects.api_errors.api_errors",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Toponymist API",
    "DESCRIPTION": "Offsets are `[start, end)` in Unicode code points. Send `Authorization: Token …`.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None},
    "COMPONENT_SPLIT_REQUEST": True,
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "annotator.operations.logs.Formatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # Django's warnings about a 4xx name its path, and the path of a sign-in link is a secret.
    "loggers": {"annotator": {"level": "INFO"}, "django": {"level": "ERROR", "handlers": []}},
}
