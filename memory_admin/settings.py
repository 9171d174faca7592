"""Settings come from the environment; docs/settings.md lists them."""

from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import environ

from memory_admin.accounts.settings import *  # noqa: F403
from memory_admin.environment import json_object, log_level, origin, seconds, url, whole_number
from memory_admin.home import home_folder, read_secret

env = environ.Env()

PACKAGE = Path(__file__).parent
# A wheel carries the templates and static files inside the package; a checkout keeps them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

HOME = home_folder()
SECRET_KEY = read_secret(HOME, "secret_key") or "not-initialised"
RECEIPT_KEY = read_secret(HOME, "receipt_key")
CONNECTORS_FILE = HOME / "connectors.toml"
DEBUG = False
WEB_THREADS = whole_number("MEMORY_ADMIN_WEB_THREADS", 8)
LOCK_TIMEOUT = seconds("MEMORY_ADMIN_LOCK_TIMEOUT", 10)

# The address that people and agents use. It decides the allowed host, secure cookies and links in mail.
PUBLIC_URL = origin("MEMORY_ADMIN_URL")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *env.list("MEMORY_ADMIN_ALLOWED_HOSTS", default=[])]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # Django asks that HSTS claim subdomains and preloading. Those are for the domain's owner to decide.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    "memory_admin",
    "memory_admin.accounts",
    "records",
    "retention",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_celery_beat",
    "django_filters",
    "drf_spectacular_sidecar",
    *PAGE_APPS,  # noqa: F405
]
MIDDLEWARE = [
    "memory_admin.monitoring.probes.answer_probes",
    "memory_admin.monitoring.requests.note_route",
    "memory_admin.threads.limit_waiting",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    *PAGE_MIDDLEWARE,  # noqa: F405
]
ROOT_URLCONF = "memory_admin.urls"
TEMPLATES = [
    {
        "BACKEND": "memory_admin.dashboard.templating.Templates",
        "NAME": "django",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": PAGE_CONTEXT_PROCESSORS},  # noqa: F405
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
USE_TZ = True
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en-gb"
# Of what customers read.
LOCALE_PATHS = [PACKAGE / "locale"]
LANGUAGES = [
    *(("en", "English"), ("ru", "Русский"), ("tg", "Тоҷикӣ"), ("fa", "فارسی")),
    *(("ar", "العربية"), ("de", "Deutsch"), ("es", "Español"), ("fr", "Français")),
]
CSRF_FAILURE_VIEW = "memory_admin.portal.views.csrf_failure"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

DATABASE_URL = url("DATABASE_URL", "postgres", "postgresql", "sqlite")
DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url_config(DATABASE_URL)
    if DATABASE_URL
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "memory.sqlite3"}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"] == "django.db.backends.sqlite3":
    DATABASES["default"]["ENGINE"] = "records.db.sqlite"
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,  # only while a connection is opened
        "cached_statements": 1000,  # the product has several hundred, and parsing one can cost more than running it
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
else:
    from records.db.cursors import BindingCursor

    DATABASES["default"]["ENGINE"] = "records.db.postgresql"
    DATABASES["default"]["HOST"] = unquote(DATABASES["default"]["HOST"])  # a socket's folder, as libpq writes it
    # A host that has vanished sends no refusal, and the system would wait for it for many minutes.
    DATABASES["default"]["OPTIONS"] = {
        "connect_timeout": 3,
        "tcp_user_timeout": 10_000,
        "keepalives_idle": 5,
        "keepalives_interval": 2,
        "prepare_threshold": 2,  # for the statements of records.db.sql; the ORM's are never prepared
        "server_side_binding": True,
        "cursor_factory": BindingCursor,
        **DATABASES["default"].get("OPTIONS", {}),
    }

STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage", "OPTIONS": {"location": HOME / "uploads"}},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    "ledger": {
        "BACKEND": env.str("MEMORY_ADMIN_LEDGER_BACKEND", "django.core.files.storage.FileSystemStorage"),
        "OPTIONS": {
            "location": env.str("MEMORY_ADMIN_LEDGER", f"{HOME}-ledger"),
            **json_object("MEMORY_ADMIN_LEDGER_OPTIONS"),
        },
    },
}
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700

REDIS_URL = url("REDIS_URL", "redis", "rediss")
REDIS_TIMEOUTS = {"socket_connect_timeout": 1, "socket_timeout": 1}
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": REDIS_URL,
        "OPTIONS": REDIS_TIMEOUTS,
    }
    if REDIS_URL
    else {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}
}

