"""With no configuration: SQLite and loopback. docs/configuration.md lists what the environment can change."""

import os
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured

import xvad_engine
from portal.data_folder import keep_key, open_data_folder

env = environ.Env()
PORTAL = Path(__file__).parent
DATA = open_data_folder()


def _number(name: str, default: int, least: int) -> int:
    text = env.str(name, "") or str(default)
    if not text.isdecimal() or int(text) < least:
        raise ImproperlyConfigured(f"{name} must be a whole number, and at least {least}.")
    return int(text)


DEBUG = False
SECRET_KEY = keep_key(DATA / "db" / "secret-key")
# Read without django-environ, which takes a value that starts with $ for another variable's name.
ENCRYPTION_KEY = os.environ.get("XVAD_ENCRYPTION_KEY", "").strip()
SHORTEST_KEY = 32
if 0 < len(ENCRYPTION_KEY) < SHORTEST_KEY:
    raise ImproperlyConfigured(f"XVAD_ENCRYPTION_KEY must be at least {SHORTEST_KEY} random characters.")
ROOT_URLCONF = "portal.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False
APPEND_SLASH = False

INSTALLED_APPS = [
    "portal.teams",
    "portal.scenes",
    "portal.jobs",
    "portal.review",
    "portal.measure",
    "portal.uploads",
    "portal.keeping",
    "portal.hooks",
    "portal.watch",
    "portal.morning",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "django_htmx",
    "ninja",
]
MIDDLEWARE = [
    "portal.middleware.Probes",
    "portal.middleware.BehindProxy",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "portal.middleware.RoomForFiles",
    "portal.submissions.RepeatedSubmissions",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "portal.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "portal.submissions.NoDeadEnds",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "portal.encryption.middleware.ExplainWrongKey",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [PORTAL / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["portal.templatetags", "django.templatetags.static"],
        },
    }
]

# Database and broker
if env.str("DATABASE_URL", ""):
    if urlsplit(env.str("DATABASE_URL")).scheme not in ("postgres", "postgresql"):
        raise ImproperlyConfigured("DATABASE_URL must start with postgres://. Leave it unset to use SQLite.")
    database: dict[str, Any] = env.db_url("DATABASE_URL")
    database.setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
else:
    database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA / "db" / "xvad.sqlite3",
        # Without IMMEDIATE, a transaction that reads and then writes fails at once when another is writing.
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL",
        },
    }
DATABASES: dict[str, Any] = {"default": database | {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}}
BROKER_URL = env.str("REDIS_URL", "") or f"sqla+sqlite:///{DATA / 'db' / 'broker.sqlite3'}"
LEASE_SECONDS = _number("XVAD_LEASE_SECONDS", 20, least=3)

# Files
MEDIA_ROOT = DATA / "media"
SCRATCH = DATA / "tmp"  # on the same disk, so keeping an upload is a rename
FILE_UPLOAD_TEMP_DIR = SCRATCH  # until `portal.scratch` gives the process a folder in it
UPLOADS = DATA / "uploads"
DATA_UPLOAD_MAX_NUMBER_FILES = 1000  # a data set has a label file for each clip
FILE_UPLOAD_HANDLERS = ["portal.upload_handler.AnyNameUploadHandler"]
BUCKET = env.str("XVAD_S3_BUCKET", "")
STORAGES = {
    "default": {"BACKEND": "portal.s3.BucketStorage" if BUCKET else "portal.storage.DiskStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
STATIC_URL = "/static/"
STATICFILES_DIRS = [PORTAL / "static", Path(xvad_engine.__file__).parent / "explain" / "static"]
WHITENOISE_USE_FINDERS = True  # served from the installed packages, with no collecting step

# Accounts
AUTH_USER_MODEL = "teams.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "portal.teams.adapter.Adapter"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = ""
PASSWORD_RESET_TIMEOUT = 3600
SESSION_SERIALIZER = "portal.encryption.sessions.EncryptedSerializer"
MFA_ADAPTER = "portal.teams.adapter.TwoFactorAdapter"
MFA_TOTP_ISSUER = "X-VAD"
MFA_TOTP_TOLERANCE = 1
MFA_ALLOW_UNVERIFIED_EMAIL = True  # nobody signs up unasked, so nobody can lock an address's owner out
# It holds the counts of failed sign-ins, which a flood of other entries must not push out.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 200_000},
    }
}
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"

# The address that people use, where it is not this machine's loopback
PUBLIC_URL = env.str("XVAD_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    public = urlsplit(PUBLIC_URL)
    if public.scheme not in ("http", "https") or not public.hostname or public.path:
        raise ImproperlyConfigured(
            "XVAD_URL must be an address with no path, such as https://xvad.example.org."
        )
    ALLOWED_HOSTS.append(f"[{public.hostname}]" if ":" in public.hostname else public.hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if IS_HTTPS := PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER, SECURE_SSL_HOST = ("HTTP_X_FORWARDED_PROTO", "https"), public.netloc
    SECURE_HSTS_SECONDS = 365 * 86400
    # These ask for HSTS on subdomains and in browsers' preload lists, which is for the domain's owner to say.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
ALLAUTH_TRUSTED_PROXY_COUNT = _number("XVAD_PROXIES", int(IS_HTTPS), least=0)
EMAIL_TIMEOUT = 60  # seconds for each step, except the acknowledgement of a whole message
if SENDS_EMAIL := bool(env.str("EMAIL_URL", "")):
    if not PUBLIC_URL or urlsplit(env.str("EMAIL_URL")).scheme not in ("smtp", "smtp+tls", "smtp+ssl"):
        raise ImproperlyConfigured(
            "EMAIL_URL must start with smtp+tls://, smtp+ssl:// or smtp://, and needs XVAD_URL for its links."
        )
    globals().update(env.email_url("EMAIL_URL"))
    EMAIL_BACKEND = "portal.teams.smtp.EmailBackend"
    DEFAULT_FROM_EMAIL = env.str("XVAD_EMAIL_FROM", f"X-VAD <xvad@{public.hostname}>")
# Cookies ignore ports, so on localhost they are shared with whatever else runs there.
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "xvad_session", "xvad_csrf"

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

# For other programs
METRICS_TOKEN = env.str("XVAD_METRICS_TOKEN", "")
try:
    WEBHOOK_NETWORKS = [
        ip_network(each) for each in env.str("XVAD_WEBHOOK_NETWORKS", "").replace(",", " ").split()
    ]
except ValueError as error:
    raise ImproperlyConfigured(f"XVAD_WEBHOOK_NETWORKS: {error}. List some such as 10.1.0.0/16.") from None
if (LOG_FORMAT := env.str("XVAD_LOG", "") or "plain") not in ("plain", "json"):
    raise ImproperlyConfigured("XVAD_LOG must be plain or json.")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"job": {"()": "portal.logs.NameJob"}},
    "formatters": {"plain": {"()": "portal.logs.Plain"}, "json": {"()": "portal.logs.as_json"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": LOG_FORMAT, "filters": ["job"]}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "portal": {"level": "INFO" if LOG_FORMAT == "json" else "WARNING"},
    },
}
