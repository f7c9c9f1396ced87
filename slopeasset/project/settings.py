"""Settings come from the environment, and none is needed to start. docs/settings.md lists them."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF, UNSAFE_EVAL, UNSAFE_INLINE
from platformdirs import user_data_dir
from tzlocal import get_localzone_name
from xstatic.pkg import leaflet

from slopeasset.project import environment
from slopeasset.project.api_settings import *  # noqa: F403
from slopeasset.project.theme import UNFOLD  # noqa: F401

env = environ.Env()
PACKAGE_DIR = Path(__file__).resolve().parents[1]

# Storage

DATA_DIR = environment.data_folder(env.str("SLOPEASSET_DATA_DIR", "") or user_data_dir("slopeasset"))
MEDIA_ROOT = DATA_DIR / "files"
DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "slopeasset.sqlite3"}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        # Under WAL, a transaction that reads first and then writes fails at once instead of waiting.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA cache_size=-65536",
    }
else:
    DATABASES["default"]["ENGINE"] = "slopeasset.project.postgresql"
STORAGES = {
    "default": {"BACKEND": "slopeasset.common.disk.WholeFileStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
BACKUP_DIR = environment.backup_folder(env.str("SLOPEASSET_BACKUP_DIR", "") or DATA_DIR / "backups", MEDIA_ROOT)
BACKUP_AT = environment.time_of_day("SLOPEASSET_BACKUP_AT", "01:00")
# In days. 0 turns scheduled backups off.
BACKUPS_KEPT = environment.count("SLOPEASSET_BACKUPS_KEPT", 7)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Tasks

REDIS_URL = env.str("REDIS_URL", "")
NIGHTLY_AT = environment.time_of_day("SLOPEASSET_NIGHTLY_AT", "02:00")
# Work that shows no sign of life for this long is taken for dead and started again.
LEASE_SECONDS = env.int("SLOPEASSET_LEASE_SECONDS", 120)
TASK_MODULES = (
    "slopeasset.common.jobs",
    "slopeasset.notices.delivery",
    "slopeasset.notices.escalation",
    "slopeasset.notices.tokens",
    "slopeasset.operations.backups",
    "slopeasset.operations.pulses",
    "slopes.tasks",
    "monitoring.tasks",
    "scoring.tasks",
    "maintenance.tasks",
    "desk.tasks",
)
LONG_TASKS = (
    "slopeasset.common.jobs.run_job",
    "scoring.tasks.score_chunk",
    "scoring.tasks.refresh_models",
    "scoring.tasks.refresh_deterioration",
    "maintenance.tasks.size_measures",
    "maintenance.tasks.judge_slopes_wet",
    "desk.tasks.recount_if_due",
    "desk.tasks.recount_a_year",
)

# Notices

# The address by which people reach the site. Without it, notices carry no links.
SITE_URL = environment.site_url(env.str("SLOPEASSET_SITE_URL", ""))
# Without a mail server, notices are only shown in the app.
EMAIL_URL = env.str("SLOPEASSET_EMAIL_URL", "")
if EMAIL_URL:
    globals().update(env.email_url_config(EMAIL_URL))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.str("SLOPEASSET_EMAIL_FROM", "slopeasset@localhost")
DIGEST_AT = environment.time_of_day("SLOPEASSET_DIGEST_AT", "07:00")

# Apps and pages

INSTALLED_APPS = [
    "slopeasset.project",
    "demo",
    "desk",
    "maintenance",
    "scoring",
    "monitoring",
    "inspections",
    "slopes",
    "slopeasset",
    "unfold.apps.BasicAppConfig",
    "unfold.contrib.filters",
    "slopeasset.project.admin_site.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "rest_framework",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "slopeasset.common.call_stack.with_room",
    "slopeasset.project.logs.identify_request",
    "slopeasset.common.memory.FreeBodies",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "slopeasset.accounts.sign_on.signed_out.remember_sign_out",
    "inspections.field.sign_out.finish_sign_out",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "slopeasset.common.audit.attribute_changes",
    "slopeasset.accounts.language.use_chosen_language",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "slopeasset.project.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries the templates inside the package; a checkout has them beside it.
        "DIRS": [
            PACKAGE_DIR / "templates" if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent / "templates"
        ],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "slopeasset.common.context_processors.simulated",
                "slopeasset.operations.watch.banner",
            ]
        },
    }
]
STATIC_URL = "/static/"
# Static files are served from the installed packages, so an install has no collectstatic step.
WHITENOISE_USE_FINDERS = True
STATICFILES_DIRS = [("leaflet", leaflet.BASE_DIR)]

# Map. With no address there are no tiles, and nothing loads from another host.

TILE_URL = env.str("SLOPEASSET_TILE_URL", "")
TILE_CREDIT = env.str("SLOPEASSET_TILE_CREDIT", "")
TILES_ARE_GCJ02 = env.bool("SLOPEASSET_TILES_ARE_GCJ02", False)

# Language and time

LANGUAGE_CODE = env.str("SLOPEASSET_LANGUAGE", "en")
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
FORMAT_MODULE_PATH = "slopeasset.project.formats"
TIME_ZONE_ASKED_FOR = env.str("SLOPEASSET_TIME_ZONE", "")
# This is for a new database. One that is in use keeps its own zone, which replaces this: see common/installation.py.
TIME_ZONE = environment.time_zone(TIME_ZONE_ASKED_FOR or get_localzone_name() or "UTC")

# Security

DEBUG = env.bool("SLOPEASSET_DEBUG", False)
SECRET_KEY = env.str("SLOPEASSET_SECRET_KEY", "") or environment.stored_secret_key(DATA_DIR)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("SLOPEASSET_ALLOWED_HOSTS", default=[])]
if SITE_URL:
    ALLOWED_HOSTS.append(urlsplit(SITE_URL).hostname)
if SITE_URL.startswith("https:"):
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    # Asking browsers to preload the domain is for the agency to decide: it cannot be undone quickly.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]
METRICS_TOKEN = env.str("SLOPEASSET_METRICS_TOKEN", "")
# The reverse proxy whose word is taken for a client's address and for HTTPS.
TRUSTED_PROXY = env.str("SLOPEASSET_TRUSTED_PROXY", "")
AUTH_USER_MODEL = "slopeasset.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "slopeasset.accounts.backends.RoleBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "NumericPassword")
] + [{"NAME": "slopeasset.accounts.passwords.GuessablePasswordValidator"}]
PASSWORD_RESET_TIMEOUT = 3600
OIDC_ISSUER, OIDC_CLIENT_ID, OIDC_CLIENT_SECRET = environment.single_sign_on()
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        # The admin theme evaluates Alpine expressions and writes inline styles.
        "script-src": [SELF, UNSAFE_EVAL],
        "style-src": [SELF, UNSAFE_INLINE],
        "img-src": [SELF, "data:", "blob:"],
        "object-src": [NONE],
        "base-uri": [SELF],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"request_id": {"()": "slopeasset.project.logs.RequestIdFilter"}},
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s [%(request_id)s] %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["request_id"]}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "slopeasset": {"level": "INFO" if env.bool("SLOPEASSET_LOG_REQUESTS", False) else "WARNING"},
        # It warns whenever a request waits for a thread, which is normal under load.
        "waitress.queue": {"level": "ERROR"},
    },
}