CELERY_BROKER_URL = REDIS_URL or "memory://localhost/"
# Messages are only hints, so Redis need not track who has one. An acknowledgement after an outage would end the worker.
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"socket_connect_timeout": 2, "socket_timeout": 2, "max_retries": 0, "ack_emulation": False}
    if REDIS_URL
    else {"polling_interval": 0.1}
)
if REDIS_URL.startswith("rediss://"):  # Celery alone would accept any certificate
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "required", "ssl_check_hostname": True}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_CONSUMER = "memory_admin.tasks:PatientConsumer"
CELERY_BEAT_SCHEDULER = "memory_admin.scheduler:PatientScheduler"
CELERY_RESULT_EXPIRES = None
CELERY_BEAT_SCHEDULE = {"Pick up unfinished work": {"task": "memory_admin.pick_up", "schedule": 60}}
# The modules that declare a task, or how a step of the ledger is replayed.
CELERY_IMPORTS = REGISTERING_MODULES = [
    "memory_admin.accounts.actions",
    "memory_admin.accounts.notes",
    "memory_admin.accounts.sign_in",
    "memory_admin.portal.notices",
    "memory_admin.reminders",
    "memory_admin.review_reminders",
    "memory_admin.rotation",
    "memory_admin.tasks",
    "records.audit.refusals",
    "records.credentials",
    "records.customers.cases",
    "records.extraction.job",
    "records.importing.jobs",
    "records.purposes",
    "records.recall.access_log",
    "records.recall.reindex",
    "records.recall.vectors.job",
    "records.review.decisions",
    "records.review.plan",
    "records.review.quarantine",
    "records.review.sampling",
    "records.review.spot_checks",
    "records.review.stale",
    "records.runs.share",
    "records.sensitive.choices",
    "records.sensitive.earlier",
    "records.sensitive.relabel",
    "records.tidy.judge",
    "records.tidy.pairs",
    "records.tidy.switch",
    "records.workspaces",
    "records.writing.fields",
    "records.writing.lasting",
    "records.writing.retire",
    "records.writing.sources",
    "retention.access.forget_requests",
    "retention.access.portal_links",
    "retention.access.requests",
    "retention.access.withholding",
    "retention.bulk.job",
    "retention.connectors.announcements",
    "retention.consent",
    "retention.erasure.job",
    "retention.erasure.replay",
    "retention.expiry.decisions",
    "retention.expiry.housekeeping",
    "retention.expiry.sweep",
    "retention.forget",
    "retention.holds",
    "retention.merging.merge",
    "retention.merging.unmerge",
    "retention.requests.clock",
    "retention.requests.notices",
    "retention.restrictions",
]

EMAIL_URL = env.str("EMAIL_URL", "")
vars().update(env.email_url_config(EMAIL_URL or "dummymail://"))
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = env.str("MEMORY_ADMIN_FROM_EMAIL", "memory-admin@localhost")

EMBEDDINGS = env.str("MEMORY_ADMIN_EMBEDDINGS", "off")
EMBEDDINGS_MODEL = env.str("MEMORY_ADMIN_EMBEDDINGS_MODEL", "")
EMBEDDINGS_API_KEY = env.str("MEMORY_ADMIN_EMBEDDINGS_API_KEY", "")
EXTRACTION_URL = env.str("MEMORY_ADMIN_EXTRACTION_URL", "")
EXTRACTION_MODEL = env.str("MEMORY_ADMIN_EXTRACTION_MODEL", "")
EXTRACTION_API_KEY = env.str("MEMORY_ADMIN_EXTRACTION_API_KEY", "")
EXTRACTION_TIMEOUT = seconds("MEMORY_ADMIN_EXTRACTION_TIMEOUT", 120)

MAX_CONTENT_BYTES = whole_number("MEMORY_ADMIN_MAX_CONTENT_BYTES", 64 * 1024)
MAX_JSON_DEPTH = whole_number("MEMORY_ADMIN_MAX_JSON_DEPTH", 32)
MAX_REQUEST_BYTES = whole_number("MEMORY_ADMIN_MAX_REQUEST_BYTES", 8 * 1024 * 1024)
MAX_BATCH_RECORDS = whole_number("MEMORY_ADMIN_MAX_BATCH_RECORDS", 1000)
MAX_IMPORT_BYTES = whole_number("MEMORY_ADMIN_MAX_IMPORT_BYTES", 500_000_000)
MAX_ACTIVE_RECORDS = whole_number("MEMORY_ADMIN_MAX_ACTIVE_RECORDS", 20_000)
MAX_REQUESTS_PER_MINUTE = whole_number("MEMORY_ADMIN_MAX_REQUESTS_PER_MINUTE", 6000)
DATA_UPLOAD_MAX_MEMORY_SIZE = MAX_REQUEST_BYTES
GRACE_HOURS = whole_number("MEMORY_ADMIN_GRACE_HOURS", 72, least=0)

METRICS_TOKEN = env.str("MEMORY_ADMIN_METRICS_TOKEN", "").strip()
LOG_LEVEL = log_level("MEMORY_ADMIN_LOG_LEVEL", "INFO")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "memory_admin.monitoring.logs.JsonFormatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["console"], "level": "ERROR" if LOG_LEVEL == "ERROR" else "WARNING"},
    "loggers": {
        **{package: {"level": LOG_LEVEL} for package in ("memory_admin", "records", "retention")},
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},  # each refusal has its request's line already
    },
}
